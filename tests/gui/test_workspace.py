"""A simulated board in the window."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QFileDialog,
    QLineEdit,
    QMenu,
    QScrollBar,
)

from mmon.gui.launch import Launch
from mmon.gui.panel_table import PANEL_NAMES
from mmon.model.overlay import Selection
from mmon.storage.settings import Settings
from tests.gui.windows import codes, counter_rows, id_of


def from_menu(windows, workspace, place, text):
    workspace.map.menu_requested.emit(place, QPoint(10, 10))
    menu = windows.shown(QMenu)
    next(action for action in menu.actions() if text in action.text().replace("&", "")).trigger()
    menu.close()
    windows.settle(workspace)


def own_uplink(workspace):
    fabric = workspace.state.map.overlay.fabric
    leaf = fabric.peers[fabric.own][0].node
    ends = ((link, {link.a.node, link.b.node}) for link in fabric.links)
    return next(
        link.key for link, nodes in ends if leaf in nodes and all(fabric.by_id[n].kind == "switch" for n in nodes)
    )


def test_a_pulled_uplink_stays_drawn_as_dead_and_nothing_moves_though_the_switches_are_renumbered(windows):
    live = windows.open("demo")
    before, uplink = live.state.map.overlay.fabric, own_uplink(live)
    places = {node.id: live.map.point_of(node.id) for node in before.nodes}
    from_menu(windows, live, Selection(links=(uplink,)), "Unplug")
    windows.sample(live, after=10)
    drawn = live.state.map.overlay
    assert any(new != old for new, old in drawn.ids.items())
    assert (drawn.link_marks, drawn.node_marks, codes(live)) == ({uplink: "dead"}, {}, ["link-missing"])
    assert {node.id: live.map.point_of(node.id) for node in drawn.fabric.nodes} == places
    from_menu(windows, live, Selection(), "Fix:")
    windows.sample(live, after=10)
    assert (live.state.map.overlay.link_marks, codes(live)) == ({}, [])
    assert [event.kind for event in live.state.monitored.events.events] == ["link-missing", "link-added"]


def test_a_second_fault_lands_on_the_cable_that_was_clicked_after_renumbering(windows):
    live = windows.open("demo")
    first = own_uplink(live)
    from_menu(windows, live, Selection(links=(first,)), "Unplug")
    windows.sample(live, after=10)
    fabric = live.state.map.overlay.fabric
    far_leaf = fabric.peers[id_of(live, "yew")][0].node
    second = next(link.key for link in fabric.links if {link.a.node, link.b.node} == {far_leaf, first[1].node})
    from_menu(windows, live, Selection(links=(second,)), "Unplug")
    windows.sample(live, after=10)
    assert set(live.state.map.overlay.link_marks) == {first, second}


def test_without_continuous_the_map_holds_until_map_now(windows):
    live = windows.open("demo", faults=("unplug=oak@5",))
    windows.do(live, "continuous")
    windows.sample(live, after=15)
    assert live.state.map.overlay.node_marks == {}
    assert "map held" in live.window.status.summary.text()
    windows.do(live, "remap")
    assert live.state.map.overlay.node_marks == {id_of(live, "oak"): "dead"}
    windows.do(live, "forget")
    assert "oak" not in [node.name for node in live.state.map.overlay.fabric.nodes]


def test_unplugging_our_own_cable_is_judged_and_the_map_is_marked_stale(windows):
    live = windows.open("demo", faults=("unplug=alder@5",))
    windows.sample(live, after=15)
    windows.sample(live, after=5)
    assert {"map-invalid", "mapper-silent"} <= set(codes(live))
    assert counter_rows(live)["Map is Valid"][0] == "0"
    assert live.map_controller.message.startswith("Stale")


def test_a_program_without_the_variables_shows_question_marks_and_keeps_its_debug_panel(windows, data):
    live = windows.open(data / "lanai/vars.coff", Launch(panels=("counters",), period=60))
    assert {value for value, _ in counter_rows(live).values()} == {"?"}
    assert not live.window.commands["save-map"].isEnabled()
    windows.do(live, "debug")
    live.panels.docks.panels["debug"].restore({"rows": [["answer", "unsigned"]]})
    assert live.panels.docks.panels["debug"].table.rows()[0].text(1) == "42"


def test_dials_say_when_the_period_is_too_long_and_draw_no_spike_at_a_reset(windows):
    live = windows.open("demo", Launch(panels=("dials",), period=60))
    panel = live.panels.docks.panels["dials"]
    windows.sample(live, after=60)
    assert "too long to tell" in panel.caveat.text()
    assert panel.dials[0].figures[1].startswith("total ≥")
    windows.sample(live, after=1)
    total = panel.dials[0].gauge.total
    windows.do(live, "reset")
    windows.answer("Reset")
    windows.until(lambda: panel.dials[0].figures[0] == "reset")
    windows.sample(live, after=1)
    assert panel.dials[0].gauge.total >= total
    assert [rate is None for _, rate in panel.dials[0].gauge.past[-3:]] == [False, True, False]


def test_reset_can_be_declined(windows):
    live = windows.open("demo")
    windows.do(live, "reset")
    windows.answer("Cancel")
    windows.sample(live, after=1)
    assert live.state.history.latest.resets == 0


def test_the_route_follows_a_remap(windows):
    live = windows.open("demo", Launch(route="yew", period=60))
    crossed = live.state.traced.links[1]
    from_menu(windows, live, Selection(links=(crossed,)), "Unplug")
    windows.sample(live, after=10)
    assert (live.state.traced.complete, live.state.traced.origin) == (True, "mcp")
    assert crossed not in live.state.traced.links


def test_every_disabled_command_says_why_and_every_control_has_a_name(windows, data):
    for word in ("demo", data / "infiniband/odd/multi-rail.ibnd"):
        window = windows.open(word, Launch(panels=PANEL_NAMES, period=60)).window
        disabled = [
            action for menu in window.commands.menus.values() for action in menu.actions() if not action.isEnabled()
        ]
        assert disabled
        assert [action.text() for action in disabled if not action.toolTip().endswith(".</p>")] == []
        kinds = (QAbstractButton, QAbstractItemView, QAbstractSlider, QLineEdit)
        controls = [control for kind in kinds for control in window.findChildren(kind) if control.isVisible()]
        ours = [
            c
            for c in controls
            if c.focusPolicy().value and not isinstance(c, QScrollBar) and not c.objectName().startswith("qt_")
        ]
        assert [c for c in ours if not (c.accessibleName() or (isinstance(c, QAbstractButton) and c.text()))] == []


def test_panels_and_the_debug_list_are_remembered(windows):
    live = windows.open("demo")
    windows.do(live, "debug")
    live.panels.docks.panels["debug"].restore({"rows": [["Freses", ""]]})
    live.panels.docks.docks["findings"].close()
    live.window.close()
    again = windows.open("demo").panels.docks
    windows.until(lambda: again.in_front("debug"))
    assert (again.in_front("counters"), again.docks["findings"].isHidden()) == (False, True)
    assert again.panels["debug"].state()["rows"] == [["Freses", ""]]


def test_the_route_to_a_host_that_has_gone_is_drawn_as_far_as_it_goes(windows):
    watched = windows.open("demo", Launch(route="oak", period=60), faults=("unplug=oak@5",))
    whole = watched.state.traced
    windows.sample(watched, after=15)
    late = windows.open("demo", Launch(route="oak", period=60, lead_in=20), faults=("unplug=oak@5",))
    assert (watched.state.traced.links, watched.state.traced.origin) == (whole.links[:-1], "mcp")
    assert (len(late.state.traced.links), late.state.traced.origin) == (3, "computed")
    assert "oak is no longer on the network" in late.panels.docks.panels["route"].there.warning.text()


def test_a_panel_that_a_toggle_opened_goes_with_the_toggle(windows):
    live = windows.open("demo")
    docks = live.panels.docks
    windows.do(live, "routes")
    windows.until(lambda: not docks.in_front("counters"))
    windows.do(live, "routes")
    windows.until(lambda: docks.in_front("counters"))
    for command in ("route", "routes", "routes"):
        windows.do(live, command)
    assert not docks.docks["route"].isHidden()


def test_in_a_narrow_window_a_panel_floats_and_leaves_the_map_its_room(windows):
    live = windows.open("demo", Launch(panels=(), period=60))
    live.window.resize(600, 500)
    windows.do(live, "debug")
    assert (live.panels.docks.docks["debug"].isFloating(), live.map.width()) == (True, 600)


def test_a_cable_chosen_in_the_table_shows_who_uses_it(windows):
    live = windows.open("demo", Launch(panels=("cables",), period=60))
    windows.do(live, "routes")
    live.panels.docks.panels["cables"].view.selectRow(0)
    windows.settle(live)
    assert live.panels.docks.panels["route"].crossing.heading.text() == "alder - s0/0"


def test_going_to_the_findings_leaves_the_map_alone_until_one_is_picked(windows, qtbot):
    live = windows.open("demo", Launch(panels=(), period=60, lead_in=10), faults=("off=oak@2",))
    windows.do(live, "findings")
    rows = live.panels.docks.panels["findings"].list
    windows.until(rows.hasFocus)
    assert live.map.selection == Selection()
    qtbot.keyClick(rows, Qt.Key.Key_Down)
    assert live.map.selection == Selection((id_of(live, "oak"),))


def test_panels_with_no_room_beside_each_other_become_tabs(windows):
    live = windows.open("demo", Launch(panels=("counters", "dials", "findings", "cables", "events"), period=60))
    docks = live.panels.docks
    windows.until(lambda: not docks.in_front("cables"))
    assert (docks.in_front("findings"), docks.docks["findings"].width() >= 340) == (True, True)


def test_the_counters_of_a_whole_large_fabric_are_added_up(windows, tmp_path):
    lines = (f'Errors for {n:#x} "n{n}"\n   GUID {n:#x} port 1: [LinkDownedCounter == 1]\n' for n in range(1, 1202))
    (path := tmp_path / "errors").write_text("".join(lines))
    assert counter_rows(windows.open(path))["LinkDownedCounter"][0] == "1,201"


def test_the_keyboard_floats_a_panel_and_finds_its_way_back_to_the_map(windows):
    live = windows.open("demo")
    windows.do(live, "debug")
    dock = live.panels.docks.docks["debug"]
    windows.until(dock.widget().hasFocus)
    windows.do(live, "float")
    windows.until(dock.isActiveWindow)
    assert (dock.isFloating(), dock.size()) == (True, dock.wanted_size)
    windows.do(live, "to-map")
    windows.until(live.map.hasFocus)


def test_settings_of_version_1_bring_back_the_window(windows, data):
    windows.group.settings = Settings(data / "settings" / "version-1.json", writable=False)
    live = windows.open("demo")
    docks, policy = live.panels.docks, live.options.policy
    windows.until(lambda: docks.in_front("debug"))
    state = docks.panels["debug"].state()
    assert (docks.docks["findings"].isHidden(), state["rows"], state["l2"]) == (True, [["Freses", "unsigned"]], True)
    assert (policy.thresholds, policy.ignored) == ({"SymbolErrorCounter": 10}, ("leaf03/7",))


def test_turning_mapping_on_takes_one_sample(windows):
    live = windows.open("demo")
    windows.do(live, "mapping")
    asked = []
    live.session.take = lambda _, remap, key: asked.append(remap)
    live.window.commands["mapping"].trigger()
    assert asked == [True]


def test_check_marks_follow_the_options_and_not_the_clicks(windows):
    live = windows.open("demo")
    commands = live.window.commands
    live.store.change(mapping=False, link_colours="errors")
    assert [commands[name].isChecked() for name in ("mapping", "colour-plain", "colour-errors")] == [False, False, True]
    windows.do(live, "mapping")
    windows.do(live, "colour-plain")
    windows.do(live, "compare")
    windows.shown(QFileDialog).reject()
    assert (live.options.link_colours, commands["compare"].isChecked()) == ("plain", False)
