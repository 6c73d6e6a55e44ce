"""Reads and writes `.mmonmap`: JSON with one node or link per line, labels and positions included."""

import json
from typing import Annotated, Any

from msgspec import Meta

from mmon.files.errors import MmonError
from mmon.files.input import Input
from mmon.files.limits import MAX_LINE, MAX_NODES
from mmon.model.fabric import AbsentNode, Arrangement, End, Fabric, Kind, Link, Network, Node, Port, Rate
from mmon.storage.detection import MAP_MAGIC, MAP_OPENING
from mmon.storage.json_cursor import JsonCursor
from mmon.storage.records import (
    Count,
    EndRecord,
    Malformed,
    PortNumber,
    Position,
    Record,
    Speed,
    StableEndRecord,
    convert,
    to_json,
)

VERSION = 1
MAX_BYTES = 160 << 20
_MOST_LINKS = 5 * MAX_NODES
_MOST_KEYS = 1000

# GUIDs and addresses are text, since many JSON readers round a 64-bit number.
_Hex = Annotated[str, Meta(pattern=r"^(0x)?[0-9a-fA-F]{1,16}$")]


class _PortRecord(Record):
    number: PortNumber
    guid: _Hex | None = None
    lid: Annotated[int, Meta(ge=0, le=0xFFFF)] | None = None
    lmc: Annotated[int, Meta(ge=0, le=7)] = 0


class _NodeRecord(Record):
    id: str
    name: str
    kind: Kind
    guid: _Hex | None = None
    address: _Hex | None = None
    host: str = ""
    port_count: PortNumber = 0
    ports: tuple[_PortRecord, ...] = ()
    details: tuple[tuple[str, str], ...] = ()
    port_labels: tuple[tuple[PortNumber, str], ...] = ()
    label: str | None = None
    position: Position | None = None

    @classmethod
    def of(cls, node: Node, label: str | None, position: tuple[float, float] | None) -> "_NodeRecord":
        return cls(
            id=node.id,
            name=node.name,
            kind=node.kind,
            guid=_format_guid(node.guid),
            address=None if node.address is None else f"{node.address:012x}",
            host=node.host,
            port_count=node.port_count,
            ports=tuple(_PortRecord(port.number, _format_guid(port.guid), port.lid, port.lmc) for port in node.ports),
            details=node.details,
            port_labels=node.port_labels,
            label=label,
            position=position,
        )

    def node(self) -> Node:
        ports = tuple(Port(port.number, _parse_hex(port.guid), port.lid, port.lmc) for port in self.ports)
        guid, address = _parse_hex(self.guid), _parse_hex(self.address)
        return Node(
            self.id,
            self.name,
            self.kind,
            guid,
            address,
            self.host,
            self.port_count,
            ports,
            self.details,
            self.port_labels,
        )

    def absent_node(self) -> AbsentNode:
        return AbsentNode(self.node(), self.label, self.position)


class ArrangementRecord(Record):
    """An arrangement on its own, as a dump holds it."""

    labels: dict[str, str]
    positions: dict[str, Position]
    absent: Annotated[tuple[_NodeRecord, ...], Meta(max_length=MAX_NODES)] = ()

    @classmethod
    def of(cls, arrangement: Arrangement) -> "ArrangementRecord":
        absent = tuple(_NodeRecord.of(*each) for each in arrangement.absent)
        return cls(dict(arrangement.labels), dict(arrangement.positions), absent)

    def arrangement(self) -> Arrangement:
        return Arrangement(self.labels, self.positions, tuple(record.absent_node() for record in self.absent))


class _LinkRecord(Record):
    a: EndRecord
    b: EndRecord
    rate: str | None = None
    bits: Speed | None = None

    @classmethod
    def of(cls, link: Link) -> "_LinkRecord":
        rate, bits = link.rate or (None, None)
        return cls(link.a, link.b, rate, bits)

    def link(self) -> Link:
        return Link(End(*self.a), End(*self.b), None if self.rate is None else Rate(self.rate, self.bits))


class _StableLinkRecord(_LinkRecord):
    a: StableEndRecord
    b: StableEndRecord


class _MapRecord(Record):
    """The outer object. Its lists are converted an item at a time, and are empty here."""

    magic: Any
    version: Count
    network: Network
    nodes: tuple[()]
    links: tuple[()]
    own: str | None = None
    absent: tuple[()] = ()


def _format_guid(guid: int | None) -> str | None:
    return None if guid is None else f"0x{guid:016x}"


def _parse_hex(digits: str | None) -> int | None:
    return None if digits is None else int(digits, 16)


def format_mmonmap(fabric: Fabric, arrangement: Arrangement | None = None) -> str:
    """Return the text of a `.mmonmap`."""
    arrangement = arrangement or Arrangement()
    head = {"magic": "mmonmap", "version": VERSION, "network": fabric.network, "own": fabric.own}
    labels, positions = arrangement.labels, arrangement.positions
    nodes = [to_json(_NodeRecord.of(node, labels.get(node.id), positions.get(node.id))) for node in fabric.nodes]
    absent = [to_json(_NodeRecord.of(*each)) for each in arrangement.absent]
    links = [to_json(_LinkRecord.of(link)) for link in fabric.links]
    if max(map(len, nodes + links + absent), default=0) >= MAX_LINE - 8:
        raise MmonError(f"cannot save the map: a node's name, label and details take over {MAX_LINE >> 10} KB")
    rest = f',\n"absent": {_listed(absent)}' if absent else ""
    return f'{json.dumps(head)[:-1]},\n"nodes": {_listed(nodes)},\n"links": {_listed(links)}{rest}}}\n'


