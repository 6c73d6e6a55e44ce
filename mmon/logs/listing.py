"""Indexes every line of a run on disk, so that a window can show and filter any part of it at once."""

import os
import tempfile
import weakref
from array import array
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from mmon.files.errors import MmonError, reason
from mmon.files.input import Input
from mmon.files.progress import Progress
from mmon.logs.formats import format_of
from mmon.logs.launcher import without_colour, without_keys
from mmon.logs.libraries.labelling import Label, LibraryLabeller
from mmon.logs.macmpi.faults import fault_in, folded
from mmon.logs.mpe.listing import trace_listings
from mmon.logs.result import Run
from mmon.logs.wording import rank_name
from mmon.model.filtering import TextTest, filter_words, is_host_list, word_test

MOST_LINES = 30_000_000
LEVEL_ORDER = ("error", "warning", "info", "debug")
_BATCH = 8192

Rows = NDArray[np.int64]


@dataclass(frozen=True)
class Filter:
    """Which lines to show. An empty field lets every line through."""

    rank: str = ""
    provider: str = ""
    level: str = ""
    """This one and those that are worse."""
    text: str = ""
    """Found anywhere in the line, in either case. A host list also finds each of its names."""

    def admits(self, label: Label) -> bool:
        levels = LEVEL_ORDER[: LEVEL_ORDER.index(self.level) + 1] if self.level else (label.level,)
        return self.rank in ("", label.rank) and self.provider in ("", label.provider) and label.level in levels


class Listing:
    """The lines of a run. The files follow each other, and a row is a line's place among them all."""

    def __init__(self, run: Run, progress: Progress) -> None:
        self.files: list[str] = []
        self.longest = 0
        """In bytes."""
        self._starts: list[int] = []
        self._offsets = array("q", [0])
        self._codes = array("I")
        self._known: dict[Label, int] = {}
        try:
            self._spool = tempfile.TemporaryFile(prefix="mmon-")  # noqa: SIM115
            weakref.finalize(self, self._spool.close)
            self._read(run, progress)
            self._spool.flush()
        except OSError as error:
            raise MmonError(f"cannot keep a copy of the log in {tempfile.gettempdir()}: {reason(error)}") from None
        self.labels = list(self._known)

    def __len__(self) -> int:
        return len(self._codes)

    def text(self, row: int) -> str:
        return self._bytes(row, row + 1)[:-1].decode(errors="replace")

    def label(self, row: int) -> Label:
        return self.labels[self._codes[row]]

    def place(self, row: int) -> tuple[str, int]:
        """Return a row's file and line number."""
        index = bisect_right(self._starts, row) - 1
        return self.files[index], row - self._starts[index] + 1

    def row_of(self, file: str, line: int) -> int | None:
        """Return the row of a file's line, or None if there is no such line."""
        if file not in self.files:
            return None
        index = self.files.index(file)
        row = self._starts[index] + line - 1
        return row if self._starts[index] <= row < [*self._starts, len(self)][index + 1] else None

    def rows(self, filter: Filter, progress: Progress) -> Rows:
        """Return the rows that pass a filter."""
        admitted = np.array([filter.admits(label) for label in self.labels], bool)
        keep = admitted[np.frombuffer(self._codes, np.uint32)]
        if filter.text:
            fits = _text_test(filter.text.casefold())
            for first in range(0, len(self), _BATCH):
                progress.check()
                last = min(first + _BATCH, len(self))
                text = self._bytes(first, last).decode(errors="replace").casefold() if keep[first:last].any() else ""
                keep[first:last] &= list(map(fits, text[:-1].split("\n"))) if fits(text) else False
        return np.flatnonzero(keep)

    def _bytes(self, first: int, last: int) -> bytes:
        start = self._offsets[first]
        return os.pread(self._spool.fileno(), self._offsets[last] - start, start)

    def _read(self, run: Run, progress: Progress) -> None:
        formats = {input.name: format_of(input) for input in run.inputs}
        traces = trace_listings([input for input in run.inputs if formats[input.name] == "clog2"], progress)
        total, done = sum(input.size for input in run.inputs), 0
        for input in run.inputs:
            self.files.append(input.name)
            self._starts.append(len(self))
            start = self._offsets[-1]
            if input.name in traces:
                batches = _trace_batches(traces[input.name])
            else:
                batches = _text_batches(input, run.owners.get(input.name, ""), formats[input.name] == "macmpi")
            for text, labels in batches:
                progress.report(f"Indexing {input.name}", (done + min(self._offsets[-1] - start, input.size)) / total)
                self._append(text, labels)
            done += input.size

    def _append(self, text: str, labels: Iterable[Label]) -> None:
        data = text.encode(errors="replace")
        ends = np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n")) + 1
        if len(self) + len(ends) > MOST_LINES:
            raise MmonError(f"the window shows at most {MOST_LINES:,} lines; `mmon check` reads longer logs")
        self.longest = max(self.longest, int(np.diff(ends, prepend=0).max()))
        self._spool.write(data)
        self._offsets.frombytes((ends.astype(np.int64) + self._offsets[-1]).tobytes())
        known = self._known
        self._codes.extend([known.setdefault(label, len(known)) for label in labels])


def _text_test(needle: str) -> TextTest:
    """Return a test for a phrase or a host list. What begins with no name, such as a rank's `[0]`, is a phrase."""
    if needle[0].isalpha() and is_host_list(needle) and filter_words(needle) == [needle]:
        return word_test(needle)
    return lambda text: needle in text


def _trace_batches(lines: Iterator[tuple[int | None, str]]) -> Iterator[tuple[str, Iterable[Label]]]:
    while batch := list(islice(lines, _BATCH)):
        labels = [Label("" if rank is None else rank_name(rank)) for rank, _ in batch]
        yield "".join(f"{text}\n" for _, text in batch), labels


def _text_batches(input: Input, owner: str, macmpi: bool) -> Iterator[tuple[str, Iterable[Label]]]:
    def macmpi_label(line: str) -> Label:
        text = folded(line)
        return Label(owner, "", "error" if fault_in(text) else "warning" if " timeout" in text else "")

    label = macmpi_label if macmpi else LibraryLabeller().label
    for _, block in input.blocks():
        text = without_keys(without_colour(block).replace("\0", "")).removesuffix("\n")
        yield text + "\n", map(label, text.split("\n"))
