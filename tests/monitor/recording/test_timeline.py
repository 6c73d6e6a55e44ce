"""What is read back from a recording equals what the live monitor showed."""

import os
import random
import threading
from contextlib import closing, contextmanager, suppress
from dataclasses import replace

import pytest

from mmon.checks.policy import Policy
from mmon.files.errors import MmonError
from mmon.model.counters.ports import ERROR_COUNTERS, SENT
from mmon.monitor.assess import assess
from mmon.monitor.monitor import Monitor
from mmon.monitor.recording.recorder import Recorder
from mmon.monitor.recording.timeline import timeline_of
from mmon.monitor.watcher import Watcher
from mmon.sources.registry import open_source
from mmon.sources.source import Options, Request
from tests.busy_subnet import BusySubnet
from tests.generated_networks import fat_tree
from tests.recorded_networks import ABOUT, NAMES, PERIOD, START, eventful_snapshots, record_all


@contextmanager
def timeline_in(path):
    with closing(open_source(path)) as source:
        yield timeline_of(source)


def shown(state, thinned=False):
    """Return all that a view can take from a state."""
    snapshot, history, overlay, frame = state.snapshot, state.history, state.overlay, state.history.ports.frame
    ports, rises = snapshot.port_counters, history.ports.rises
    return {
        "snapshot": (snapshot.time, snapshot.stale, snapshot.no_map, snapshot.problems, snapshot.resets),
        "fabric": snapshot.fabric and (set(snapshot.fabric.nodes), {link.key for link in snapshot.fabric.links}),
        "routes": snapshot.routes and snapshot.routes.deltas,
        "board": (snapshot.board, snapshot.mcp_counters, snapshot.modelled),
        "status": snapshot.port_status,
        "sample": ports and (ports.ends, ports.values.tolist(), ports.known.tolist(), ports.saturated.tolist()),
        "readings": frame and [frame.reading(end, name) for end in frame.layout.ends for name in frame.layout.names],
        "arrays": frame and [each.tolist() for each in (frame.rise, frame.base, frame.stuck)],
        "rises": rises and (rises.now, rises.entries.tobytes(), rises.first_read.tobytes(), rises.last_read.tobytes()),
        "mcp": list(history.samples)[-1 if thinned else 0 :],
        "lost": overlay and (overlay.node_marks, overlay.link_marks, overlay.ids),
        "events": [event[1:] for event in state.events.events],
        "assessment": assess(state),
    }


def assert_same_in_any_order(timeline, states, seed, thinned=False):
    by_time = {state.snapshot.time: state for state in states}
    times = timeline.times()
    assert thinned or times == list(by_time)
    for time in random.Random(seed).sample(times, len(times)):
        assert shown(timeline.state_at(time + 0.01), thinned) == shown(by_time[time], thinned)


@pytest.mark.parametrize("seed", range(6))
def test_every_moment_of_a_subnet_reads_back_as_it_was_shown(seed, tmp_path):
    states = record_all(tmp_path / "a", eventful_snapshots(seed, 70))
    with timeline_in(tmp_path / "a") as timeline:
        assert_same_in_any_order(timeline, states, seed)


def test_a_fabric_of_several_stripes_reads_back(tmp_path):
    states = record_all(tmp_path / "a", eventful_snapshots(1, 6, hosts=140, trouble=0.4))
    with timeline_in(tmp_path / "a") as timeline:
        assert_same_in_any_order(timeline, states, 1)
        end = states[-1].history.ports.frame.layout.ends[300]
        assert timeline.series([end], SENT)[0].total == states[0].history.ports.reading(end, SENT).total


def eventful_board(seed, count):
    chance = random.Random(seed)
    with closing(open_source("demo", Options())) as source:
        watcher = Watcher(source)
        for _ in range(count):
            source.advance(chance.choice([0.25, 0.5, 1, 7]))
            yield (state := watcher.sample(Request()))
            luck = chance.random()
            if luck < 0.2 and state.snapshot.fabric:
                node = chance.choice(state.snapshot.fabric.nodes)
                with suppress(MmonError):
                    watcher.plant(chance.choice(["unplug", "noisy", "blocked", "off"]), node.id, None)
            elif luck < 0.35 and source.planted():
                source.clear_fault(0)
            elif luck > 0.97:
                source.reset(True)
            elif luck > 0.94:
                watcher.monitor.forget_lost()
            elif luck > 0.91:
                watcher.monitor.clear_events()


