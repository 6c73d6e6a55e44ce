"""Copies a span of a recording to a file of its own, row for row, so that every moment reads as it did."""

import os
import shutil
import tempfile
import zlib
from contextlib import closing
from itertools import groupby

from msgspec import structs

from mmon.files.errors import MmonError, reason
from mmon.files.progress import Progress
from mmon.files.writing import replacing
from mmon.model.checkpoint import Checkpoint
from mmon.storage.checkpoint import pack_checkpoint
from mmon.storage.recording.database import Database
from mmon.storage.recording.reader import RecordingReader
from mmon.storage.recording.rows import COUNTED_TABLES, Entry, Head
from mmon.storage.recording.stripes import STRIPE_BITS, stripe_count


def save_span(reader: RecordingReader, path: str, start: float, end: float, progress: Progress) -> None:
    """Replace `path` by a recording of the samples that cover a span."""
    if os.path.exists(path) and os.path.samefile(path, reader.database.path):
        raise MmonError(f"{path}: a span cannot be saved over its own recording; give another name")
    try:
        with tempfile.NamedTemporaryFile(prefix=".mmon-", dir=os.path.dirname(os.path.realpath(path))) as scratch:
            with closing(Database(scratch.name, path, durable=False)) as copy, copy.writing():
                head = _copy_samples(reader, copy, start, end, progress)
                _copy_journal(reader, copy, head)
                head.rows = {table: copy.added[table] for table in COUNTED_TABLES}
                copy.put_record("head", 0, head)
            with replacing(path) as stream:
                shutil.copyfileobj(scratch, stream)
    except OSError as error:
        raise MmonError(f"{path}: cannot save: {reason(error)}. Nothing was changed") from None


def _copy_samples(reader: RecordingReader, copy: Database, start: float, end: float, progress: Progress) -> Head:
    """Copy a key and its samples at a time, so that a recorder need not wait long."""
    with reader.holding():
        head, entries, wanted = reader.head(), reader.entries(), reader.numbers_covering(start, end)
    head = structs.replace(head, first_sample=0, journal_bytes=0)
    sections: set[int] = set()
    for key, group in groupby(wanted, lambda number: entries[number].key):
        progress.report("Saving the recording", max(key - wanted[0], 0) / (wanted[-1] - wanted[0] + 1))
        with reader.holding():
            kept = reader.all_entries()
            for number in filter(kept.__contains__, group):
                entry = kept[number]
                if not head.first_sample:
                    head.first_sample, entry = number, structs.replace(entry, after_gap=None)
                    for needed in sorted({key, max(number - 1, key)} - {number}):
                        _copy_sample(reader, copy, needed, structs.replace(kept[needed], readings=False), sections)
                    if earlier := reader.sample(number).checkpoint.mcp_samples:
                        copy.put("readings", number, zlib.compress(pack_checkpoint(Checkpoint(mcp_samples=earlier))))
                elif entry.readings:
                    copy.put("readings", number, reader.database.get("readings", number))
                _copy_sample(reader, copy, number, entry, sections)
                head.last_sample, head.end = number, entry.time
    if not head.first_sample:
        raise MmonError(f"{reader.name}: that span has just been thinned away; try again")
    return head


def _copy_sample(reader: RecordingReader, copy: Database, number: int, entry: Entry, sections: set[int]) -> None:
    source = reader.database
    copy.put_record("entries", number, entry)
    copy.put("samples", number, source.get("samples", number))
    for stripe in range(stripe_count(reader.frames.layout(entry.layout).shape[0]) if entry.layout else 0):
        row = (number << STRIPE_BITS) + stripe
        copy.put("stripes", row, source.get("stripes", row))
    for section in set(entry.sections) - sections:
        copy.put("sections", section, source.get("sections", section))
        sections.add(section)


def _copy_journal(reader: RecordingReader, copy: Database, head: Head) -> None:
    """Copy the span's events and rises. Earlier events stay in the monitor's log, but are not listed."""
    with reader.holding():
        events, episodes = reader.events(), reader.head().episodes
        for number in reader.rises():
            if head.first_sample <= number <= head.last_sample:
                head.journal_bytes += copy.put("rises", number, reader.database.get("rises", number))
    later = [row.ended for row in events.values() if row.ended and row.sample > head.last_sample]
    head.episodes = tuple(episode for episode in (*later, *episodes) if episode.began <= head.end)
    for number, row in events.items():
        if row.sample <= head.last_sample and (row.logged or row.sample >= head.first_sample):
            shown = structs.replace(row, listed=row.listed and row.sample >= head.first_sample)
            head.journal_bytes += copy.put_record("events", number, shown)
