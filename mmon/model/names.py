"""Names nodes and ports by the user's labels, and finds the nodes that a user means."""

import re
from collections.abc import Callable, Mapping

from mmon.files.errors import MmonError
from mmon.model.fabric import End, Fabric, Node

_HEX = re.compile(r"(?:0x)?([0-9a-f]{1,16})")
_SHOWN = 12
_LONGEST_IN_HEADLINE = 56


def nodes_called(fabric: Fabric, word: str, labels: Mapping[str, str] | None = None) -> list[Node]:
    """Return the nodes with this name or label; failing that, this host name, id, GUID or address."""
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
    """Return the number of the port whose GUID this is."""
    number = _number_in(word)
    return next((port.number for port in node.ports if number and port.guid == number), None)


def find_node(fabric: Fabric, word: str, labels: Mapping[str, str] | None = None) -> Node:
    found = nodes_called(fabric, word, labels)
    if len(found) == 1:
        return found[0]
    if not found:
        some = ", ".join(node.title for node in (fabric.hosts or fabric.nodes)[:3])
        raise MmonError(f'no node is called "{word}"' + (f"; names here look like {some}" if some else ""))
    raise MmonError(f"{_fits(word, found)}. Name one of them")


def ambiguity(fabric: Fabric, word: str) -> str:
    """Return the list of nodes that a word fits, if they are several and not the adapters of one host."""
    found = nodes_called(fabric, word)
    return _fits(word, found) if len({node.host or node.id for node in found}) > 1 else ""


def _fits(word: str, found: list[Node]) -> str:
    listed = ", ".join(f'"{node.title}" ({node.id})' for node in found[:_SHOWN])
    more = f" and {len(found) - _SHOWN} more" if len(found) > _SHOWN else ""
    return f'"{word}" fits {len(found)} nodes: {listed}{more}'


def split_port(fabric: Fabric, word: str, labels: Mapping[str, str] | None = None) -> tuple[str, int | None]:
    """Split `NODE[/PORT]`. A name may itself end in a slash and digits, so it is first tried whole."""
    name, slash, port = word.rpartition("/")
    if slash and re.fullmatch(r"[0-9]{1,3}", port) and not nodes_called(fabric, word, labels):
        return name, int(port)
    return word, None


def node_label(fabric: Fabric, node: str, labels: Mapping[str, str]) -> str:
    return labels.get(node) or fabric.by_id[node].title


def end_label(fabric: Fabric, end: End, labels: Mapping[str, str]) -> str:
    return node_label(fabric, end.node, labels) + fabric.end_title(end).removeprefix(fabric.by_id[end.node].title)


def guid_text(node: Node) -> str:
    """Return a node's GUID, or else its first port's, or its Myrinet address. Empty if it has none."""
    if guid := node.guid or next((port.guid for port in node.ports if port.guid), None):
        return f"{guid:#018x}"
    return "" if node.address is None else f"{node.address:012x}"


class Namer:
    """Names nodes, ports and cables so that someone can find them: with the GUID wherever a name is shared."""

    def __init__(self, fabric: Fabric, labels: Mapping[str, str] | None = None) -> None:
        self.fabric, self._labels = fabric, labels or {}

    def node(self, id: str) -> str:
        node = self.fabric.by_id[id]
        if id in self._labels or node.title not in self.fabric.shared_titles:
            return node_label(self.fabric, id, self._labels)
        guid = node.guid or next((port.guid for port in node.ports if port.guid), None)
        return f"{node.title} ({f'{guid:#018x}' if guid else id})"

    def end(self, end: End) -> str:
        return self.node(end.node) + self.fabric.end_title(end).removeprefix(self.fabric.by_id[end.node].title)

    def cable(self, a: End, b: End) -> str:
        return f"{self.end(a)} - {self.end(b)}"

    def cable_briefly(self, a: End, b: End) -> str:
        """Return a cable's name for a headline. If that is long, one end stands for it: a host's, or else `a`."""
        if len(whole := self.cable(a, b)) <= _LONGEST_IN_HEADLINE:
            return whole
        return self.end(next((end for end in (a, b) if self.fabric.by_id[end.node].host), a))


HOST_LIST_TERM = re.compile(r"(?:[^\s,\[]|\[[^\[\]]*\]|\[)+")
BRACKETS = re.compile(r"\[([0-9, -]+)\]")
_RANGE = re.compile(r"([0-9]{1,18})(?:-([0-9]{1,18}))?")
_DIGITS = re.compile(r"[0-9]{1,18}")


def host_list_test(term: str) -> Callable[[str], bool]:
    """Return a test for `rack[1-2]n[001-016,020]`. It is never expanded, so a vast range costs nothing."""
    pieces = BRACKETS.split(term)
    texts = pieces[::2]
    ranges = [
        [(len(low) if low.startswith("0") else 0, int(low), int(high or low)) for low, high in _RANGE.findall(piece)]
        for piece in pieces[1::2]
    ]

    if len(ranges) == 1:
        (head, tail), (only,) = texts, ranges
        number = re.compile(f"{re.escape(head)}({_DIGITS.pattern}){re.escape(tail)}").fullmatch
        return lambda name: (found := number(name)) is not None and _in_ranges(found[1], only)

    def fits(name: str) -> bool:
        starts = {len(texts[0])} if name.startswith(texts[0]) else set()
        for allowed, text in zip(ranges, texts[1:], strict=True):
            starts = {
                end + len(text)
                for start in starts
                if (digits := _DIGITS.match(name, start))
                for end in range(start + 1, digits.end() + 1)
                if name.startswith(text, end) and _in_ranges(name[start:end], allowed)
            }
        return len(name) in starts

    return fits


def _in_ranges(digits: str, ranges: list[tuple[int, int, int]]) -> bool:
    number = int(digits)
    # A generator would take twice as long, and a filter asks this of every name.
    for width, low, high in ranges:  # noqa: SIM110
        if low <= number <= high and digits == str(number).zfill(width):
            return True
    return False
