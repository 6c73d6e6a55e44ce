"""A live subnet in the window, on ibsim with opensm."""

from mmon.gui.ignored_cables import IgnoreDialog
from mmon.gui.launch import Launch
from mmon.model.overlay import Selection
from tests.gui.windows import codes, counter_rows, id_of


def watch(windows, ibsim, period=60):
    return windows.open("ib", Launch(panels=("counters", "dials", "cables"), period=period), via=ibsim.via)


def names(workspace, link):
    return {(workspace.state.map.overlay.fabric.by_id[node].name, port) for node, port in link}


def test_a_pulled_cable_shows_within_two_periods(windows, ibsim):
    live = watch(windows, ibsim, period=0.5)
    marks = {}
    ibsim.unlink("leaf01", 7)
    before = live.state.monitored
    live.store.changed.connect(lambda state, _: marks.setdefault(state.monitored, state.map.overlay.link_marks))
    windows.until(lambda: len(marks.keys() - {before}) >= 2)
    marks.pop(before, None)
    assert [names(live, link) for link in list(marks.values())[1]] == [{("leaf01", 7), ("spine01", 1)}]


def test_planted_errors_bring_their_cable_to_the_top_and_the_counters_follow_the_selection(windows, ibsim):
    live = watch(windows, ibsim)
    ibsim.set_counter("leaf03", 7, "SymbolErrorCounter", 900)
    windows.sample(live)
    view = live.panels.docks.panels["cables"].view
    view.setCurrentIndex(view.model().index(0, 0))
    assert ("leaf03", 7) in names(live, live.map.selection.links[0])
    assert (codes(live)[0], counter_rows(live)["SymbolErrorCounter"][0]) == ("link-errors", "900")
    windows.do(live, "colour-errors")
    live.store.set_options(live.options.with_ignored_toggled("leaf03/7"))
    windows.shown(IgnoreDialog).accept()
    windows.settle(live)
    assert "link-errors" not in codes(live)


def test_dials_follow_the_selected_host(windows, ibsim):
    live = watch(windows, ibsim)
    ibsim.set_counter("node007", 1, "PortXmitData", 250_000_000, extended=True)
    windows.sample(live)
    live.map.set_selection(place := Selection((id_of(live, "node007"),)))
    live.map.selected.emit(place)
    panel = live.panels.docks.panels["dials"]
    assert (panel.heading.text(), panel.dials[0].figures[1]) == ("node007 mlx5_0", "total 1 GB")
    assert panel.dials[0].gauge.capacity == 100e9


def test_a_mute_switch_gives_scan_incomplete_keeps_the_map_and_recovers(windows, ibsim):
    live = watch(windows, ibsim)
    ibsim.mute("leaf04")
    windows.sample(live)
    assert "scan-incomplete" in codes(live)
    assert (len(live.state.map.overlay.fabric.hosts), live.state.map.overlay.node_marks) == (24, {})
    assert live.map_controller.message.startswith("Stale")
    ibsim.mute("leaf04", False)
    windows.sample(live)
    assert ("scan-incomplete" in codes(live), live.map_controller.message) == (False, "")
    assert [event.kind for event in live.state.monitored.events.events] == ["stale", "recovered"]


def test_routes_are_read_on_demand(windows, ibsim):
    live = watch(windows, ibsim)
    assert live.state.history.latest.routes is None
    live.store.set_options(live.options.with_route(None, id_of(live, "node019")))
    windows.until(lambda: live.state.traced and live.state.traced.origin == "live")
    assert (live.state.traced.complete, len(live.state.traced.hops)) == (True, 3)
