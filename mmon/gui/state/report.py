"""Saves the report of what a window shows. It needs no Qt, and runs off the GUI thread."""

from dataclasses import dataclass, replace

from mmon.checks.policy import Policy
from mmon.files.progress import Progress
from mmon.gui.state.view_state import ViewState
from mmon.gui.wording import finding_for_window, for_window
from mmon.model.fabric import Arrangement
from mmon.model.finding import tally
from mmon.monitor.recording.span import assess_span
from mmon.monitor.recording.timeline import Timeline
from mmon.report.saving import save_report


@dataclass(frozen=True)
class ReportRequest:
    path: str
    title: str
    view: ViewState
    policy: Policy
    arrangement: Arrangement
    timeline: Timeline | None
    span: tuple[float, float] | None

    def save(self, progress: Progress) -> str:
        """Save the report, and return in words how many findings it has."""
        progress.report("Writing the report")
        state, assessment = self.view.monitored, self.view.assessment
        holes: tuple[str, ...] = ()
        if self.span and self.timeline:
            state = self.timeline.state_at(self.span[1])
            assessment, _, holes = assess_span(self.timeline, self.span, state, self.policy, progress)
        assert state
        assert assessment
        state = replace(state, snapshot=replace(state.snapshot, arrangement=self.arrangement))
        assessment = replace(assessment, findings=tuple(map(finding_for_window, assessment.findings)))
        order = save_report(self.path, self.title, state, assessment, self.policy, self.span, holes, for_window)
        return ", ".join(tally(order.findings)) or "no findings"
