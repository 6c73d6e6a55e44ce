"""The window's size and the panels' layout are in the settings before any window closes."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from mmon.gui.launch import Launch
from mmon.gui.widgets import read_state
from mmon.storage.settings import Settings

RESTED_MS = 600


def open_panels(workspace):
    return {name for name, dock in workspace.panels.docks.docks.items() if not dock.isHidden()}


def saved_layout():
    return Settings().get("docks/board", "")


def test_the_layout_is_saved_as_it_changes_without_temporary_panels(windows):
    live = windows.open("demo")
    usual, shown = open_panels(live), []
    windows.do(live, "routes")
    route = live.panels.docks.docks["route"]
    route.toggleViewAction().toggled.connect(shown.append)
    windows.do(live, "registers")
    before = windows.until(saved_layout)
    live.window.resizeDocks([live.panels.docks.docks["registers"]], [555], Qt.Orientation.Horizontal)
    windows.until(lambda: saved_layout() != before)
    assert ("route" in open_panels(live), shown) == (True, [])
    windows.group.settings = Settings()
    other = windows.open("demo")
    assert (open_panels(other), other.panels.docks.docks["registers"].width()) == (usual | {"registers"}, 555)


def test_a_window_that_was_left_alone_saves_nothing(windows):
    idle, forced = windows.open("demo"), windows.open("demo", Launch(panels=("debug",), period=60))
    windows.do(forced, "registers")
    windows.qtbot.wait(RESTED_MS)
    assert (saved_layout(), Settings().get("geometry", "")) == ("", "")
    windows.do(windows.open("demo"), "registers")
    before = windows.until(saved_layout)
    assert (idle.window.close(), forced.window.close(), saved_layout()) == (True, True, before)


def test_a_windows_size_is_saved_as_it_changes(windows, data):
    log = windows.group.open_logs([str(data / "logs/mercury/2.0.1-port-in-use.log")])
    for window, key in (windows.group.new_window(), "geometry"), (log, "log geometry"):
        window.show()
        window.resize(720, 610)
        windows.until(lambda key=key: Settings().get(key, ""))
        other = QWidget()
        assert (other.restoreGeometry(read_state(Settings(), key)), other.size().toTuple()) == (True, (720, 610))


@pytest.mark.parametrize(("file", "panel"), [("ibnetdiscover.txt", "findings"), ("", "cables")])
def test_an_empty_details_panel_does_not_come_back_in_front(windows, data, file, panel):
    first = windows.open(scan := data / "infiniband/simulated/after" / file)
    first.panels.docks.show("details")
    windows.until(lambda: not first.panels.docks.in_front(panel))
    first.window.close()
    docks = windows.open(scan).panels.docks
    assert (docks.in_front(panel), docks.in_front("details")) == (True, False)
