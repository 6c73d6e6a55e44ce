"""Assesses the state to show, the newest or a recorded one, off the GUI thread, and puts the results in the store."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, Signal

from mmon.checks.policy import Policy
from mmon.files.errors import MmonError
from mmon.files.progress import Progress
from mmon.gui.state.map_model import MapModel
from mmon.gui.state.options import ViewOptions
from mmon.gui.state.recording import Recording
from mmon.gui.state.store import Store
from mmon.gui.worker import Worker
from mmon.model.finding import Finding
from mmon.monitor.assess import assess, cable_table, scope_in
from mmon.monitor.state import State


def _inputs(options: ViewOptions) -> tuple[object, ...]:
    judging = options.baseline, options.policy, options.labels
    return *judging, options.aggregators, options.needs_cable_table, options.link_colours, options.moment


class Assessor(QObject):
    """It also hands a live source's samples to the recording, with their findings."""

    failed = Signal(object)
    """With an MmonError."""

    def __init__(self, store: Store, recording: Recording, parent: QObject) -> None:
        super().__init__(parent)
        self.worker = Worker(self)
        self.newest: State | None = None
        self._store, self._recording = store, recording
        self._options = store.options
        self._live = store.state.source.live
        self._map_model = MapModel()
        self._planted_faults: tuple[str, ...] = ()
        self._failure: MmonError | None = None
        self._due = False
        self._mapped: State | None = None
        """The newest state whose map is to be drawn. It is not `newest` while the map is held."""
        self._sought: tuple[float, State] | None = None
        self._samples = 0
        recording.changed.connect(self._recording_changed)

    @property
    def settled(self) -> bool:
        return self.newest is not None and not (self.worker.busy or self._due)

    def set_options(self, options: ViewOptions) -> None:
        """Assess again, if the change of options calls for it."""
        old, self._options = self._options, options
        if _inputs(options) != _inputs(old):
            self._due = True
            self._assess()

    def add(self, state: State, remap: bool, planted_faults: tuple[str, ...], failure: MmonError | None) -> None:
        """Take a new sample, and show it unless an earlier moment is being looked at."""
        if remap and state.snapshot.fabric is not None:
            self._mapped = state
        self.newest, self._planted_faults, self._failure = state, planted_faults, failure
        self._samples += 1
        if self._live and self._options.moment is not None:
            self._store.update(**self._over_time())
            self._record(None)
        else:
            self._due = True
            self._assess()

    def show_failure(self, error: MmonError) -> None:
        """Show why there is no new sample, as soon as the present is being looked at."""
        self._failure = error
        if not self._store.state.past:
            self._store.update(failure=error)

    def _recording_changed(self) -> None:
        recording, old = self._recording, self._store.state.recording
        if not self._live and recording.overview is None:
            self.show_failure(error := MmonError(recording.failure))
            self.failed.emit(error)
        elif not self._live and recording.overview is not old and (old is None or self._options.moment is None):
            self._due = True
        if self._store.state.monitored:
            self._store.update(**self._over_time())
        self._assess()

    def _over_time(self) -> dict[str, Any]:
        """Return the fields of the state that are the same for every moment."""
        assert self.newest
        overview = self._recording.overview
        events = overview.events if overview and not self._live else self.newest.events
        return {"recording": overview, "recording_failure": self._recording.failure, "events": events}

    def policy(self) -> Policy:
        """Return the options' policy, with their baseline and labels."""
        options, baseline = self._options, self._options.baseline
        fabric, plan = (baseline.fabric, baseline.plan) if baseline else (None, None)
        return replace(options.policy, baseline=fabric, plan=plan, labels=options.labels)

    def _recorded_state(self, moment: float) -> State:
        """Return the state at a moment, and keep it for the next change of options. Only the worker calls this."""
        assert self._recording.timeline
        if self._sought is None or self._sought[0] != moment:
            self._sought = moment, self._recording.timeline.state_at(moment)
        return self._sought[1]

    def _assess(self) -> None:
        """Start assessing the state to show, if that is due and the worker is free. So a newer seek replaces one."""
        newest, mapped, options, faults = self.newest, self._mapped, self._options, self._planted_faults
        overview, policy = self._recording.overview, self.policy()
        if newest is None or self.worker.busy or not self._due:
            return
        moment = options.moment if overview else None
        if self._recording.timeline and not self._live:
            if overview is None:
                return
            moment = overview.end if moment is None else moment
        self._due = False

        def job(_: Progress) -> dict[str, Any]:
            state = newest if moment is None else self._recorded_state(moment)
            needs_cables = options.needs_cable_table and state.snapshot.fabric is not None
            drawn = self._map_model.update((mapped or state) if moment is None else state, True, options)
            assessment, cables = assess(state, policy), cable_table(state, policy) if needs_cables else None
            return {
                "monitored": state,
                "map": self._map_model.highlighted(drawn, assessment.findings, cables, options),
                "assessment": assessment,
                "cables": cables,
                "scope": scope_in(state, policy),
            }

        def done(results: dict[str, Any]) -> None:
            past = self._live and moment is not None
            failure = None if past else self._failure
            self._store.update(planted_faults=faults, failure=failure, past=past, **results, **self._over_time())
            self._record(None if past else (newest, results["assessment"].findings))
            self._assess()

        def failed(error: MmonError) -> None:
            self._store.update(failure=error)
            self.failed.emit(error)
            self._assess()

        self.worker.submit(job, done, failed)

    def _record(self, known: tuple[State, Sequence[Finding]] | None) -> None:
        # The first sample waits for the second, so that recording costs the window's start nothing.
        if self._live:
            self._recording.write(self.policy(), known, later=self._samples == 1)
