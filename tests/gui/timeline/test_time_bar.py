"""The time bar, on the demo night, on a live source and on a file that is being written."""

import os
import tempfile
import threading
from contextlib import closing
from datetime import UTC, datetime

import pytest
from PySide6.QtCore import QPoint, Qt

from mmon.gui.launch import Launch
from mmon.gui.timeline.marks import Scale, error_heights
from mmon.model.overlay import Selection
from mmon.monitor.recording.recorder import Recorder
from mmon.monitor.recording.timeline import Timeline, timeline_of
from mmon.monitor.watcher import Watcher
from mmon.sources.registry import open_source
from mmon.sources.source import Request
from tests.gui.windows import codes, counter_rows, id_of

LEFT, SHIFT = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ShiftModifier
BAD_CABLE = "leaf03/35 - spine01/11"


def at(hour, minute):
    """A time of the night, as scripts/make-night lays it out."""
    return datetime(2026, 3, 2 if hour > 12 else 3, hour, minute, tzinfo=UTC).timestamp()


def point(workspace, time, y=18):
    return QPoint(round(workspace.timeline.bar.track.scale.x_of(time)), y)


def type_into(windows, workspace, field, text):
    field.setText(text)
    windows.qtbot.keyClick(field, Qt.Key.Key_Return)
    windows.settle(workspace)


def go(windows, workspace, text):
    type_into(windows, workspace, workspace.timeline.bar.time, text)


def drag(windows, workspace, start, end, modifier=Qt.KeyboardModifier.NoModifier):
    track = workspace.timeline.bar.track
    windows.qtbot.mousePress(track, LEFT, modifier, point(workspace, start))
    windows.qtbot.mouseMove(track, point(workspace, end))
    windows.qtbot.mouseRelease(track, LEFT, modifier, point(workspace, end))
    windows.settle(workspace)


def panel(windows, workspace, name):
    workspace.panels.docks.show(name)
    windows.settle(workspace)
    return workspace.panels.docks.panels[name]


def select_bad_cable(workspace):
    fabric = workspace.state.map.overlay.fabric
    link = next(link for link in fabric.links if fabric.link_title(link) == BAD_CABLE)
    workspace.store.change(selection=Selection(links=(link.key,)))


@pytest.fixture
def night(windows):
    return windows.open("night")


def test_dragging_shows_that_moment_and_moves_no_node(windows, night):
    nodes = [node.id for node in night.state.map.overlay.fabric.nodes]
    places = [night.map.point_of(node) for node in nodes]
    drag(windows, night, at(23, 0), at(4, 40))
    assert "switch-missing" in codes(night)
    assert "leaf04" in [node.title for node in night.state.map.lost()[0]]
    assert [night.map.point_of(node) for node in nodes] == places
    drag(windows, night, at(4, 40), at(22, 30))
    assert (codes(night), night.state.map.lost()) == ([], ([], []))
    assert [night.map.point_of(node) for node in nodes] == places


def test_a_typed_time_is_shown_and_one_outside_is_refused(windows, night):
    go(windows, night, "03:10Z")
    assert (night.state.snapshot.time, codes(night)[0]) == (at(3, 10), "link-errors")
    go(windows, night, "12:00Z")
    assert "outside the recording" in night.window.status.currentMessage()
    assert night.state.snapshot.time == at(3, 10)


def test_steps_go_by_sample_and_by_event(windows, night):
    go(windows, night, "00:30Z")
    seen = []
    for command in ("next-sample", "next-event", "next-event", "previous-sample", "previous-event", "now"):
        windows.do(night, command)
        seen.append(night.state.snapshot.time)
    assert seen == [at(0, 31), at(1, 5), at(1, 12), at(1, 11), at(1, 5), at(6, 0)]


def test_play_stops_at_the_end(windows, night):
    go(windows, night, "05:57Z")
    night.window.commands["play"].trigger()
    assert night.options.playing
    windows.until(lambda: not night.options.playing and night.state.snapshot.time == at(6, 0))


def test_a_click_on_an_event_goes_to_its_time_and_place(windows, night):
    windows.qtbot.mouseClick(night.timeline.bar.track, LEFT, pos=point(night, at(4, 30), 5) - QPoint(3, 0))
    windows.settle(night)
    assert night.state.snapshot.time == at(4, 30)
    assert id_of(night, "leaf04") in night.options.selection.nodes
    events = panel(windows, night, "events").list
    events.chosen.emit(next(entry.key for entry in events.entries if entry.kind == "host-missing"))
    windows.settle(night)
    assert night.state.snapshot.time == at(1, 5)


