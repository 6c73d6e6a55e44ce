"""Reads and writes `.mmondump`: the last samples of a source and its monitor's checkpoint, in one file."""

import os
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from typing import Annotated

from msgspec import Meta

from mmon import __version__
from mmon.files.errors import MmonError
from mmon.files.input import Input
from mmon.files.limits import MAX_BOARD_BYTES
from mmon.files.writing import replacing
from mmon.model.checkpoint import Checkpoint
from mmon.model.fabric import Arrangement
from mmon.model.snapshot import Snapshot
from mmon.storage import mmonmap
from mmon.storage.checkpoint import pack_checkpoint, unpack_checkpoint
from mmon.storage.records import SHORTEST_INTERVAL, Malformed, Record, from_json, to_json
from mmon.storage.sections import Sections, pack_sections
from mmon.storage.snapshots import BOARD_SECTIONS, BoardDecoder, SnapshotReader, SnapshotRecord, pack_snapshot
from mmon.topology.diff.labels import absent_nodes

SAMPLES_KEPT = 2
_MOST_JSON = 24 << 20
_LIMITS = {"fabric": mmonmap.MAX_BYTES, "routes": 256 << 20, "ports": 256 << 20, "monitor": 512 << 20}
_LIMITS |= dict.fromkeys(BOARD_SECTIONS, MAX_BOARD_BYTES)
# Switches may have the same tables, and counters may all be 0.
_REPETITIVE = ("routes", "ports", "status", "monitor")


@dataclass(frozen=True)
class Dump:
    title: str
    written_by: str
    snapshots: tuple[Snapshot, ...]
    checkpoint: Checkpoint | None = None


class _DumpRecord(Record):
    title: str
    mmon: str
    """The writer's version."""
    samples: Annotated[list[SnapshotRecord], Meta(min_length=1)]


def write_dump(
    path: str | os.PathLike[str],
    snapshots: Sequence[Snapshot],
    title: str,
    arrangement: Arrangement | None = None,
    checkpoint: Checkpoint | None = None,
) -> None:
    """Save the last two snapshots. `arrangement` is in the ids of the last one, and defaults to that one's own."""
    if not snapshots:
        raise MmonError("there is no sample to dump yet")
    sections = {"dump": b""}

    def add_section(kind: str, plain: bytes) -> str:
        # Two samples share a section that did not change.
        names = (f"{kind}.{number}" for number in range(SAMPLES_KEPT))
        return next(name for name in names if sections.setdefault(name, plain) == plain)

    samples = [pack_snapshot(snapshot, add_section) for snapshot in snapshots[-SAMPLES_KEPT:]]
    sections["dump"] = to_json(_DumpRecord(title, __version__, samples)).encode()
    if arrangement := arrangement or snapshots[-1].arrangement:
        sections["arrangement"] = to_json(mmonmap.ArrangementRecord.of(arrangement)).encode()
    if checkpoint:
        sections["monitor"] = pack_checkpoint(checkpoint)
    for name, plain in sections.items():
        if len(plain) > _LIMITS.get(name.partition(".")[0], _MOST_JSON):
            raise MmonError(f'{os.fspath(path)}: not saved: section "{name}" is larger than mmon could read back')
    with replacing(path) as stream:
        stream.writelines(pack_sections(sections))


def read_dump(input: Input, decode_board: BoardDecoder) -> Dump:
    """Return the contents of a dump, or raise a ReadError that names the section and its offset."""
    sections = Sections(input)

    def open_section(kind: str, name: str) -> AbstractContextManager[bytes]:
        return sections.reading(name, _LIMITS.get(kind, _MOST_JSON), kind in _REPETITIVE)

    with open_section("dump", "dump") as plain:
        record = from_json(plain, _DumpRecord)
        samples = record.samples[-SAMPLES_KEPT:]
        if 0 < samples[-1].time - samples[0].time < SHORTEST_INTERVAL:
            raise Malformed("its samples are less than a nanosecond apart")
    *earlier, last = map(SnapshotReader(open_section, decode_board).read, samples)
    if "arrangement" in sections:
        with open_section("arrangement", "arrangement") as plain:
            last = replace(last, arrangement=from_json(plain, mmonmap.ArrangementRecord).arrangement())
    checkpoint = None
    if "monitor" in sections:
        with open_section("monitor", "monitor") as plain:
            checkpoint = unpack_checkpoint(plain)
        checkpoint = _with_absent_nodes(checkpoint, last.arrangement or Arrangement())
    return Dump(record.title, record.mmon, (*earlier, last), checkpoint)


def _with_absent_nodes(checkpoint: Checkpoint, saved: Arrangement) -> Checkpoint:
    """Return a checkpoint whose absent nodes are the saved ones and its lost ones, so that a map keeps all labels."""
    arrangement, tracked = checkpoint.arrangement, checkpoint.tracked
    lost = (node for node in tracked.fabric.nodes if node.id in tracked.lost) if tracked else ()
    absent = dict.fromkeys((*absent_nodes(lost, arrangement), *saved.absent))
    return replace(checkpoint, arrangement=replace(arrangement, absent=tuple(absent)))
