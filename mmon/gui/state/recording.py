"""The recording behind a window: the file that is open, or the one that the window makes of a live source."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from mmon.checks.policy import Policy
from mmon.files.errors import MmonError, reason
from mmon.files.progress import Progress
from mmon.gui.state.overview import Overview, read_overview
from mmon.gui.worker import Worker
from mmon.model.finding import Finding
from mmon.monitor.assess import assess
from mmon.monitor.state import State
from mmon.sources.source import Source

if TYPE_CHECKING:
    from mmon.monitor.recording.recorder import Recorder
    from mmon.monitor.recording.timeline import Timeline

T = TypeVar("T")
_FOLLOW_MS = 1000
_MOST_WAITING = 64
# The index of a recording is held in memory, so a small network must not fill a large file with tiny rows.
_LEAST_BYTES, _BYTES_PER_PORT = 8_000_000, 32_000


class _Unwritten(NamedTuple):
    state: State
    after_gap: bool
    findings: Sequence[Finding] | None
    """None if it has yet to be assessed."""


class Recording(QObject):
    """The file is touched only on workers: one adds to it or follows it, and `reader` serves the panels."""

    changed = Signal()
    """There is a new `overview` or `failure`."""

    def __init__(self, source: Source, parent: QObject) -> None:
        super().__init__(parent)
        self.overview: Overview | None = None
        self.failure = ""
        self.timeline: Timeline | None = None
        self.reader = Worker(self)
        self._keeper = Worker(self)
        self._source = source
        self._recorder: Recorder | None = None
        self._held: deque[tuple[State, bool]] = deque(maxlen=_MOST_WAITING)
        self._waiting: deque[_Unwritten] = deque(maxlen=_MOST_WAITING)
        self._after_gap = False
        self._timer = QTimer(self, singleShot=True, interval=_FOLLOW_MS)
        self._timer.timeout.connect(self._follow)
        if source.description.kind == "recording":
            from mmon.monitor.recording.timeline import timeline_of

            self.timeline = timeline_of(source)
            self._follow()

    @property
    def busy(self) -> bool:
        return self.reader.busy or (self._keeper.busy and self._source.description.kind != "recording")

    def read(
        self,
        work: "Callable[[Timeline, Progress], T]",
        done: Callable[[T], None],
        failed: Callable[[MmonError], None],
        key: str,
    ) -> None:
        """Read from the recording, once there is an overview. This replaces a waiting job with the same key."""
        timeline = self.timeline
        assert timeline
        self.reader.submit(lambda progress: work(timeline, progress), done, failed, key)

    def hold(self, state: State) -> None:
        """Keep a live state for the next `write`. Any thread may call this."""
        self._held.append((state, self._after_gap))
        self._after_gap = False

    def mark_gap(self) -> None:
        self._after_gap = True

    def write(self, policy: Policy, known: tuple[State, Sequence[Finding]] | None, later: bool) -> None:
        """Record the states that are held, with all hosts' findings.

        `known` is one of them with its findings. Later ones are then left for the next call, which will know theirs.
        With `later`, they are only queued.
        """
        last, findings = known or (None, None)
        if policy.hosts:
            policy, findings = replace(policy, hosts=""), None
        while self._held:
            state, after_gap = self._held.popleft()
            self._waiting.append(_Unwritten(state, after_gap, findings if state is last else None))
            if state is last:
                break

        def job(progress: Progress) -> Overview | None:
            # More may come meanwhile, and the time bar must not wait for those.
            for _ in range(len(self._waiting)):
                progress.check()
                state, after_gap, findings = self._waiting.popleft()
                recorder = self._recorder = self._recorder or self._new_recorder(state)
                if after_gap:
                    recorder.mark_gap()
                recorder.add(state, assess(state, policy).findings if findings is None else findings)
                self.timeline = recorder.timeline
            return read_overview(self.timeline, self.overview) if self.timeline else None

        if not later:
            self._keeper.submit(job, self._done, self._failed, "write")

    def close(self) -> None:
        self._timer.stop()
        self.reader.stop()
        self._keeper.stop()
        self._held.clear()
        self._waiting.clear()
        if self._recorder:
            self._recorder.close()

    def _new_recorder(self, state: State) -> "Recorder":
        from mmon.monitor.recording.recorder import WINDOW_BYTES, Recorder

        counters, fabric = state.snapshot.port_counters, state.snapshot.fabric
        ports = len(counters.ends) if counters else 2 * len(fabric.links) if fabric else 0
        try:
            return Recorder(self._source.description, size=min(_LEAST_BYTES + _BYTES_PER_PORT * ports, WINDOW_BYTES))
        except OSError as error:
            raise MmonError(f"cannot make a temporary file to record in: {reason(error)}") from None

    def _follow(self) -> None:
        timeline = self.timeline
        assert timeline
        self._keeper.submit(lambda _: read_overview(timeline, self.overview), self._done, self._failed)

    def _done(self, overview: Overview | None) -> None:
        self._announce(overview, "")

    def _failed(self, error: MmonError) -> None:
        self._announce(self.overview, str(error))

    def _announce(self, overview: Overview | None, failure: str) -> None:
        if self._source.description.kind == "recording":
            self._timer.start()
        if (overview, failure) != (self.overview, self.failure):
            self.overview, self.failure = overview, failure
            self.changed.emit()
