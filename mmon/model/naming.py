"""Finds the node that a user means."""

import re
from collections.abc import Mapping

from mmon.files.errors import MmonError
from mmon.model.fabric import Fabric, Node

_HEX = re.compile(r"(?:0x)?([0-9a-f]{1,16})")
_SHOWN = 12


def nodes_called(fabric: Fabric, word: str, labels: Mapping[str, str] | None = None) -> list[Node]:
    """The nodes with this name or label; failing that, this host name, id, GUID or address."""
    labels = labels or {}
    found = [node for node in fabric.nodes if word in (node.name, node.title, labels.get(node.id))]
    found = found or [node for node in fabric.nodes if word and word in (node.host, node.id)]
    if found or (number := _number_in(word)) is None:
        return found
    return [
        node
        for node in fabric.nodes
        if number in (node.guid, node.address) or any(port.guid == number for port in node.ports)
    ]


def _number_in(word: str) -> int | None:
    digits = _HEX.fullmatch(word.lower().replace(":", ""))
    return int(digits[1], 16) if digits else None


def port_called(node: Node, word: str) -> int | None:
    """The number of the port whose GUID this is."""
    number = _number_in(word)
    return next((port.number for port in node.ports if number and port.guid == number), None)


def find_node(fabric: Fabric, word: str, labels: Mapping[str, str] | None = None) -> Node:
    found = nodes_called(fabric, word, labels)
    if len(found) == 1:
        return found[0]
    if not found:
        some = ", ".join(node.title for node in (fabric.hosts or fabric.nodes)[:3])
        raise MmonError(f'no node is called "{word}"' + (f"; names here look like {some}" if some else ""))
    listed = ", ".join(f'"{node.title}" ({node.id})' for node in found[:_SHOWN])
    more = f" and {len(found) - _SHOWN} more" if len(found) > _SHOWN else ""
    raise MmonError(f'"{word}" fits {len(found)} nodes: {listed}{more}. Name one of them')


def split_port(fabric: Fabric, word: str, labels: Mapping[str, str] | None = None) -> tuple[str, int | None]:
    """`NODE[/PORT]` as a name and a port. A name may itself end in a slash and digits, so it is tried whole."""
    name, slash, port = word.rpartition("/")
    if slash and re.fullmatch(r"[0-9]{1,3}", port) and not nodes_called(fabric, word, labels):
        return name, int(port)
    return word, None
