"""Stores the readings of port counters: a key's totals whole, and other samples' as their difference from the key.

A total is a counter's value plus what resets have taken from it, so any two samples can be subtracted.
"""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mmon.model.counters.port_frame import FIRST, OK, STALE, PortFrame, PortIndex
from mmon.model.counters.ports import PORT_COUNTER, PortCounters
from mmon.model.fabric import End
from mmon.storage.recording import stripes
from mmon.storage.recording.database import Database
from mmon.storage.recording.rows import Entry, FrameRecord, LayoutRecord
from mmon.storage.recording.sections import SectionReader, SectionWriter
from mmon.storage.recording.stripes import STRIPE_BITS, Counters, Flags, pack_columns, unpack_columns
from mmon.storage.records import SHORTEST_INTERVAL, Malformed, from_json, to_json

STATE_MASK, _STUCK = 7, 8
WAIT = "PortXmitWait"
"""It rises on every busy port, so it is kept as traffic is, and not as an error."""
_MOST_CELLS = 1 << 25


def _is_error(name: str) -> bool:
    return name != WAIT and name in PORT_COUNTER and PORT_COUNTER[name].meaning in ("damage", "congestion")


class FrameWriter:
    """`last` is the frame of the recording's last sample."""

    def __init__(self, database: Database, sections: SectionWriter, last: PortFrame | None) -> None:
        self._database, self._sections = database, sections
        self._key: Counters | None = None
        self._totals = last.value + last.lost if last else np.zeros((0, 0), np.uint64)
        self._seen = (last.state >= STALE) | (last.value > 0) if last else np.zeros((0, 0), np.bool_)

    def fits_key(self, frame: PortFrame | None) -> bool:
        return (frame.value.shape if frame else None) == (None if self._key is None else self._key.shape)

    def layout(self, frame: PortFrame, source: PortCounters | None) -> str | None:
        """Store a frame's rows and columns, with the ports as the source named them, and return the section's name."""
        sample, source = frame.sample, source or frame.sample
        renamed = source.ends != sample.ends and len(source.ends) == len(sample.ends)

        def pack() -> bytes:
            record = LayoutRecord(
                frame.layout.ends, frame.layout.names, frame.placed.tolist(), sample.names, dict(sample.titles)
            )
            if renamed:
                record.source_ends, record.source_titles = source.ends, dict(source.titles)
            return to_json(record).encode()

        parts = (frame.layout, sample.ends, sample.names, sample.titles, renamed and (source.ends, source.titles))
        return self._sections.add_packed("layout", parts, pack)

    def write(self, number: int, is_key: bool, frame: PortFrame) -> tuple[FrameRecord, int, Counters]:
        """Store a frame. Return its record, the size of its stripes, and the rises of its error counters."""
        lost = self._sections.add_packed(
            "lost", (frame.lost,), lambda: pack_columns(frame.lost) if frame.lost.any() else None
        )
        totals = frame.value + frame.lost if lost else frame.value
        base = self._sections.add_packed("base", (frame.base,), lambda: pack_columns(frame.base))
        if is_key or self._key is None:
            self._key, stored, residue = totals, totals, frame.rise
        else:
            stored, residue = totals - self._key, frame.rise + self._totals
            residue -= totals
        rise = self._sections.add("rise", pack_columns(residue)) if residue.any() else None
        flags = frame.state | frame.stuck * np.uint8(_STUCK)
        size = self._database.put_all("stripes", number << STRIPE_BITS, list(stripes.pack_stripes(stored, flags)))
        rises = self._error_rises(frame, totals)
        self._totals = totals
        assert base
        return FrameRecord(frame.time, frame.seconds, base, lost, rise, frame.clock, frame.sample.checked), size, rises

    def _error_rises(self, frame: PortFrame, totals: Counters) -> Counters:
        """Return row, column and amount for each rise. A port that comes back has gained what it has over before."""
        rows, columns = self._totals.shape
        now = totals[:rows, :columns]
        errors = np.array([_is_error(name) for name in frame.layout.names[:columns]], np.bool_)
        found = np.divmod(np.flatnonzero((now > self._totals) & self._seen & errors), max(columns, 1))
        seen = frame.state >= STALE
        seen[:rows, :columns] |= self._seen
        self._seen = seen
        return np.array([*found, now[found] - self._totals[found]], np.uint64).T


class Layout(NamedTuple):
    ports: PortIndex
    placed: NDArray[np.intp]
    names: tuple[str, ...]
    ends: tuple[End, ...]
    titles: Mapping[str, str]
    source_ends: tuple[End, ...]
    source_titles: Mapping[str, str]

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.ports.ends), len(self.ports.names)

    def sampled(self, cells: np.ndarray) -> np.ndarray:
        """Return those cells of a frame that its sample had."""
        if self.ends is self.ports.ends and self.names == self.ports.names:
            return cells
        return cells[np.ix_(self.placed, np.array([self.ports.columns[name] for name in self.names], np.intp))]


