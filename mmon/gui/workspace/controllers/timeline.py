"""Shows the time bar of a live source or a recording, and carries out the commands that move in time."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QTimer

from mmon.files.errors import MmonError
from mmon.gui.state.options import ViewOptions
from mmon.gui.state.overview import Activity, Overview, ScopeActivity, Span, events_in
from mmon.gui.state.view_state import ViewState
from mmon.gui.timeline.bar import TimeBar
from mmon.gui.workspace.context import Context
from mmon.model.cache import Cache
from mmon.model.event import Event
from mmon.sources.registry import Opened
from mmon.storage.recording.times import clock_text, moment_in, span_text
from mmon.topology.scope import Scope

_FRAME_MS = 100
# Play shows every sample of a short recording, and takes about a minute over the part in view of a long one.
_MOST_FRAMES = 600


def opening_moment(opened: Opened, span: Span | None) -> float | None:
    """Return the moment that --at chose, or the end of the span of --from and --to. None is the newest."""
    if span:
        return span[1]
    if not opened.options.at:
        return None
    from mmon.sources.recordings import RecordingSource

    return opened.source.time if isinstance(opened.source, RecordingSource) else None


class TimelineController:
    def __init__(self, context: Context) -> None:
        self._store = context.store
        self._session, self._window = context.session, context.window
        source = self._store.state.source
        self._live = source.live
        self._cache = Cache()
        self._events: Sequence[Event] = ()
        self._scope_activity = ScopeActivity()
        self._activity_of: tuple[Overview | None, Scope | None] = (None, None)
        self._player = QTimer(self._store, interval=_FRAME_MS)
        self._player.timeout.connect(self._play_on)
        self.bar: TimeBar | None = None
        if not source.live and source.kind != "recording":
            return
        handlers: dict[str, Callable[[], None]] = {
            "previous-sample": partial(self._step, -1),
            "next-sample": partial(self._step, 1),
            "previous-event": partial(self._step_by_event, -1),
            "next-event": partial(self._step_by_event, 1),
            "play": self._toggle_play,
            "go-to-time": self._ask_for_time,
            "now": lambda: self._store.change(moment=None, playing=False),
            "start-span": partial(self._move_span, 0),
            "end-span": partial(self._move_span, 1),
            "clear-span": lambda: self._store.change(span=None),
        }
        for name, handler in handlers.items():
            self._window.commands.handle(name, handler)
        bar = self.bar = TimeBar(lambda name: self._window.commands[name], source.live)
        bar.track.sought.connect(self.seek)
        bar.track.event_chosen.connect(self._store.go_to_event)
        bar.track.span_chosen.connect(self._choose_span)
        bar.time.returnPressed.connect(self._go_to_typed_time)
        context.centre.column.addWidget(bar)
        if not source.live:
            self._window.status.say(context.session.source.description.notice)

    def show(self, state: ViewState, options: ViewOptions) -> None:
        if self.bar is None:
            return
        overview = state.recording
        self._events = self._cache.get(events_in, overview.events, state.scope) if overview else ()
        waiting = "Recording starts with the second sample." if self._live and not overview else ""
        self.bar.track.show_recording(overview, self._events, state.recording_failure or waiting)
        self._show_activity(state)
        self.bar.track.show_position(options.moment, options.span)
        self.bar.time.setEnabled(overview is not None)
        if state.snapshot:
            self.bar.time.show_time(clock_text(state.snapshot.time))
        if options.playing != self._player.isActive():
            (self._player.start if options.playing else self._player.stop)()

    def _show_activity(self, state: ViewState) -> None:
        """Narrow the track's errors to the host list."""
        assert self.bar
        track, scope, monitored = self.bar.track, state.scope, state.monitored
        if (state.recording, scope) == self._activity_of:
            return
        self._activity_of = state.recording, scope
        if not (state.recording and scope and monitored):
            track.show_scope_activity(None)
            return

        def done(activity: Activity | None) -> None:
            if self._activity_of[1] == scope:
                track.show_scope_activity(activity)

        self._session.recording.read(
            lambda timeline, _: self._scope_activity.read(timeline, scope, monitored),
            done,
            lambda _: done(None),
            "activity",
        )

    def seek(self, time: float, playing: bool = False) -> None:
        """Show the sample that stood at a time. The last one follows what is added."""
        moment = self._overview.sample_at(time)
        for stopped, started in self._overview.gaps:
            if stopped + 1 < time < started:
                self._window.status.say(
                    f"Nothing was recorded {span_text(stopped, started)}; this is the sample before."
                )
        at_end = moment == self._overview.end
        self._store.change(moment=None if at_end else moment, playing=playing and not at_end)

    @property
    def _overview(self) -> Overview:
        assert self._store.state.recording
        return self._store.state.recording

    @property
    def _moment(self) -> float:
        moment = self._store.options.moment
        return self._overview.end if moment is None else moment

    def _step(self, samples: int) -> None:
        self.seek(self._overview.sample_at(self._moment, samples))

    def _step_by_event(self, direction: int) -> None:
        overview, moment = self._overview, self._moment
        recorded = [event for event in self._events if event.time >= overview.start]
        beyond = [each for each in recorded if direction * (overview.sample_showing(each.time) - moment) > 0]
        if not beyond:
            self._window.status.say(f"There is no {'later' if direction > 0 else 'earlier'} event.")
            return
        event = min(beyond, key=lambda each: direction * each.time)
        self.seek(overview.sample_showing(event.time))
        self._window.status.say(f"{clock_text(event.time)}  {event.text}")

    def _toggle_play(self) -> None:
        if self._store.options.playing:
            self._store.change(playing=False)
        else:
            self.seek(self._overview.start if self._moment >= self._overview.end else self._moment, playing=True)

    def _play_on(self) -> None:
        if self.bar and not self._session.assessing:
            overview, scale = self._overview, self.bar.track.scale
            in_view = overview.index_at(scale.end) - overview.index_at(scale.start)
            self.seek(overview.sample_at(self._moment, max(in_view // _MOST_FRAMES, 1)), playing=True)

    def _ask_for_time(self) -> None:
        assert self.bar
        self._window.activateWindow()
        self.bar.time.setFocus()
        self.bar.time.selectAll()

    def _go_to_typed_time(self) -> None:
        assert self.bar
        try:
            time = moment_in(self.bar.time.text(), self._overview.start, self._overview.end)
        except MmonError as error:
            self._window.status.say(str(error))
            self.bar.time.selectAll()
        else:
            self._window.status.clearMessage()
            self.seek(time)
            self.bar.track.setFocus()

    def _choose_span(self, span: Span | None) -> None:
        self._store.change(span=span and self._overview.span_between(*span))

    def _move_span(self, side: int) -> None:
        """Put the span's start (0) or its end (1) at the moment that is shown."""
        whole = (self._overview.start, self._overview.end)
        start, end = self._store.options.span or whole
        if side == 0:
            self._choose_span((self._moment, end if end > self._moment else whole[1]))
        else:
            self._choose_span((start if start < self._moment else whole[0], self._moment))
