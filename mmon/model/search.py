"""Finds the nodes that fit what is typed in the find bar."""

import re
from collections.abc import Callable, Mapping

from mmon.model.chassis import system_guid
from mmon.model.fabric import Fabric, Node
from mmon.model.names import HOST_LIST_TERM, host_list_test, nodes_called

_LID = re.compile(r"(lid\s*)?(0x[0-9a-f]{1,4}|[0-9]{1,5})")
_LONGEST_QUERY = 4096


def search(fabric: Fabric, query: str, labels: Mapping[str, str] | None = None) -> list[str]:
    """Return ids, in the fabric's order. The query is a name, label, GUID, address, LID, host list, or part of a name.

    An exact match hides the partial ones, so `node1` does not find `node10` where there is a `node1`.
    """
    query = query.strip()[:_LONGEST_QUERY]
    labels = labels or {}
    if not query:
        return []
    found = _exact(fabric, query, labels) or _containing(fabric, query, labels)
    return [node.id for node in found or _listed(fabric, query, labels)]


def _listed(fabric: Fabric, query: str, labels: Mapping[str, str]) -> list[Node]:
    terms = [term.casefold() for term in HOST_LIST_TERM.findall(query)]
    plain = {term for term in terms if "[" not in term}
    return _named(fabric, [plain.__contains__, *(host_list_test(term) for term in terms if "[" in term)], labels)


def _named(fabric: Fabric, tests: list[Callable[[str], bool]], labels: Mapping[str, str]) -> list[Node]:
    """Return the nodes whose title, host or label, in lower case, passes one of the tests."""
    names = {name for test in tests for name in filter(test, (*fabric.lower_titles, *fabric.lower_hosts)) if name}
    labelled = {node for node, label in labels.items() if label and any(test(label.casefold()) for test in tests)}
    every = zip(fabric.nodes, fabric.lower_titles, fabric.lower_hosts, strict=True)
    return [node for node, title, host in every if title in names or host in names or node.id in labelled]


def _exact(fabric: Fabric, query: str, labels: Mapping[str, str]) -> list[Node]:
    lid = _LID.fullmatch(query.lower())
    if not lid:
        return nodes_called(fabric, query, labels)
    number = int(lid[2], 16 if "x" in lid[2] else 10)
    holders = [
        node
        for node in fabric.nodes
        if any(port.lid and port.lid <= number < port.lid + (1 << min(port.lmc, 7)) for port in node.ports)
    ]
    named = [] if lid[1] else _named(fabric, [query.__eq__], labels)
    # A few decimal digits are more likely part of a name than a GUID without its 0x.
    return named or holders or (nodes_called(fabric, query, labels) if "x" in query else [])


def _containing(fabric: Fabric, query: str, labels: Mapping[str, str]) -> list[Node]:
    part = query.casefold()
    labelled = {node for node, label in labels.items() if part in label.casefold()}
    titled = zip(fabric.nodes, fabric.lower_titles, strict=True)
    found = [node for node, title in titled if part in title or node.id in labelled]
    digits = part.removeprefix("0x").replace(":", "")
    if found or not re.fullmatch(r"[0-9a-f]{4,16}", digits):
        return found
    return [
        node
        for node in fabric.nodes
        if any(
            number is not None and digits in f"{number:016x}"
            for number in (node.guid, node.address, system_guid(node), *(port.guid for port in node.ports))
        )
    ]
