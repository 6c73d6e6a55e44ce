"""Reads counters over time out of a recording: one counter's series, and what each cable gained in a span."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from mmon.model.counters.port_frame import FIRST, OK, STALE
from mmon.model.counters.ports import PORT_COUNTER
from mmon.model.fabric import End, Link
from mmon.monitor.state import State
from mmon.storage.recording.frames import STATE_MASK, WAIT
from mmon.storage.recording.reader import RecordingReader
from mmon.storage.recording.rows import Entry

# A recorder waits for a reader, so a long series lets go of the file this often.
_SAMPLES_AT_ONCE = 500


class Point(NamedTuple):
    time: float
    total: int | None
    """The counter's value, plus what resets have taken from it; None if it was not read."""
    rate: float | None
    """Per second since the point before; None where that is not known, as after a gap."""


class CableGain(NamedTuple):
    title: str
    link: Link | None
    """None for a port that is on no known cable."""
    ends: Mapping[End, Mapping[str, int]]
    """What each counter gained, at each end that gained anything."""
    damage: int
    drops: int
    waits: int


def port_series(reader: RecordingReader, ends: list[End], name: str, start: float, end: float) -> list[Point]:
    points: list[Point] = []
    before: list[tuple[int, int]] = []
    for entry, now in _port_totals(reader, ends, name, start, end):
        read = [total for total, state in now if state > STALE]
        pairs = zip(before, now, strict=True) if len(before) == len(now) and entry.after_gap is None else ()
        rises = [new - old for (old, was), (new, state) in pairs if was > STALE and state == OK and new >= old]
        rate = sum(rises) / (entry.time - points[-1].time) if rises else None
        points.append(Point(entry.time, sum(read) if read else None, rate))
        before = now
    return points


def _port_totals(
    reader: RecordingReader, ends: list[End], name: str, start: float, end: float
) -> Iterator[tuple[Entry, list[tuple[int, int]]]]:
    """Yield each sample of a span, with the total and the state of one counter at each port that it has."""
    numbers = [number for number, entry in reader.entries().items() if start <= entry.time <= end]
    key, key_cells = 0, []
    for first in range(0, len(numbers), _SAMPLES_AT_ONCE):
        with reader.holding():
            entries = reader.entries()
            for number in filter(entries.__contains__, numbers[first : first + _SAMPLES_AT_ONCE]):
                entry = entries[number]
                if not entry.layout or entry.ports_stale:
                    yield entry, []
                    continue
                if entry.key != key:
                    key, key_cells = entry.key, reader.frames.cells(entry.key, entry, ends, name)
                cells = key_cells
                if number != key:
                    pairs = zip(key_cells, reader.frames.cells(number, entry, ends, name), strict=True)
                    cells = [((whole + more) % (1 << 64), flags) for (whole, _), (more, flags) in pairs]
                yield entry, [(total, flags & STATE_MASK) for total, flags in cells]


def mcp_series(reader: RecordingReader, name: str, start: float, end: float) -> list[Point]:
    points = []
    with reader.holding():
        for number, entry in reader.entries().items():
            if entry.readings and start <= entry.time <= end:
                reading = reader.readings(number)[-1].readings.get(name)
                if reading is None or reading.state == "stale":
                    points.append(Point(entry.time, None, None))
                else:
                    total = reading.value if reading.total is None else reading.total
                    points.append(Point(entry.time, total, reading.rate if entry.after_gap is None else None))
    return points


def cable_gains(reader: RecordingReader, state: State, start: float, end: float) -> list[CableGain]:
    """Return what the cables of `state`, which is the one at `end`, gained in a span."""
    by_end = _port_gains(reader, start, end)
    fabric, frame = state.overlay.fabric if state.overlay else None, state.history.ports.frame
    cables: dict[Link | End, dict[End, Counter[str]]] = {}
    for port, gained in by_end.items():
        cables.setdefault((fabric and fabric.link_at.get(port)) or port, {})[port] = gained
    gains = []
    for cable, ends in cables.items():
        sums = Counter[str]()
        for gained in ends.values():
            for name, amount in gained.items():
                sums["waits" if name == WAIT else PORT_COUNTER[name].meaning if name in PORT_COUNTER else ""] += amount
        if isinstance(cable, Link):
            assert fabric
            title, link = fabric.link_title(cable), cable
        else:
            title, link = (
                f"{frame.sample.titles.get(cable.node, cable.node) if frame else cable.node}/{cable.port}",
                None,
            )
        gains.append(CableGain(title, link, ends, sums["damage"], sums["congestion"], sums["waits"]))
    return sorted(gains, key=lambda gain: (-gain.damage, -gain.drops, -gain.waits, gain.title))


def _port_gains(reader: RecordingReader, start: float, end: float) -> dict[End, Counter[str]]:
    """Add up the errors' rises, which outlast thinning. Waits are taken between the samples that bound the span."""
    gains: dict[End, Counter[str]] = {}
    with reader.holding():
        entries = reader.entries()
        latest = next(reversed(entries.values())).layout
        if latest is None:
            return gains
        ports = reader.frames.layout(latest).ports
        for number, rises in reader.rises().items():
            for row, column, amount in reader.port_rises(number, rises) if start < rises.time <= end else ():
                if row < len(ports.ends) and column < len(ports.names):
                    gains.setdefault(ports.ends[row], Counter())[ports.names[column]] += amount
        bounds = [number for number in map(reader.number_at, (start, end)) if entries[number].layout]
        if len(bounds) < 2:
            return gains
        (old, old_flags), (new, _) = (reader.frames.totals(number, entries[number]) for number in bounds)
    wait = ports.columns.get(WAIT)
    if wait is not None and wait < min(old.shape[1], new.shape[1]) and len(old) <= len(new):
        first, last = old[:, wait], new[: len(old), wait]
        rows = np.flatnonzero((last > first) & ((old_flags[:, wait] & STATE_MASK >= FIRST) | (first > 0)))
        for row, amount in zip(rows.tolist(), (last[rows] - first[rows]).tolist(), strict=True):
            gains.setdefault(ports.ends[row], Counter())[WAIT] = amount
    return gains
