"""What the time bar shows of a recording: the times of its samples, its gaps, its events and its errors."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from mmon.model.event import Event
from mmon.monitor.events import EventLog
from mmon.topology.scope import Scope

if TYPE_CHECKING:
    from mmon.monitor.recording.timeline import Timeline
    from mmon.monitor.state import State

Span = tuple[float, float]
Activity = Sequence[tuple[float, int]]
"""Each time at which error counters rose, and by how much."""


@dataclass(frozen=True, eq=False)
class Overview:
    times: Sequence[float]
    """Of each sample, in order. There is at least one."""
    gaps: Sequence[Span]
    events: EventLog
    activity: Activity
    last_event: int = -1
    """The recording's serial number for the last event that was read."""

    @property
    def start(self) -> float:
        return self.times[0]

    @property
    def end(self) -> float:
        return self.times[-1]

    def index_at(self, time: float) -> int:
        """Return the index of the last sample at or before a time, or else of the first."""
        return max(bisect_right(self.times, time) - 1, 0)

    def sample_at(self, time: float, steps: int = 0) -> float:
        """Return the time of the sample that stood at a time, or of one some steps away from it."""
        return self.times[min(max(self.index_at(time) + steps, 0), len(self.times) - 1)]

    def sample_showing(self, time: float) -> float:
        """Return the time of the first sample that shows what happened at a time."""
        return self.times[min(bisect_left(self.times, time), len(self.times) - 1)]

    def span_between(self, one: float, other: float) -> Span | None:
        """Return the span of whole samples that covers two times, or None if that is a single sample."""
        start, end = self.sample_at(min(one, other)), self.sample_showing(max(one, other))
        return (start, end) if start < end else None


def read_overview(timeline: "Timeline", earlier: Overview | None) -> Overview:
    """Return the overview of a recording, which is `earlier` if no sample has been added since."""
    with timeline.reader.holding():
        times = timeline.times()
        if earlier and earlier.end == times[-1]:
            return earlier
        log, last = (earlier.events, earlier.last_event) if earlier else (EventLog(), -1)
        if rows := timeline.reader.events_after(last) if earlier else timeline.reader.events():
            log = log.with_events(row.event.event(serial) for serial, row in rows.items() if row.listed)
            last = max(rows)
        return Overview(times, timeline.gaps(), log, timeline.activity(), last)


class ScopeActivity:
    """Adds up the rises of the error counters in a scope, once for each sample. One thread at a time uses it."""

    def __init__(self) -> None:
        self._asked: tuple[object, ...] = ()
        self._rows: set[int | None] = set()
        self._sums: dict[int, int] = {}

    def read(self, timeline: "Timeline", scope: Scope, state: "State") -> Activity:
        """Return the activity in a scope. A port has the same row in every state of a recording."""
        frame, fabric = state.history.ports.frame, state.overlay.fabric if state.overlay else None
        has_board = fabric is not None and fabric.own in scope.nodes
        if (asked := (scope, has_board, len(frame.layout.ends) if frame else 0)) != self._asked:
            self._asked, self._sums = asked, {}
            self._rows = set(map(frame.layout.rows.get, scope.ends)) if frame else set()
        with timeline.reader.holding():
            samples = timeline.reader.rises()
            for number in samples.keys() - self._sums.keys():
                rises = timeline.reader.port_rises(number, samples[number])
                own = sum(samples[number].mcp.values()) if has_board else 0
                self._sums[number] = own + sum(amount for row, _, amount in rises if row in self._rows)
        self._sums = {number: self._sums[number] for number in samples}
        return [(samples[number].time, rise) for number, rise in self._sums.items() if rise]


def events_in(log: EventLog, scope: Scope | None) -> Sequence[Event]:
    """Return the events that concern a scope, or all without one."""
    return [event for event in log.events if scope.touches(event.place)] if scope else log.events
