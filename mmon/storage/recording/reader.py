"""Reads the samples, events and rises of a recording, even while it is being written."""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any, NamedTuple, TypeVar

from mmon.model.checkpoint import Checkpoint, TrackedMap
from mmon.model.counters.history import SAMPLES_KEPT, Sample
from mmon.model.counters.port_frame import PortFrame
from mmon.model.event import Event
from mmon.model.snapshot import Snapshot
from mmon.storage.checkpoint import unpack_checkpoint
from mmon.storage.recording.database import Database, Table, inflated
from mmon.storage.recording.frames import FrameReader
from mmon.storage.recording.gained import Gained, PortRises, read_gained, read_port_rises
from mmon.storage.recording.rise_log import read_rise_log
from mmon.storage.recording.rows import Entry, EventRow, Head, SampleRecord
from mmon.storage.recording.sections import SectionReader
from mmon.storage.records import SHORTEST_INTERVAL, Malformed, from_json
from mmon.storage.snapshots import BoardDecoder, SnapshotReader, SnapshotRecord

T = TypeVar("T")
_MOST_READINGS_BYTES = 16 << 20
# A time that was printed and typed in again must still find its own sample.
_TIME_SLACK = 0.0005


class StoredSample(NamedTuple):
    raw: tuple[Snapshot, ...]
    checkpoint: Checkpoint
    """With every event that the monitor has logged, however many."""


def _ends_at(head: Head, entries: dict[int, Any]) -> bool:
    return head.last_sample in entries and head.first_sample <= head.last_sample