def test_seeks_are_read_off_the_gui_thread_and_a_newer_replaces_a_waiting_one(windows, night, monkeypatch):
    read, state_at = [], Timeline.state_at

    def spied(timeline, time):
        read.append((time, threading.current_thread() is threading.main_thread()))
        return state_at(timeline, time)

    monkeypatch.setattr(Timeline, "state_at", spied)
    for minute in range(30):
        night.timeline.seek(at(3, minute))
    windows.settle(night)
    assert read == [(at(3, 0), False), (at(3, 29), False)]


def test_a_dragged_span_ranks_the_cables(windows, night):
    drag(windows, night, at(23, 0), at(4, 0), SHIFT)
    assert night.panels.docks.in_front("span")
    texts = [entry.text for entry in night.panels.docks.panels["span"].list.entries]
    assert (texts[0].startswith(BAD_CABLE), "gpu007" in texts[1]) == (True, True)
    assert not any("leaf04/1 " in text for text in texts)
    windows.do(night, "clear-span")
    assert not night.panels.docks.in_front("span")


def test_the_plot_has_the_selected_cables_errors_against_clock_time(windows, night):
    select_bad_cable(night)
    plot = panel(windows, night, "plot")
    times, rates = plot.curves[0].getData()
    assert (len(times), times[rates > 0][0], times[rates > 0][-1]) == (481, at(2, 50), at(3, 39))
    plot.mode.setCurrentText("Total")
    plot.mode.activated.emit(1)
    panel(windows, night, "counters")
    assert f"{plot.curves[0].getData()[1][-1]:,.0f}" == counter_rows(night)["SymbolErrorCounter"][0]


def test_the_dials_plot_the_hour_before_a_recorded_moment(windows, night):
    go(windows, night, "03:10Z")
    times, rates = panel(windows, night, "dials").plot.curves[0].getData()
    assert (times[0], times[-1]) == (-3600, 0)
    assert 1e9 < rates[-1] < 200e9


def test_the_host_list_narrows_findings_cables_and_events_in_plain_sight(windows, night):
    go(windows, night, "23:30Z")
    events, cables = panel(windows, night, "events"), panel(windows, night, "cables")
    assert "link-flap" in codes(night)
    windows.do(night, "hosts")
    bar = night.hosts.bar
    type_into(windows, night, bar.field, "gpu[009-")
    assert ("not a host list" in bar.remark.text(), night.options.policy.hosts) == (True, "")
    type_into(windows, night, bar.field, "gpu[009-016],nobody")
    assert "link-flap" not in codes(night)
    assert (bar.isVisible(), "Not on this network: nobody" in bar.remark.text()) == (True, True)
    assert "for 8 hosts" in night.window.status.health.text()
    assert cables.count.text() == "32 cables", "their own 16, and the 16 uplinks of their two leaves"
    assert not any("gpu007" in entry.text for entry in panel(windows, night, "events").list.entries)
    bar.show_all.click()
    windows.settle(night)
    assert ("link-flap" in codes(night), bar.isVisible(), len(events.list.entries)) == (True, False, 17)


def test_the_error_bars_are_those_of_the_host_list(windows, night):
    def rises_during_the_fault(hosts):
        type_into(windows, night, night.hosts.bar.field, hosts)
        return sum(rise for time, rise in night.timeline.bar.track.activity if at(2, 0) < time <= at(3, 0))

    windows.do(night, "hosts")
    one_host, everyone, unfiltered = map(rises_during_the_fault, ("gpu001", "gpu[001-999]", ""))
    assert (one_host, everyone) == (0, unfiltered)
    assert unfiltered > 100


def test_the_window_opens_at_a_moment_or_on_a_span(windows):
    assert windows.open("night", at="01:07Z").state.snapshot.time == at(1, 7)
    spanned = windows.open("night", Launch(span=(at(2, 0), at(3, 0))))
    assert spanned.state.snapshot.time == at(3, 0)
    assert spanned.panels.docks.panels["span"].list.entries[0].text.startswith(BAD_CABLE)


