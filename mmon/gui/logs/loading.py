"""All the slow work before a run can be shown. It touches no widget."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from mmon.files.progress import Progress
from mmon.files.reading import open_input
from mmon.logs.listing import Listing
from mmon.logs.run import Run, inputs_in, read_run
from mmon.logs.timeline_index import TimelineIndex


@dataclass(frozen=True)
class Loaded:
    paths: tuple[str, ...]
    run: Run
    listing: Listing
    timelines: tuple[TimelineIndex, ...]
    """One for each of the run's `traffic`."""


def load(paths: Sequence[str], progress: Progress) -> Loaded:
    inputs = [input for path in paths for input in (inputs_in(path) if os.path.isdir(path) else [open_input(path)])]
    run = read_run(inputs, progress)
    listing = Listing(run, progress)
    timelines = []
    for traffic in run.traffic:
        progress.report("Building the timeline")
        timelines.append(TimelineIndex(traffic.timeline()))
    return Loaded(tuple(paths), run, listing, tuple(timelines))


def in_natural_order(names: Iterable[str]) -> list[str]:
    """Without repeats or the empty name, and with rank 2 before rank 10."""
    return sorted(set(names) - {""}, key=lambda name: re.sub(r"\d+", lambda digits: digits[0].zfill(12), name))