class RecordingReader:
    """Any thread may use it. Calls that must agree with one another go inside one `holding` block."""

    def __init__(self, database: Database, decode_board: BoardDecoder) -> None:
        self.name = database.name
        self.database = database
        self._sections = SectionReader(database)
        self.frames = FrameReader(database, self._sections)
        self._snapshots = SnapshotReader(self._open_section, decode_board)
        self._tracked = lru_cache(2)(self._read_tracked)
        self.readings = lru_cache(2 * SAMPLES_KEPT)(self._read_readings)
        self._decoded_head = lru_cache(1)(partial(from_json, kind=Head))
        self._tables: dict[Table, tuple[int, dict[int, Any]]] = {}
        with database.reading():
            database.verify()

    def close(self) -> None:
        self.database.close()

    @contextmanager
    def holding(self) -> Iterator[None]:
        with self.database.reading():
            yield

    def head(self) -> Head:
        """Return the head, which is the same object until it is rewritten: its findings can be long."""
        with self.holding():
            return self._decoded_head(self.database.get_plain("head", 0))

    def entries(self) -> dict[int, Entry]:
        """Return the samples that are kept, by number, oldest first."""
        with self.holding():
            first, entries = self.head().first_sample, self.all_entries()
        return {number: entry for number, entry in entries.items() if number >= first} if first else entries

    def all_entries(self) -> dict[int, Entry]:
        """Return them with those that only the first of a saved span needs."""
        return self._table("entries", partial(self.database.get_record, "entries", kind=Entry))

    def events(self) -> dict[int, EventRow]:
        return self._table("events", partial(self.database.get_record, "events", kind=EventRow))

    def events_after(self, serial: int) -> dict[int, EventRow]:
        """Return the events that were added after one. Unlike `events`, this keeps none in memory."""
        with self.holding():
            numbers = self.database.numbers("events", serial)
            return {number: self.database.get_record("events", number, EventRow) for number in numbers}

    def rises(self) -> dict[int, Gained]:
        """Return, by number, the samples in which error counters rose."""
        return self._table("rises", partial(read_gained, self.database))

    def port_rises(self, number: int, gained: Gained) -> PortRises:
        """Return each rise of a port's counter in one of the samples of `rises`. Call both in one `holding` block."""
        return read_port_rises(self.database, number) if gained.ports is None else gained.ports

    def number_at(self, time: float) -> int:
        """Return the number of the last sample at or before a time, or else of the first."""
        entries = self.entries()
        numbers = list(entries)
        return numbers[max(bisect_right(numbers, time + _TIME_SLACK, key=lambda number: entries[number].time) - 1, 0)]

    def numbers_covering(self, start: float, end: float) -> list[int]:
        """Return the samples of a span, from the one that stood at its start."""
        with self.holding():
            first, last = self.number_at(start), self.number_at(end)
            return [number for number in self.entries() if first <= number <= last]

    def frame(self, number: int) -> PortFrame | None:
        with self.holding():
            entry, record = self._sample_rows(number)
            return self.frames.read(number, entry, record.frame)[0] if record.frame else None

    def sample(self, number: int) -> StoredSample:
        with self.holding():
            entry, record = self._sample_rows(number)
            raw = [self._snapshot(snapshot) for snapshot in record.snapshots]
            if 0 < raw[-1].seconds_since(raw[0]) < SHORTEST_INTERVAL:
                raise Malformed("two samples are less than a nanosecond apart")
            frame = None
            if record.frame:
                frame, *counters = self.frames.read(number, entry, record.frame)
                for at in range(-len(raw), 0):
                    raw[at] = replace(raw[at], port_counters=counters[at] if record.frame.in_snapshots[at] else None)
            events, log = self._logged(number, record.events), record.rise_log
            checkpoint = replace(
                unpack_checkpoint(self._sections.read(record.monitor)),
                tracked=self._tracked(record.tracked) if record.tracked else None,
                events=events,
                events_dropped=record.events - len(events),
                mcp_samples=self._last_readings(number, record.readings),
                ports=frame if record.frame and record.frame.good else None,
                rises=read_rise_log(self._sections, log, frame.state.shape) if frame and log else None,
            )
            return StoredSample(tuple(raw), checkpoint)

    def _sample_rows(self, number: int) -> tuple[Entry, SampleRecord]:
        get = self.database.get_record
        return get("entries", number, Entry), get("samples", number, SampleRecord)

    def _table(self, table: Table, read: Callable[[int], T]) -> dict[int, T]:
        """Return all of a table. Rows never change, so only new ones are decoded."""
        with self.holding():
            head = self.head()
            version, rows = self._tables.get(table, (-1, {}))
            if version != head.last_sample:
                rows = {number: rows.get(number) or read(number) for number in self.database.numbers(table)}
                if len(rows) != head.rows.get(table) or (table == "entries" and not _ends_at(head, rows)):
                    raise Malformed(f"some of its {table} are missing")
                self._tables[table] = head.last_sample, rows
            return rows

    def _open_section(self, kind: str, name: str) -> AbstractContextManager[bytes]:
        return nullcontext(self._sections.read(name))

    def _snapshot(self, record: SnapshotRecord) -> Snapshot:
        """Return the snapshot as its source gave it, which for a board is more than its bytes say."""
        snapshot = self._snapshots.read(record)
        problems = tuple(problem.finding(snapshot.fabric) for problem in record.problems)
        return replace(snapshot, stale=frozenset(record.stale), no_map=record.no_map, problems=problems)

    def _logged(self, number: int, count: int) -> tuple[Event, ...]:
        rows = [row for row in self.events().values() if row.logged and row.sample <= number]
        return tuple(row.event.event(serial) for serial, row in enumerate(rows[max(len(rows) - count, 0) :], 1))

    def _last_readings(self, number: int, count: int) -> tuple[Sample, ...]:
        newest_first: list[Sample] = []
        for earlier, entry in reversed(self.entries().items()):
            if len(newest_first) >= count:
                break
            if earlier <= number and entry.readings:
                newest_first += reversed(self.readings(earlier))
        return tuple(reversed(newest_first[:count]))

    def _read_tracked(self, name: str) -> TrackedMap | None:
        return unpack_checkpoint(self._sections.read(name)).tracked

    def _read_readings(self, number: int) -> tuple[Sample, ...]:
        return unpack_checkpoint(inflated(self.database.get("readings", number), _MOST_READINGS_BYTES)).mcp_samples
