"""Appends samples to a recording, each in one transaction."""

import fcntl
import os
import struct
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np
from msgspec import structs

from mmon import __version__
from mmon.files.errors import MmonError, ReadError, reason
from mmon.model.checkpoint import Checkpoint
from mmon.model.snapshot import Snapshot
from mmon.storage.checkpoint import pack_checkpoint
from mmon.storage.mmonmap import pack_fabric
from mmon.storage.recording.database import Database
from mmon.storage.recording.detection import refusal
from mmon.storage.recording.frames import FrameWriter
from mmon.storage.recording.gained import write_gained
from mmon.storage.recording.reader import RecordingReader
from mmon.storage.recording.rise_log import write_rise_log
from mmon.storage.recording.rows import COUNTED_TABLES, Entry, EpisodeRecord, EventRow, Head, SampleRecord
from mmon.storage.recording.sections import SectionWriter
from mmon.storage.recording.thinning import Thinner
from mmon.storage.route_section import pack_routes
from mmon.storage.snapshots import BoardDecoder, SnapshotRecord, pack_snapshot
from mmon.storage.status_section import pack_status

if TYPE_CHECKING:
    from mmon.model.counters.port_frame import PortFrame

KEY_EVERY = 32
"""A longer run saves keys, but its differences need more bytes."""
_LEAST_STEP = 0.001
# A lock on the first byte, which SQLite never locks. This kind belongs to one open file, and ends with its process.
_RECORDER_LOCK = struct.pack("hhqqi4x", fcntl.F_WRLCK, os.SEEK_SET, 0, 1, 0)


@dataclass(frozen=True)
class NewSample:
    raw: Sequence[Snapshot]
    checkpoint: Checkpoint
    frame: "PortFrame | None"
    """The checkpoint's, or else one that has only ever been stale."""
    new_readings: int = 0
    """How many of the checkpoint's last samples of an MCP's counters are not in the file yet."""
    mcp_rises: Mapping[str, int] = field(default_factory=dict)
    events: Sequence[EventRow] = ()
    episodes: tuple[EpisodeRecord, ...] = ()
    after_gap: bool = False


def _locked(path: str) -> int:
    """Return a descriptor of the file, made if need be, that keeps other recorders out."""
    try:
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_NONBLOCK, 0o666)
    except OSError as error:
        raise MmonError(f"{path}: cannot record: {reason(error)}") from None
    try:
        if not os.path.isfile(path):
            raise MmonError(f"{path}: a recording must be an ordinary file")
        header = os.pread(descriptor, 100, 0)
        # A crash in the very first sample can leave the header unwritten; SQLite's journal then undoes it all.
        unfinished = not any(header) and os.path.exists(f"{os.path.realpath(path)}-journal")
        if header and not unfinished and (cause := refusal(header)):
            raise ReadError(path, f"{cause}. Nothing was changed")
        fcntl.fcntl(descriptor, fcntl.F_OFD_SETLK, _RECORDER_LOCK)
    except (OSError, MmonError) as error:
        os.close(descriptor)
        if isinstance(error, BlockingIOError | PermissionError):
            raise MmonError(f"{path}: another mmon is recording to it") from None
        raise
    return descriptor


