"""Says which counters a selection has, and reads their values over time. It needs no Qt."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from mmon.files.progress import Progress
from mmon.gui.state.options import ViewOptions
from mmon.gui.state.view_state import ViewState
from mmon.model.counters.display import focus_on
from mmon.model.counters.mcp import BY_NAME
from mmon.model.counters.ports import DATA_COUNTERS, PORT_COUNTER, WORD_BYTES
from mmon.model.fabric import End

if TYPE_CHECKING:
    from mmon.monitor.recording.counters import Point
    from mmon.monitor.recording.timeline import Timeline

# Between slices, a seek gets its turn at the file and a cancelled read stops.
_SLICE = 100
_MOST_CURVES = 4


class Subject(NamedTuple):
    title: str
    curves: tuple[tuple[str, tuple[End, ...]], ...]
    """Each has a title and the ports to add up. With no ports it is the board's counter."""
    counters: tuple[tuple[str, str], ...]
    """Each has a name and a title."""
    refusal: str = ""


def subject_of(state: ViewState, options: ViewOptions) -> Subject:
    """Return what there is to plot for the selection."""
    if state.snapshot and state.snapshot.mcp_counters:
        return Subject("The board", (("", ()),), tuple((name, each.title) for name, each in BY_NAME.items()))
    focus, ports = focus_on(state.history, options.selection, options.labels), state.history.ports.latest
    if ports is None or focus.refusal or not focus.groups:
        return Subject(focus.title, (), (), focus.refusal or "There are no counters for this selection at this moment.")
    curves = focus.groups
    if focus.far_ends and len(curves) < _MOST_CURVES:
        curves += (("Far ends of its cables", focus.far_ends),)
    names = [name for name in PORT_COUNTER if name in ports.names]
    names += [name for name in ports.names if name not in PORT_COUNTER]
    return Subject(focus.title, curves, tuple((name, name) for name in names))


def read_series(
    timeline: "Timeline", ends: Sequence[End], name: str, known: "list[Point]", progress: Progress
) -> "list[Point]":
    """Return a counter at each sample that is kept. Only those after the `known` points are read."""
    times = timeline.times()
    kept = set(times)
    points = [point for point in known if point.time in kept]
    times = [time for time in times if not points or time >= points[-1].time]
    for first in range(0, max(len(times) - 1, 1), _SLICE):
        progress.check()
        start, end = times[first], times[min(first + _SLICE, len(times) - 1)]
        more = timeline.series(ends, name, start, end) if ends else timeline.mcp_series(name, start, end)
        after = points[-1].time if points else -math.inf
        points += [point for point in more if point.time > after]
    return points


def is_level(name: str) -> bool:
    return name in BY_NAME and BY_NAME[name].kind == "level"


def unit_of(name: str, total: bool) -> tuple[float, str]:
    """Return what to multiply a counter by, and the unit that it then has."""
    if name in DATA_COUNTERS:
        return (WORD_BYTES, "B") if total else (8 * WORD_BYTES, "b/s")
    unit = "B" if name in BY_NAME and BY_NAME[name].kind == "bytes" else ""
    return 1, unit if total else f"{unit}/s"