def test_a_span_is_saved_as_a_recording_and_a_moment_as_a_dump(windows, night, tmp_path):
    for time, command in (("04:20Z", "start-span"), ("04:40Z", "end-span")):
        go(windows, night, time)
        windows.do(night, command)
    for command, name in (("save-recording", "part.mmonrec"), ("save-dump", "moment.mmondump")):
        windows.do(night, command)
        windows.choose_file(tmp_path / name)
        windows.until((tmp_path / name).exists)
        windows.settle(night)
    with closing(open_source(tmp_path / "part.mmonrec")) as source:
        assert timeline_of(source).times() == [at(4, minute) for minute in range(20, 41)]
    dump = windows.open(tmp_path / "moment.mmondump")
    assert (dump.state.snapshot.time, codes(dump), dump.timeline.bar) == (at(4, 40), codes(night), None)


def test_a_live_window_goes_back_and_returns_while_sampling_goes_on(windows, tmp_path, monkeypatch):
    (folder := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    live = windows.open("demo", faults=("unplug=elm@100",))
    windows.sample(live, after=10)
    windows.sample(live, after=200)
    assert "host-missing" in codes(live)
    windows.do(live, "previous-sample")
    then, samples = live.state.snapshot.time, len(live.state.recording.times)
    windows.sample(live, after=10)
    assert (live.state.past, live.state.snapshot.time, live.state.map.lost()) == (True, then, ([], []))
    assert len(live.state.recording.times) > samples
    assert "not now" in live.window.status.summary.text()
    assert not live.window.commands["reset"].isEnabled()
    live.saving.save_dump(str(tmp_path / "then.mmondump"), False)
    live.timeline.bar.now.click()
    windows.settle(live)
    assert (live.state.past, "host-missing" in codes(live)) == (False, True)
    assert live.state.snapshot.time >= then + 210
    assert os.listdir(folder)
    live.window.close()
    assert not os.listdir(folder)
    assert windows.open(tmp_path / "then.mmondump").state.snapshot.time == then


def test_a_live_window_that_cannot_record_says_so_and_goes_on(windows, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
    live = windows.open("demo")
    windows.sample(live, after=10)
    assert "cannot make a temporary file" in live.timeline.bar.track.describe(10)
    assert (live.state.failure, live.state.recording) == (None, None)


def test_a_file_that_is_being_written_is_followed_with_its_gaps(windows, tmp_path):
    path = str(tmp_path / "growing.mmonrec")
    with closing(open_source("demo")) as source, closing(Recorder(source.description, path, durable=False)) as recorder:
        watcher = Watcher(source)

        def add():
            source.advance(60)
            recorder.add(state := watcher.sample(Request()))
            return state.snapshot.time

        add()
        second = add()
        opened = windows.open(path)
        recorder.mark_gap()
        third = add()
        windows.until(lambda: opened.state.snapshot.time == third)
        assert "Nothing was recorded" in opened.timeline.bar.track.describe(point(opened, second + 30).x())
        windows.do(opened, "previous-sample")
        fourth = add()
        windows.until(lambda: opened.state.recording.end == fourth)
        windows.settle(opened)
        assert opened.state.snapshot.time == second


def test_a_rise_is_drawn_over_the_period_before_it():
    heights = error_heights([(20, 99), (90, 9)], range(0, 101, 10), Scale(0, 100, 0, 100))
    assert heights == [(x, 1) for x in range(11, 21)] + [(x, pytest.approx(0.5)) for x in range(81, 91)]


def test_the_route_is_that_of_the_moment(windows):
    night = windows.open("night", Launch(route="gpu020 mlx5_1"))
    complete = []
    for time in ("04:00Z", "04:40Z", "05:00Z"):
        go(windows, night, time)
        complete.append(bool(night.state.traced and night.state.traced.complete))
    assert complete == [True, False, True]


def test_a_held_map_is_held_again_after_a_look_back(windows):
    live = windows.open("demo", faults=("unplug=elm@100",))
    windows.sample(live, after=10)
    windows.do(live, "continuous")
    held = live.state.map.snapshot
    for seconds in (200, 10):
        windows.sample(live, after=seconds)
    windows.do(live, "previous-sample")
    assert [node.title for node in live.state.map.lost()[0]] == ["elm"]
    windows.do(live, "now")
    assert (live.state.map.snapshot, live.state.map.lost()) == (held, ([], []))