def _listed(records: list[str]) -> str:
    return "[\n  " + ",\n  ".join(records) + "\n]" if records else "[]"


def read_mmonmap(input: Input) -> tuple[Fabric, Arrangement]:
    """Return the map in a file with its labels and positions, or raise a ReadError that names the line."""
    input.check_size(MAX_BYTES)
    cursor = _cursor_at_map("".join(block for _, block in input.blocks()))
    try:
        return _Reader(cursor, _LinkRecord).read()
    except Malformed as error:
        raise input.error(str(error), cursor.error_line()) from None


def pack_fabric(fabric: Fabric) -> bytes:
    """Return a fabric as the bytes of a section in another file."""
    return format_mmonmap(fabric).encode()


def unpack_fabric(plain: bytes, stable_ports: bool = False) -> Fabric:
    """Return the fabric that `pack_fabric` packed, or raise Malformed. A monitor's map has `stable_ports`."""
    cursor = _cursor_at_map(plain.decode(errors="replace"))
    try:
        return _Reader(cursor, _StableLinkRecord if stable_ports else _LinkRecord).read()[0]
    except Malformed as error:
        raise Malformed(f"line {cursor.error_line()} of its map: {error}") from None


def _cursor_at_map(document: str) -> JsonCursor:
    """Return a cursor at the start of the map, past any banner."""
    opening = MAP_OPENING.search(document)
    return JsonCursor(document, opening.end() if opening else 0)


class _Reader:
    def __init__(self, cursor: JsonCursor, link_record: type[_LinkRecord]) -> None:
        self._link_record = link_record
        self._cursor = cursor
        self._nodes: dict[str, Node] = {}
        self._links: list[tuple[Link, int]] = []
        self._absent: list[AbsentNode] = []
        self._labels: dict[str, str] = {}
        self._positions: dict[str, tuple[float, float]] = {}

    def read(self) -> tuple[Fabric, Arrangement]:
        cursor = self._cursor
        start = cursor.at
        head = self._outer_object()
        if second := MAP_MAGIC.search(cursor.document, cursor.at):
            cursor.error_at = second.start()
            raise Malformed("a second map begins here; keep one map in a file")
        self._check_links()
        cursor.error_at = start
        record = convert(head, _MapRecord, "the map")
        if record.own is not None and record.own not in self._nodes:
            raise Malformed(f'"own" is "{record.own}", which is not among the nodes')
        fabric = Fabric(tuple(self._nodes.values()), tuple(link for link, _ in self._links), record.network, record.own)
        return fabric, Arrangement(self._labels, self._positions, tuple(self._absent))

    def _outer_object(self) -> dict[str, Any]:
        cursor = self._cursor
        lists = {"nodes": self._add_node, "links": self._add_link, "absent": self._add_absent}
        head: dict[str, Any] = {}
        for count, _ in enumerate(cursor.items("{", "}")):
            if count == _MOST_KEYS:
                raise Malformed(f"the map has more than {_MOST_KEYS:,} keys, where mmon writes seven at most")
            key = convert(cursor.value(), str, "a key")
            cursor.expect(":")
            if key in lists:
                head[key] = ()
                for _ in cursor.items("[", "]"):
                    lists[key](cursor.value())
                continue
            value = cursor.value()
            if key in _MapRecord.__struct_fields__:
                head[key] = value
            if key == "version" and convert(value, int, '"version"') > VERSION:
                raise Malformed(f"this map is of version {value}, and this mmon reads up to {VERSION}; upgrade mmon")
        return head

    def _add_node(self, value: object) -> None:
        record = convert(value, _NodeRecord, "this node")
        node = record.node()
        if node.id in self._nodes:
            raise Malformed(f'a second node has the id "{node.id}"')
        if len(self._nodes) == MAX_NODES:
            raise Malformed(f"has more than {MAX_NODES:,} nodes, the most that mmon reads")
        self._nodes[node.id] = node
        if record.label is not None:
            self._labels[node.id] = record.label
        if record.position is not None:
            self._positions[node.id] = record.position

    def _add_absent(self, value: object) -> None:
        if len(self._absent) == MAX_NODES:
            raise Malformed(f"has more than {MAX_NODES:,} absent nodes, the most that mmon reads")
        self._absent.append(convert(value, _NodeRecord, "this absent node").absent_node())

    def _add_link(self, value: object) -> None:
        if len(self._links) == _MOST_LINKS:
            raise Malformed(f"has more than {_MOST_LINKS:,} links, the most that mmon reads")
        self._links.append((convert(value, self._link_record, "this link").link(), self._cursor.error_at))

    def _check_links(self) -> None:
        cabled: set[End] = set()
        for link, offset in self._links:
            self._cursor.error_at = offset
            for end in link.a, link.b:
                if end.node not in self._nodes:
                    raise Malformed(f'this link ends at "{end.node}", which is not among the nodes')
                if end in cabled:
                    raise Malformed(f'port {end.port} of "{end.node}" already has a link')
            cabled.update((link.a, link.b))