class FrameReader:
    def __init__(self, database: Database, sections: SectionReader) -> None:
        self._database, self._sections = database, sections
        self.layout = lru_cache(4)(self._read_layout)
        self._stripes = lru_cache(3)(self._read_stripes)
        self._columns = lru_cache(3)(self._read_columns)

    def totals(self, number: int, entry: Entry) -> tuple[Counters, Flags]:
        assert entry.layout
        shape = self.layout(entry.layout).shape
        key = self._stripes(entry.key, shape)
        if entry.key == number:
            return key
        differences, flags = self._stripes(number, shape)
        return key[0] + differences, flags

    def read(self, number: int, entry: Entry, record: FrameRecord) -> tuple[PortFrame, PortCounters, PortCounters]:
        """Return a sample's frame, and the counters of the earlier and the latest snapshot in the source's ids."""
        if entry.layout is None or 0 < record.seconds < SHORTEST_INTERVAL:
            raise Malformed(f"sample {number} has no list of ports, or no time between its readings")
        layout = self.layout(entry.layout)
        totals, flags = self.totals(number, entry)
        # Thinning takes a key's samples from the last backwards, so the one before is always there.
        rise = np.zeros_like(totals) if entry.key == number else totals - self.totals(number - 1, entry)[0]
        if record.rise:
            rise += self._read_columns(record.rise, layout.shape)
        lost = self._columns(record.lost, layout.shape) if record.lost else np.zeros(layout.shape, np.uint64)
        value = totals - lost if record.lost else totals
        state, stuck = flags & np.uint8(STATE_MASK), flags >= _STUCK
        if state.max(initial=0) > OK:
            raise Malformed("a counter is in an unknown state")
        known = layout.sampled(state > STALE)
        values = layout.sampled(value) if known.all() else layout.sampled(value) * known
        saturated = layout.sampled(stuck) & known
        sample = PortCounters(layout.ends, layout.names, values, known, saturated, layout.titles, record.checked)
        base = self._columns(record.base, layout.shape)
        arrays = state, stuck, value, rise, base, lost
        frame = PortFrame(layout.ports, sample, layout.placed, record.time, record.seconds, *arrays, record.clock)
        latest = replace(sample, ends=layout.source_ends, titles=layout.source_titles)
        if entry.ports_stale:
            return frame, latest, latest
        earlier = replace(latest, values=layout.sampled(value - rise), known=layout.sampled(state > FIRST))
        return frame, earlier, latest

    def cells(self, number: int, entry: Entry, ends: list[End], name: str) -> list[tuple[int, int]]:
        """Return what a sample's stripes hold for one counter of those of these ports that it has, with the flags."""
        assert entry.layout
        layout = self.layout(entry.layout)
        if (column := layout.ports.columns.get(name)) is None:
            return []
        by_stripe: dict[int, list[int]] = {}
        for end in ends:
            if (row := layout.ports.rows.get(end)) is not None:
                by_stripe.setdefault(row // stripes.STRIPE_PORTS, []).append(row)
        found = []
        for stripe, rows in by_stripe.items():
            packed = self._database.get("stripes", (number << STRIPE_BITS) + stripe)
            found += stripes.stripe_cells(packed, layout.shape, rows, column)
        return found

    def _read_stripes(self, number: int, shape: tuple[int, int]) -> tuple[Counters, Flags]:
        rows = range(number << STRIPE_BITS, (number << STRIPE_BITS) + stripes.stripe_count(shape[0]))
        return stripes.unpack_stripes((self._database.get("stripes", row) for row in rows), shape)

    def _read_columns(self, name: str, shape: tuple[int, int]) -> Counters:
        return np.ascontiguousarray(unpack_columns(self._sections.read(name), shape))

    def _read_layout(self, name: str) -> Layout:
        record = from_json(self._sections.read(name), LayoutRecord)
        ends, rows = tuple(map(End._make, record.ends)), record.sample_rows
        index = PortIndex(ends, record.names, {end: row for row, end in enumerate(ends)})
        if (
            (len(index.rows), len(index.columns)) != (len(ends), len(record.names))
            or len(ends) * len(record.names) > _MOST_CELLS
            or max(rows, default=-1) >= len(ends)
            or not set(record.sample_names) <= set(record.names)
            or len(record.source_ends or rows) != len(rows)
        ):
            raise Malformed("its lists of ports and counters disagree")
        sampled = ends if rows == list(range(len(ends))) else tuple(ends[row] for row in rows)
        source_ends = tuple(map(End._make, record.source_ends)) if record.source_ends else sampled
        titles, placed = record.titles, np.array(rows, np.intp)
        return Layout(index, placed, record.sample_names, sampled, titles, source_ends, record.source_titles or titles)