@pytest.mark.parametrize("seed", range(5))
def test_every_moment_of_a_board_reads_back_as_it_was_shown(seed):
    states = []
    with closing(Recorder(ABOUT)) as recorder:
        for number, state in enumerate(eventful_board(seed, 70)):
            # A window that falls behind passes over some states, and may hand one over twice.
            for _ in range({5: 0, 7: 2}.get(number % 11, 1)):
                recorder.add(state)
                states.append(state)
        assert_same_in_any_order(recorder.timeline, states, seed)
        crcs = [state.history.counter("NetReceiveBadCrcs").total for state in states]
        assert sum(count for _, count in recorder.timeline.activity()) >= crcs[-1] - crcs[0]
        assert recorder.timeline.mcp_series("NetReceiveBadCrcs")[-1].total == crcs[-1]


def test_thinning_holds_the_size_keeps_what_is_left_exact_and_loses_no_event_or_rise(tmp_path):
    snapshots, size = list(eventful_snapshots(2, 500, trouble=0.02)), 250_000
    states, monitor = record_all(tmp_path / "whole", snapshots), Monitor()
    with closing(Recorder(ABOUT, str(path := tmp_path / "thin"), size, durable=False)) as recorder:
        for snapshot in snapshots:
            recorder.add(monitor.add(snapshot))
            assert path.stat().st_size <= size * 1.02
    with timeline_in(path) as thin, timeline_in(tmp_path / "whole") as whole:
        assert 20 < len(thin.times()) < 200
        assert (thin.times()[0], thin.times()[-10:]) == (START, whole.times()[-10:])
        assert (thin.events(), thin.activity(), thin.gaps()) == (whole.events(), whole.activity(), [])
        assert (thin.findings(), thin.gains()) == (whole.findings(), whole.gains())
        assert_same_in_any_order(thin, states, 1, thinned=True)


def test_a_small_size_in_the_end_drops_events_too_and_says_so(tmp_path, mmon):
    record_all(path := tmp_path / "a", eventful_snapshots(2, 300, trouble=0.4), 120_000)
    assert path.stat().st_size <= 120_000 * 1.02
    assert "has dropped events up to" in mmon("events", path).err


@pytest.mark.parametrize(("first", "last"), [(0, 69), (32, 40), (33, 33), (20, 66)])
def test_a_saved_span_reads_as_the_whole_did(first, last, tmp_path):
    states = record_all(tmp_path / "a", eventful_snapshots(3, 70))
    start, end = START + PERIOD * first, START + PERIOD * last
    with timeline_in(tmp_path / "a") as whole:
        whole.save(str(tmp_path / "b"), start + 1, end + 1)
        with timeline_in(tmp_path / "b") as span:
            assert_same_in_any_order(span, states[first : last + 1], 1)
            assert span.events() == whole.events(start, end)
            assert {each.spans for each in span.findings(start)} == {each.spans for each in whole.findings(start, end)}
        with pytest.raises(MmonError, match="over its own recording"):
            whole.save(str(tmp_path / "a"))


def test_a_series_gives_the_live_totals_and_a_rate_only_where_it_is_known(tmp_path):
    states = record_all(tmp_path / "a", eventful_snapshots(4, 70, trouble=0.2))
    with timeline_in(tmp_path / "a") as timeline:
        for end in states[-1].history.ports.frame.layout.ends[::3]:
            for state, point in zip(states, timeline.series([end], SENT), strict=True):
                reading = state.history.ports.reading(end, SENT)
                assert point.total == (None if reading.state in ("unknown", "stale") else reading.total)
                assert point.rate is None or point.rate == reading.rise / PERIOD


def with_errors(planted):
    """Yield 40 quiet samples, in which `planted` maps a sample's number to a row, a counter and its new value."""
    errors = {}
    for number, snapshot in enumerate(eventful_snapshots(1, 40, trouble=0)):
        if number in planted:
            row, name, value = planted[number]
            errors[row, NAMES.index(name)] = value
        for cell, value in errors.items():
            snapshot.port_counters.values[cell] = value
        yield snapshot


def test_cables_rank_by_what_they_gained_in_the_span_across_a_reset(tmp_path):
    symbol, wait = "SymbolErrorCounter", "PortXmitWait"
    planted = {0: (4, symbol, 9000), 5: (0, symbol, 50), 12: (0, symbol, 80), 14: (0, symbol, 3), 15: (2, symbol, 40)}
    planted |= {16: (6, wait, 10**7), 30: (0, symbol, 999)}
    ends = record_all(tmp_path / "a", with_errors(planted))[0].snapshot.port_counters.ends
    with timeline_in(tmp_path / "a") as timeline:
        gains = timeline.gains(START + 100, START + 200)
        assert [gain.ends for gain in gains] == [
            {ends[2]: {symbol: 40}},
            {ends[0]: {symbol: 33}},
            {ends[6]: {wait: 10**7}},
        ]
        assert gains[0].title == "leaf001/2 - node00002 mlx5_0/1"
        assert timeline.activity(START + 100, START + 200) == [(START + 120, 30), (START + 140, 3), (START + 150, 40)]


