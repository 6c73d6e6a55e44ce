"""Reads perfquery's basic and extended counters."""

import re

from mmon.files.reading import Input
from mmon.infiniband.assembly import no_data
from mmon.infiniband.report import MAX_COUNT, Report, Rows, Scan
from mmon.infiniband.troubles import Troubles, mended_lines

_HEADER = re.compile(r"# Port (extended )?counters: Lid (\d{1,5})\b.{0,200}? port (\d{1,3})\b")
_FIELD = re.compile(r"(\w++):\.*+(\d{1,20}|0x[0-9a-fA-F]{1,16})$")
_DATA = re.compile(r"^\w++:\.|^# Port|\.{4}\d")
_SELECTORS = ("PortSelect", "CounterSelect", "CounterSelect2")
# The last counter that every release prints, in a block that starts as the tool starts one.
_LAST: dict[Scan, str] = {"basic": "PortRcvPkts", "extended": "PortMulticastRcvPkts"}


def read_perfquery(input: Input) -> list[Report]:
    """A report for each kind of block, and a further one whenever a port comes round again."""
    troubles = Troubles(input.name)
    blocks: list[tuple[Scan, int, int, int, dict[str, int]]] = []
    fields: dict[str, int] | None = None
    unended = _unended_line(input)
    for number, line in mended_lines(input):
        if header := _HEADER.match(line):
            fields = {}
            blocks.append(("extended" if header[1] else "basic", int(header[2]), int(header[3]), number, fields))
        elif (found := _FIELD.match(line)) and fields is not None:
            value = int(found[2], 16 if found[2].startswith("0x") else 10)
            if value > MAX_COUNT or found[1] in fields:
                troubles.cannot_read(number, line)
                continue
            fields[found[1]] = value
            if number == unended and value:
                troubles.add("the last line has no line end, so its value may be cut short", number)
        else:
            troubles.sift(number, line, _DATA)
    by_port = {lid for _, lid, port, _, _ in blocks if port != 255}
    gathered: list[tuple[Scan, Rows]] = []
    filling: dict[Scan, tuple[Rows, set[tuple[int, int]]]] = {}
    for scan, lid, port, number, fields in blocks:
        counters = {name: value for name, value in fields.items() if name not in _SELECTORS}
        if not counters or ("CounterSelect" in fields and _LAST[scan] not in fields):
            troubles.add(f"the counters of LID {lid} port {port} stop short", number)
        # Port 255 is the sum of the others, so it counts only where they are absent.
        if not counters or (port == 255 and lid in by_port):
            continue
        if scan not in filling or (lid, port) in filling[scan][1]:
            filling[scan] = (Rows(input), set())
            gathered.append((scan, filling[scan][0]))
        filling[scan][0].add(lid, port, list(counters), counters.values())
        filling[scan][1].add((lid, port))
    if not gathered:
        raise input.error(no_data(troubles, "no counters"))
    return [
        rows.fill(Report(scan, troubles if index == len(gathered) - 1 else Troubles(input.name)))
        for index, (scan, rows) in enumerate(gathered)
    ]


def _unended_line(input: Input) -> int | None:
    """Nothing else shows that a number has lost its last digits."""
    return next((first for first, block in input.blocks() if not block.endswith("\n")), None)
