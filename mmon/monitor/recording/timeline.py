"""A recording as states over time. All times are seconds since the epoch, and a span includes both its ends."""

import math
from collections.abc import Iterable

from mmon.checks.policy import Policy
from mmon.files.progress import Progress
from mmon.model.cache import Cache
from mmon.model.event import Event
from mmon.model.fabric import End
from mmon.monitor.monitor import resumed
from mmon.monitor.recording import counters, episodes
from mmon.monitor.recording.counters import CableGain, Point
from mmon.monitor.recording.episodes import TimedFinding
from mmon.monitor.state import State
from mmon.sources.recordings import RecordingSource
from mmon.storage.recording.copying import save_span
from mmon.storage.recording.reader import RecordingReader
from mmon.storage.recording.times import moment_in
from mmon.topology.diff.tracking import Tracker

ALWAYS = math.inf


class Timeline:
    """Any thread may use it, even while the file is being written. Each call reads it, and may raise MmonError."""

    def __init__(self, reader: RecordingReader) -> None:
        self.reader = reader
        self._cache = Cache()
        self._tracker: tuple[object, object, Tracker | None] = None, None, None

    def times(self) -> list[float]:
        """Return the time of each sample, in order. There is at least one."""
        return [entry.time for entry in self.reader.entries().values()]

    def gaps(self) -> list[tuple[float, float]]:
        """Return the spans in which nothing was recorded. Thinning makes none."""
        return [
            (entry.after_gap, entry.time) for entry in self.reader.entries().values() if entry.after_gap is not None
        ]

    def time_of(self, text: str) -> float:
        """Return the time that a user typed, or raise MmonError if it is none or lies outside the recording."""
        times = self.times()
        return moment_in(text, times[0], times[-1])

    def state_at(self, time: float) -> State:
        """Return the state after the last sample at or before a time, or else after the first.

        While the map stays the same, so do the states' fabric and overlay objects.
        """
        with self.reader.holding():
            raw, checkpoint = self.reader.sample(self.reader.number_at(time))
        tracked, fabric, tracker = self._tracker
        same = tracked is checkpoint.tracked and fabric is raw[-1].fabric
        state = resumed(raw, checkpoint, tracker if same else None, self._cache)
        self._tracker = checkpoint.tracked, raw[-1].fabric, state.tracker
        return state

    def events(self, start: float = -ALWAYS, end: float = ALWAYS) -> list[Event]:
        """Return the monitor's events, the gaps, and the start and end of each finding, oldest first."""
        rows = self.reader.events().items()
        return [row.event.event(serial) for serial, row in rows if row.listed and start <= row.event.time <= end]

    def activity(self, start: float = -ALWAYS, end: float = ALWAYS) -> list[tuple[float, int]]:
        """Return the time of each sample in which error counters rose, with the sum of the rises, without waits."""
        return [(each.time, each.total) for each in self.reader.rises().values() if start <= each.time <= end]

    def series(self, ends: Iterable[End], name: str, start: float = -ALWAYS, end: float = ALWAYS) -> list[Point]:
        """Return a port counter at each sample, added over these ports. Data counters are in words."""
        return counters.port_series(self.reader, list(ends), name, start, end)

    def mcp_series(self, name: str, start: float = -ALWAYS, end: float = ALWAYS) -> list[Point]:
        """Return one of the MCP's counters at each sample."""
        return counters.mcp_series(self.reader, name, start, end)

    def gains(self, start: float = -ALWAYS, end: float = ALWAYS) -> list[CableGain]:
        """Return the cables whose error or wait counters rose in a span: damage first, then drops, then waits."""
        return counters.cable_gains(self.reader, self.state_at(end), start, end)

    def findings(
        self,
        start: float = -ALWAYS,
        end: float = ALWAYS,
        policy: Policy | None = None,
        progress: Progress | None = None,
    ) -> list[TimedFinding]:
        """Return all that was wrong at any time in a span, worst first.

        These are the recorder's own findings. Any other policy is applied to each sample, which is slow.
        """
        return episodes.findings_in(self.reader, self.state_at, start, end, policy or Policy(), progress or Progress())

    def save(self, path: str, start: float = -ALWAYS, end: float = ALWAYS, progress: Progress | None = None) -> None:
        """Replace `path` by a recording of a span."""
        save_span(self.reader, path, start, end, progress or Progress())


def timeline_of(source: object) -> Timeline | None:
    """Return the timeline of a source that is a recording, which lasts until the source is closed."""
    return Timeline(source.reader) if isinstance(source, RecordingSource) else None
