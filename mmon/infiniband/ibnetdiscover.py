"""Reads ibnetdiscover's topology text: plain, with -f or -g, ibdiagnet2's version, and ibsim's net files."""

import re
from functools import lru_cache

from mmon.files.reading import Input
from mmon.infiniband.assembly import Assembly, Topology
from mmon.infiniband.naming import DEVICE, SYSTEM, VENDOR, make_node
from mmon.infiniband.rates import rate_named
from mmon.infiniband.troubles import mended_blocks
from mmon.model.fabric import End, Kind, Node, Port

_KINDS: dict[str, Kind] = {"Switch": "switch", "Ca": "host", "Hca": "host", "Rt": "router"}
_KINDS_BY_LETTER: dict[str, Kind] = {"S": "switch", "R": "router"}
_DETAILS = {"vendid": VENDOR, "devid": DEVICE}
_GUID_KEYS = ("switchguid", "caguid", "rtguid")

# Descriptions are never escaped, so each is whatever lies between the first quote and the last.
_HEADER = re.compile(r'(Switch|Ca|Hca|Rt)\s*+(\d{1,3})\s*+"([^"]++)"\s*+(?:#\s*+"(.*)"([^"]*+)|#[^"]*+)?$')
_PORT = re.compile(
    r'\[(\d{1,3})\]([^"]*+)"([^"]++)"\s*+\[(\d{1,3})\]([^#"]*+)(?:#(.*)"\s*+lid\s++(\d{1,5})\s++(\S++))?'
)
_SETTING = re.compile(r"(\w++)=0x([0-9a-fA-F]{1,16})(?:\(([0-9a-fA-F]{1,16})\))?\s*+(?:#|$)")
_LID = re.compile(r"lid\s++(\d{1,5})\s++lmc\s++(\d)")
_PORT_GUID = re.compile(r"\(([0-9a-fA-F]{5,16})\)\s*+$")
_ID = re.compile(r"[SHR]-([0-9a-fA-F]{16})")
_OWN = re.compile(r"#\s*+Initiated from node ([0-9a-fA-F]{1,16})\b")
_DATA = re.compile(r'^(?:\[\d++\]|(?:Switch|Ca|Rt)\b|\w++=0x|include\s)|"[SHR]-[0-9a-f]{16}"|" lid \d')


def read_ibnetdiscover(input: Input) -> Topology:
    return _Reader(input).read()


@lru_cache(maxsize=256)
def _detail(line: str) -> tuple[str, str] | None:
    """Thousands of nodes share each vendor and device, so they share the pair too."""
    found = _SETTING.match(line)
    return (_DETAILS[found[1]], hex(int(found[2], 16))) if found and found[1] in _DETAILS else None


class _Reader:
    def __init__(self, input: Input) -> None:
        self._input = input
        self._assembly = Assembly(input)
        self._own: tuple[int, int] | None = None
        self._details: list[tuple[str, str]] = []
        self._guid: int | None = None
        self._port_guid: int | None = None
        self._record: tuple[str, str, Kind, int | None, int, tuple[tuple[str, str], ...], int] | None = None
        self._ports: list[Port] = []
        # What the first line that led to a node said of it, until its own record comes.
        self._hearsay: dict[str, str] = {}

    def read(self) -> Topology:
        assembly, hearsay, match_port = self._assembly, self._hearsay, _PORT.match
        add_link, ids = assembly.add_link, dict[str, str]()
        node, is_switch = "", False
        for first, block in mended_blocks(self._input):
            for number, line in enumerate(block.split("\n"), first):
                if not (line := line.strip()):
                    continue
                if line[0] == "[" and node and (found := match_port(line)):
                    port, label, peer, peer_port, _, comment, _, rate = found.groups()
                    if (known := ids.get(peer)) is None:
                        known = ids[peer] = peer
                        hearsay[peer] = line
                    if not is_switch:
                        self._add_port(int(port), label, comment or "")
                    add_link(node, int(port), known, int(peer_port), rate_named(rate) if rate else None, number)
                elif line[0] in "vd" and (detail := _detail(line)):
                    self._details.append(detail)
                    node = ""
                elif header := _HEADER.match(line):
                    node, is_switch = ids.setdefault(header[3], header[3]), header[1] == "Switch"
                    self._start_record(node, header, number)
                else:
                    self._other_line(line, number)
        self._end_record()
        return assembly.finish(self._own_id(), neighbour=self._neighbour)

    def _other_line(self, line: str, number: int) -> None:
        setting = _SETTING.match(line)
        if setting and setting[1] == "sysimgguid":
            self._details.append((SYSTEM, f"{int(setting[2], 16):#018x}"))
        elif setting and setting[1] in _GUID_KEYS:
            self._guid = int(setting[2], 16)
            self._port_guid = int(setting[3], 16) if setting[3] else None
        elif own := _OWN.match(line):
            if self._own and self._record:
                raise self._input.error("a second scan starts here. Keep one scan in a file", number)
            self._own = (int(own[1], 16), number)
        elif not setting and line[0] != "#":
            self._assembly.troubles.sift(number, line, _DATA)

    def _start_record(self, id: str, header: re.Match[str], number: int) -> None:
        self._end_record()
        word, count, _, name, tail = header.groups()
        if id in self._assembly.nodes:
            fix = "If the text was not joined from two scans, two nodes share a GUID: give one a new GUID."
            self._assembly.troubles.add(f"{id} is described twice", number, fix=fix)
        guid = int(id[2:], 16) if _ID.fullmatch(id) else self._guid
        self._record = (id, id if name is None else name, _KINDS[word], guid, int(count), tuple(self._details), number)
        if word == "Switch":
            lid = _LID.search(tail or "")
            self._ports.append(Port(0, self._port_guid or guid, *((int(lid[1]), int(lid[2])) if lid else ())))
        self._hearsay.pop(id, None)
        self._details.clear()
        self._guid = self._port_guid = None

    def _add_port(self, number: int, label: str, comment: str) -> None:
        guid, lid = _PORT_GUID.search(label), _LID.match(comment.lstrip())
        address = (int(lid[1]), int(lid[2])) if lid else (None, 0)
        self._ports.append(Port(number, int(guid[1], 16) if guid else None, *address))

    def _end_record(self) -> None:
        if self._record:
            id, name, kind, guid, count, details, number = self._record
            ports = tuple(sorted(self._ports, key=lambda port: port.number) if len(self._ports) > 1 else self._ports)
            self._assembly.add_node(make_node(id, name, kind, guid, count, ports, details), number)
            self._ports.clear()

    def _own_id(self) -> str | None:
        if self._own is None:
            return None
        guid, line = self._own
        own = next((node.id for node in self._assembly.nodes.values() if node.guid == guid), None)
        if own is None:
            self._assembly.troubles.add(
                "the node that made the scan is never described, so the text is cut short", line
            )
        return own

    def _neighbour(self, end: End) -> Node:
        found = _PORT.match(self._hearsay[end.node])
        assert found
        label, comment, lid = found[5], found[6], int(found[7]) if found[7] else None
        name = end.node if comment is None else comment.partition('"')[2]
        guid = int(end.node[2:], 16) if _ID.fullmatch(end.node) else None
        kind = _KINDS_BY_LETTER.get(end.node[0], "host") if guid else "host"
        port_guid = _PORT_GUID.search(label)
        port = Port(0, guid, lid) if kind == "switch" else Port(end.port, port_guid and int(port_guid[1], 16), lid)
        return make_node(end.node, name, kind, guid, ports=(port,))
