from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMenu

from mmon.gui.launch import Launch
from mmon.gui.panels.details_model import ERRORS
from mmon.gui.workspace.controllers.status import summary
from mmon.model.overlay import Selection
from tests.gui.windows import id_of
from tests.infiniband.samples import AFTER, BEFORE, end

SHOWN = Launch(panels=("details",), period=60)


def look_at(windows, workspace, selection):
    """Select something, and return the panel's facts and its rows by port."""
    workspace.store.go_to(selection)
    windows.settle(workspace)
    panel = workspace.panels.docks.panels["details"]
    rows = [[panel.ports.text(row, column) for column in range(ERRORS + 1)] for row in panel.ports.rows]
    return panel.details.facts, {row[0]: row[1:] for row in rows}


def node(workspace, name):
    return Selection((id_of(workspace, name),))


def copied(windows, workspace, item):
    workspace.panels.docks.panels["details"].customContextMenuRequested.emit(QPoint())
    menu = windows.shown(QMenu)
    next(action for action in menu.actions() if action.text().startswith(item)).trigger()
    menu.close()
    return QGuiApplication.clipboard().text()


def test_a_switch_shows_its_model_and_every_port_with_its_errors(windows):
    opened = windows.open(AFTER / "ibnetdiscover.txt", SHOWN, with_files=(str(AFTER / "ibqueryerrors.txt"),))
    facts, rows = look_at(windows, opened, node(opened, "leaf03"))
    assert (facts[0], list(rows)) == (("Model", "Switch-IB"), [str(port) for port in range(1, 13)])
    assert (rows["7"], rows["12"][0]) == (["Errors", "4xEDR", "spine01/5", "?", "65,542+"], "No link")
    opened.panels.docks.panels["details"].ports.sort(ERRORS)
    assert next(iter(look_at(windows, opened, node(opened, "leaf03"))[1])) == "7"


def test_a_real_switch_a_host_and_a_cable_with_its_module(windows, shared):
    real = shared / "infiniband/real/ibdiagnet2-ndr"
    opened = windows.open(real, SHOWN, with_files=(str(real / "ibdiagnet2.cables.gz"),))
    assert "9 switches, 264 cables" in summary(opened.state, opened.store.options)
    facts, rows = look_at(windows, opened, Selection(("S-b0cf0e0300d33fc0",)))
    assert {("Model", "MQM9700, Quantum-2"), ("Firmware", "31.2012.1024")} <= set(facts)
    assert rows["21 (1/11/1)"][:3] == ["Down, polling", "", ""]
    facts, rows = look_at(windows, opened, node(opened, "is-north-7-compute-1"))
    assert (facts[0], len(rows), "mlx5_8/1" in rows) == (("Adapters", "8"), 8, True)
    snapshot = opened.state.snapshot
    port, status = next(
        (port, status) for port, status in snapshot.port_status.items() if status.module and status.state == "active"
    )
    link = snapshot.fabric.link_at[port]
    look_at(windows, opened, Selection(links=(link.key,)))
    assert all(snapshot.fabric.end_title(each) in copied(windows, opened, "Copy") for each in link.key)
    assert status.module.serial in opened.panels.docks.panels["details"].facts.toPlainText()


def test_a_myrinet_switch_keeps_the_port_of_a_host_that_went(windows):
    live = windows.open("demo", SHOWN, faults=("unplug=oak@5",))
    ((switch, port),) = live.state.snapshot.fabric.peers[id_of(live, "oak")].values()
    assert look_at(windows, live, Selection((switch,)))[1][str(port)][:3] == ["Up", "", "oak"]
    windows.sample(live, after=15)
    rows = look_at(windows, live, Selection((switch,)))[1]
    assert (len(rows), rows[str(port)][:3]) == (8, ["Missing", "", "oak"])


def test_a_live_switch_follows_its_ports(windows, ibsim):
    live = windows.open("ib", SHOWN, via=ibsim.via)
    assert look_at(windows, live, node(live, "leaf01"))[1]["7"][0] == "OK"
    ibsim.unlink("leaf01", 7)
    windows.sample(live)
    assert look_at(windows, live, node(live, "leaf01"))[1]["7"][:3] == ["Missing", "", "spine01/1"]


def test_a_right_click_copies_a_name_a_guid_or_a_host_list(windows):
    opened = windows.open(BEFORE / "ibnetdiscover.txt", SHOWN)
    look_at(windows, opened, node(opened, "leaf04"))
    items = ("Copy Name", "Copy GUID", "Copy List of Attached Hosts")
    assert [copied(windows, opened, item) for item in items] == ["leaf04", "0x0200000000100400", "node[019-024]"]
    look_at(windows, opened, Selection(tuple(id_of(opened, f"node00{number}") for number in (1, 2, 3, 7))))
    assert copied(windows, opened, "Copy Host List") == "node[001-003,007]"


def test_findings_get_the_side_and_a_click_on_the_map_brings_details_to_the_front(windows):
    opened = windows.open(AFTER / "ibnetdiscover.txt", with_files=(str(AFTER / "ibqueryerrors.txt"),))
    docks, fabric = opened.panels.docks, opened.state.snapshot.fabric
    windows.until(lambda: opened.options.front_panels == {"findings", "cables"})
    assert docks.docks["findings"].height() > 0.7 * opened.window.height()
    opened.map.selected.emit(Selection(links=(fabric.link_at[end(fabric, "leaf03", 7)].key,)))
    assert docks.in_front("cables")
    opened.map.selected.emit(node(opened, "leaf03"))
    windows.until(lambda: docks.in_front("details"))


def test_a_screenshot_of_a_sound_fabric_has_no_empty_details(windows):
    assert windows.open(BEFORE / "ibnetdiscover.txt").options.front_panels == {"details"}
    opened = windows.open(BEFORE / "ibnetdiscover.txt", Launch(screenshot="window.png", period=60))
    assert not any(dock.isVisible() for dock in opened.panels.docks.docks.values())


def test_a_right_click_on_the_map_leaves_findings_in_front(windows):
    opened = windows.open(AFTER / "ibnetdiscover.txt")
    windows.until(lambda: opened.options.front_panels == {"findings"})
    screen = opened.window.windowHandle()
    QTest.mousePress(screen, Qt.MouseButton.RightButton, pos=QPoint(1, opened.window.height() - 2))
    opened.map.selected.emit(node(opened, "leaf03"))
    QTest.mouseRelease(screen, Qt.MouseButton.RightButton, pos=QPoint(1, opened.window.height() - 2))
    assert opened.options.front_panels == {"findings"}
    opened.map.selected.emit(node(opened, "leaf03"))
    windows.until(lambda: opened.options.front_panels == {"details"})


def test_a_managed_peer_has_its_short_name_and_few_facts_leave_the_ports_the_room(windows, tmp_path):
    text = (BEFORE / "ibnetdiscover.txt").read_text().replace('"spine01"', '"MF0;core-a:MQM8700/U1"')
    (path := tmp_path / "scan").write_text(text)
    opened = windows.open(path)
    panel = opened.panels.docks.panel("details")
    opened.panels.docks.show("details")
    _, rows = look_at(windows, opened, node(opened, "leaf03"))
    assert rows["7"][2] == "core-a/5"
    windows.until(lambda: 0 <= panel.facts.height() - panel.facts.document().size().height() < 10)