def test_errors_at_hundreds_of_ports_are_read_back_and_saved_like_a_few(tmp_path):
    source, monitor = BusySubnet(fat_tree(200)), Monitor()
    source.erring = True
    with closing(Recorder(ABOUT, str(tmp_path / "a"))) as recorder:
        samples = [replace(source.sample(Request()), time=START + number * PERIOD) for number in range(4)]
        for sample in samples:
            recorder.add(monitor.add(sample))
        recorder.timeline.save(str(tmp_path / "b"), START + PERIOD)
    column = samples[0].port_counters.names.index("SymbolErrorCounter")
    step = (samples[1].port_counters.values - samples[0].port_counters.values)[:, column].tolist()
    assert len(step) > 256
    for name in "ab":
        with timeline_in(tmp_path / name) as timeline:
            assert timeline.activity() == [(START + number * PERIOD, sum(step)) for number in (1, 2, 3)]
            gained = {end: rises for gain in timeline.gains(START + PERIOD) for end, rises in gain.ends.items()}
            assert [gained[end]["SymbolErrorCounter"] for end in samples[0].port_counters.ends] == [2 * n for n in step]


def test_another_policy_judges_the_samples_again(tmp_path):
    record_all(tmp_path / "a", with_errors({5: (0, "SymbolErrorCounter", 50), 9: (2, "SymbolErrorCounter", 5000)}))
    with timeline_in(tmp_path / "a") as timeline:
        assert sorted(each.spans[0][0] for each in timeline.findings()) == [START + 50, START + 90]
        lenient = Policy(dict.fromkeys(ERROR_COUNTERS, 1000))
        faults = [each for each in timeline.findings(policy=lenient) if each.finding.severity != "note"]
        assert [each.spans[0][0] for each in faults] == [START + 90]


def test_a_clock_that_is_set_back_leaves_the_samples_in_order(tmp_path):
    snapshots = list(eventful_snapshots(1, 6, trouble=0))
    snapshots[3:] = [replace(each, time=each.time - 25) for each in snapshots[3:]]
    states = record_all(tmp_path / "a", snapshots)
    with timeline_in(tmp_path / "a") as timeline:
        assert [shown(timeline.state_at(time)) for time in timeline.times()] == list(map(shown, states))


def test_it_can_be_read_while_it_is_written_and_thinned():
    monitor = Monitor()
    states = {each.time: monitor.add(each) for each in eventful_snapshots(5, 150, trouble=0.03)}
    with closing(Recorder(ABOUT, size=120_000)) as recorder:
        recorder.add(states[START])
        writer = threading.Thread(target=lambda: [recorder.add(state) for state in states.values()])
        writer.start()
        while writer.is_alive():
            state = recorder.timeline.state_at(random.choice(recorder.timeline.times()))
            assert shown(state) == shown(states[state.snapshot.time])
        assert recorder.timeline.times()[-1] == max(states)


def test_a_sample_that_could_not_be_written_loses_no_event_and_no_finding(tmp_path):
    snapshots, monitor = with_errors({5: (0, "SymbolErrorCounter", 50)}), Monitor()
    states = [monitor.add(snapshot) for snapshot in snapshots][:8]
    with closing(Recorder(ABOUT, str(tmp_path / "a"))) as recorder:
        for state in states[:5]:
            recorder.add(state)
        # SQLite then answers as it does on a full disk.
        sql = recorder._writer._database._sql
        sql.execute("PRAGMA max_page_count = 1")
        with pytest.raises(MmonError, match="disk is full"):
            recorder.add(replace(states[5], raw=(replace(states[5].raw[-1], no_map=os.urandom(50_000).hex()),)))
        sql.execute("PRAGMA max_page_count = 100000")
        assert [[finding.code for finding in recorder.add(state)] for state in states[6:]] == [["link-errors"], []]
        assert [(event.kind, event.time) for event in recorder.timeline.events()] == [("link-errors", START + 50)]
        assert_same_in_any_order(recorder.timeline, states[:5] + states[6:], 1)


def test_a_fault_does_not_end_while_the_data_is_stale(tmp_path):
    snapshots = list(with_errors({2: (0, "SymbolErrorCounter", 50)}))[:7]
    snapshots[4] = replace(snapshots[3], time=START + 40, stale=frozenset({"fabric", "ports"}))
    record_all(tmp_path / "a", snapshots)
    with timeline_in(tmp_path / "a") as timeline:
        assert [each.spans for each in timeline.findings() if each.finding.code == "link-errors"] == [
            ((START + 20, None),)
        ]
