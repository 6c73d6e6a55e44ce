"""Which findings the journal announces as new."""

from contextlib import closing
from dataclasses import replace

from mmon.model.finding import Finding
from mmon.model.snapshot import Snapshot
from mmon.monitor.assess import assess
from mmon.monitor.monitor import Monitor, state_after
from mmon.monitor.recording.journal import Journal
from mmon.sources.registry import open_source
from mmon.sources.source import Options, Request


def test_a_warning_that_becomes_an_error_is_announced_again_but_only_once():
    state, journal = state_after([Snapshot(0.0)]), Journal()
    severities = ["warning", "warning", "error", "warning", "error"]
    findings = [Finding(severity=severity, code="link-errors", text="Errors on a cable.") for severity in severities]
    begun = [journal.step(state, [finding], time).begun for time, finding in enumerate(findings)]
    assert [[each.severity for each in step] for step in begun] == [["warning"], [], ["error"], [], []]


def test_a_fault_that_begins_before_a_boards_first_map_is_announced_once():
    monitor, journal, begun = Monitor(), Journal(), []
    with closing(open_source("demo", Options(faults=("noisy=alder",)))) as source:
        for second in range(6):
            source.advance(1)
            snapshot = source.sample(Request())
            state = monitor.add(snapshot if second > 2 else replace(snapshot, fabric=None, routes=None))
            findings = assess(state).findings
            begun += journal.step(state, findings, second).begun
    assert [(each.code, each.nodes) for each in findings] == [("crc-rising", ("alder",))]
    assert [(each.code, each.nodes) for each in begun] == [("errors-high", ()), ("crc-rising", ())]
