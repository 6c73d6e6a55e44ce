"""Saved fabrics and their ignored cables, in the window, on ibsim."""

import json
from dataclasses import replace
from datetime import date, timedelta

import pytest
from PySide6.QtCore import Qt

from mmon.gui.fabrics.dialog import FabricDialog
from mmon.gui.fabrics.listing import FabricList
from mmon.gui.ignored_cables import IgnoreDialog
from mmon.gui.thresholds import PolicyDialog
from mmon.storage.ignore_lists import IgnoreList
from mmon.storage.saved_fabrics import SavedFabric, save_fabric, saved_fabrics
from mmon.storage.settings import Settings
from tests import sshd as server
from tests.gui.windows import codes

sshd = server.sshd


@pytest.fixture
def start(windows):
    window = windows.group.new_window()
    window.show()
    return window


def press(windows, dialog, button):
    """Press a button of the dialog, and return what it says when the work is done."""
    button.click()
    windows.until(lambda: not dialog.worker.busy)
    return dialog.message.text()


def row(start, name, button):
    start.connector.changed.emit()
    return start.findChild(FabricList).buttons[name, button]


def ignored_count(workspace):
    texts = [button.text() for button in workspace.window.status.children() if hasattr(button, "autoRaise")]
    return next(text for text in texts if text.endswith("ignored"))


def test_a_fabric_is_tested_saved_and_watched_with_all_its_options(windows, start, ibsim, mmon, tmp_path):
    mmon("map", "ib", "--via", ibsim.via, "-o", good := tmp_path / "good.mmonmap")
    guid = next(node["guid"] for node in json.loads(good.read_text())["nodes"] if node["name"] == "leaf04")
    (names := tmp_path / "names").write_text(f'{guid} "rack4"\n')
    ibsim.unlink("leaf01", 7)
    start.commands["ib"].trigger()
    dialog = windows.shown(FabricDialog)
    for field, text in {"name": "Hall B", "via": ibsim.via, "baseline": "/absent", "node_name_map": names}.items():
        getattr(dialog, field).setText(str(text))
    dialog.period.setValue(90)
    assert "/absent" in press(windows, dialog, dialog.test)
    dialog.baseline.setText(str(good))
    assert "24 hosts" in press(windows, dialog, dialog.test)
    assert (start.workspace, saved_fabrics(Settings())) == (None, [])
    dialog.watch.click()
    live = windows.until(lambda: start.workspace)
    windows.settle(live)
    assert (start.windowTitle(), live.options.period, "link-missing" in codes(live)) == ("Hall B[*] – mmon", 90, True)
    assert "rack4" in {node.name for node in live.state.snapshot.fabric.nodes}
    assert [fabric.baseline for fabric in saved_fabrics(Settings())] == [str(good)]


def test_a_test_that_hangs_can_be_stopped(windows, start):
    start.connector.edit(SavedFabric(via="sh -c 'exec sleep 60'"))
    dialog = windows.shown(FabricDialog)
    dialog.test.click()
    assert (dialog.worker.busy, dialog.watch.isEnabled()) == (True, False)
    assert (press(windows, dialog, dialog.test), dialog.watch.isEnabled()) == ("Stopped.", True)


def test_a_refused_login_leads_back_to_the_dialog_and_is_tried_once(windows, start, ibsim, sshd):
    save_fabric(start.settings, SavedFabric("far", f"{sshd.via} {ibsim.via}", period=60))
    sshd.authorize(False)
    before = sshd.logged("Connection from")
    row(start, "far", "Open").click()
    dialog = windows.shown(FabricDialog)
    assert ("Permission denied" in dialog.message.text(), sshd.logged("Connection from") - before) == (True, 1)
    sshd.authorize()
    dialog.watch.click()
    windows.settle(live := windows.until(lambda: start.workspace))
    sshd.authorize(False)
    live.session.sample()
    dialog = windows.shown(FabricDialog)
    sshd.authorize()
    dialog.watch.click()
    windows.until(lambda: live.state.failure is None)
    assert windows.group.windows == [start]


def test_a_key_is_not_saved_and_is_asked_for_again(windows, start):
    start.connector.edit(SavedFabric("keyed", "env M_KEY=0x1234abcd false"))
    dialog = windows.shown(FabricDialog)
    assert "1234abcd" not in press(windows, dialog, dialog.watch) + start.settings.path.read_text()
    dialog.reject()
    row(start, "keyed", "Open").click()
    assert "never saves a subnet's key" in windows.shown(FabricDialog).message.text()


def test_the_start_page_edits_and_removes_and_refuses_a_name_twice(windows, start):
    for name in "a", "b":
        save_fabric(Settings(), SavedFabric(name, "false"))
    row(start, "a", "Edit").click()
    dialog = windows.shown(FabricDialog)
    dialog.name.setText("B")
    assert "Another fabric" in press(windows, dialog, dialog.save)
    dialog.name.setText("c")
    dialog.save.click()
    row(start, "b", "Remove").click()
    windows.answer("Remove")
    assert {name for name, _ in start.findChild(FabricList).buttons} == {"c"}


def test_an_ignored_cable_is_saved_at_once_for_its_own_fabric_until_its_last_day(windows, qtbot, data):
    scan = data / "infiniband/simulated/after"
    first, second, other = windows.open(scan), windows.open(scan), windows.open("demo")
    before = len(first.state.findings)
    first.store.set_options(first.options.with_ignored_toggled("leaf03/7"))
    dialog = windows.shown(IgnoreDialog)
    qtbot.keyClick(dialog.reason, Qt.Key.Key_Return)
    assert (dialog.isVisible(), Settings().get("ignore_lists", [])) == (True, [])
    qtbot.keyClicks(dialog.reason, "Ticket 7")
    dialog.ends.click()
    qtbot.keyClick(dialog.reason, Qt.Key.Key_Return)
    windows.until(lambda: len(second.state.findings) < before)
    assert (ignored_count(second), other.options.policy.ignored) == ("1 ignored", ())
    elsewhere = IgnoreList(Settings())
    elsewhere.marks = frozenset(hex(node.guid) for node in first.state.snapshot.fabric.nodes)
    (entry,) = elsewhere.read()
    assert (entry.reason, entry.until) == ("Ticket 7", date.today() + timedelta(7))
    elsewhere.change([replace(entry, until=date.today() - timedelta(1))])
    windows.until(lambda: len(first.state.findings) == before)


def test_cancel_ignores_nothing(windows):
    live = windows.open("demo")
    live.store.set_options(live.options.with_ignored_toggled("oak"))
    windows.shown(IgnoreDialog).reject()
    assert (live.options.policy.ignored, Settings().get("ignore_lists", [])) == ((), [])


def test_the_first_release_s_settings_are_in_force_and_edits_are_merged(windows, data):
    path = windows.group.settings.path
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes((data / "settings/version-1.json").read_bytes())
    scan = windows.open(data / "infiniband/simulated/after")
    assert (scan.options.policy.ignored, ignored_count(scan)) == (("leaf03/7",), "1 ignored")
    windows.do(scan, "policy")
    dialog = windows.shown(PolicyDialog)
    assert "Freses" not in dialog.fields
    Settings().update("thresholds", {}, lambda old: old | {"Freses": 5})
    dialog.fields["PortRcvErrors"].setText("3")
    dialog.ignored.table.selectAll()
    dialog.ignored.remove.click()
    dialog.accept()
    expected = {"SymbolErrorCounter": 10, "Freses": 5, "PortRcvErrors": 3}
    assert scan.options.policy.thresholds == Settings().get("thresholds", {}) == expected
    assert scan.options.policy.ignored == ()