class RecordingWriter:
    """Used by one thread at a time. After an error the file is as it was, and `add` may be tried again."""

    def __init__(self, path: str, title: str, kind: str, decode: BoardDecoder, size: int | None, durable: bool) -> None:
        self._path, self._size, self._decode = path, size, decode
        self._new_head = Head(title, kind)
        self._descriptor = _locked(path)
        try:
            self._database = Database(path, path, durable)
            self._load()
        except BaseException:
            os.close(self._descriptor)
            raise

    def _load(self) -> None:
        """Take up from what the file holds. The next sample is a key."""
        database, entries, frame = self._database, {}, None
        self.head = Head(self._new_head.title, self._new_head.kind)
        with database.reading():
            if not database.is_empty():
                reader = RecordingReader(database, self._decode)
                self.head, entries = reader.head(), reader.all_entries() if self._size else {}
                frame = reader.frame(self.head.last_sample)
        self._sections = SectionWriter(database, self.head)
        self._frames = FrameWriter(database, self._sections, frame)
        self._thinner = Thinner(database, self.head, self._sections, self._size) if self._size else None
        for number, entry in entries.items():
            assert self._thinner
            self._thinner.note(number, entry)
        self._key, self._loaded = 0, True

    def close(self) -> None:
        """Let go of the file, and remove it if it never got a sample."""
        self._database.close()
        if os.fstat(self._descriptor).st_size == 0 and os.path.exists(self._path):
            os.unlink(os.path.realpath(self._path))
        os.close(self._descriptor)

    def add(self, sample: NewSample) -> None:
        if not self._loaded:
            self._load()
        database, head, self._loaded = self._database, self.head, False
        with database.writing():
            number, entry = self._write(sample)
            if self._thinner:
                self._thinner.note(number, entry)
                self._thinner.thin()
            rows = {table: head.rows.get(table, 0) + database.added[table] for table in COUNTED_TABLES}
            database.delete("head", 0)
            database.put_record("head", 0, structs.replace(head, rows=rows))
            if self._size:
                database.shrink(self._size)
        head.rows, self._loaded = rows, True

    def _write(self, sample: NewSample) -> tuple[int, Entry]:
        database, head, checkpoint, latest = self._database, self.head, sample.checkpoint, sample.raw[-1]
        number, stopped = head.last_sample + 1, head.end if sample.after_gap else None
        head.end = max(latest.time, head.end + _LEAST_STEP)
        head.last_sample, head.episodes, head.mmon = number, sample.episodes, __version__
        if self._needs_key(number, sample):
            self._key = number
        self._sections.start_sample()
        record, rises = self._sample_record(sample), np.zeros((0, 3), np.uint64)
        entry = Entry(head.end, self._key, 0, (), stopped, bool(sample.new_readings))
        if frame := sample.frame:
            entry.layout = self._frames.layout(frame, latest.port_counters)
            entry.ports_stale = "ports" in latest.stale or latest.port_counters is None
            record.frame, entry.size, rises = self._frames.write(number, self._key == number, frame)
            record.frame.good = checkpoint.ports is not None
            record.frame.in_snapshots = sample.raw[0].port_counters is not None, latest.port_counters is not None
        if sample.new_readings:
            readings = Checkpoint(mcp_samples=checkpoint.mcp_samples[-sample.new_readings :])
            entry.size += database.put("readings", number, zlib.compress(pack_checkpoint(readings)))
        entry.size += database.put_record("samples", number, record) + self._sections.written
        entry.sections = tuple(sorted(self._sections.used))
        database.put_record("entries", number, entry)
        head.journal_bytes += write_gained(database, number, head.end, sample.mcp_rises, rises)
        for row in sample.events:
            row.sample, head.last_event = number, head.last_event + 1
            head.journal_bytes += database.put_record("events", head.last_event, row)
        return number, entry

    def _needs_key(self, number: int, sample: NewSample) -> bool:
        if not self._key or sample.after_gap or number - self._key >= KEY_EVERY:
            return True
        return not self._frames.fits_key(sample.frame) or bool(self._thinner and self._thinner.wants_key())

    def _sample_record(self, sample: NewSample) -> SampleRecord:
        checkpoint, tracked = sample.checkpoint, sample.checkpoint.tracked
        rest = replace(checkpoint, tracked=None, events=(), events_dropped=0, mcp_samples=(), ports=None, rises=None)
        record = SampleRecord(
            [self._snapshot_record(snapshot) for snapshot in sample.raw[-2:]],
            self._sections.add("monitor", pack_checkpoint(rest)),
            events=len(checkpoint.events) + checkpoint.events_dropped,
            readings=len(checkpoint.mcp_samples),
        )
        if checkpoint.rises:
            record.rise_log = write_rise_log(self._sections, checkpoint.rises)
        if tracked:
            alone = Checkpoint(tracked)
            record.tracked = self._sections.add_packed("tracked", (tracked,), lambda: pack_checkpoint(alone))
        return record

    def _snapshot_record(self, snapshot: Snapshot) -> SnapshotRecord:
        """Return a snapshot's record. Even a board's map is stored, since it may be carried over from before."""
        fabric, routes, status, add = snapshot.fabric, snapshot.routes, snapshot.port_status, self._sections.add_packed
        small = replace(snapshot, fabric=None, routes=None, port_counters=None, port_status=None)
        record = pack_snapshot(small, self._sections.add)
        if fabric:
            record.fabric = add("fabric", (fabric,), lambda: pack_fabric(fabric))
            if routes:
                record.routes = add("routes", (fabric, routes), lambda: pack_routes(fabric, routes))
        if status:
            record.status = add("status", (status,), lambda: pack_status(status))
        return record
