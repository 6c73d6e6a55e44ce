"""The Changes panel."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication

from mmon.gui.panels.changes import ChangesPanel
from mmon.model.overlay import Change

CHANGES = [Change("host-missing", (f"h{number}",), f"h{number} is missing from s0/{number}") for number in range(500)]


@pytest.fixture
def panel(qtbot):
    qtbot.addWidget(panel := ChangesPanel())
    panel.resize(340, 400)
    panel.show()
    panel.chosen.connect((chosen := []).append)
    panel.heard = chosen
    return panel


def click(qtbot, view, row):
    qtbot.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=view.visualRect(view.model().index(row)).center())


def test_not_comparing_and_no_changes_are_told_apart(panel):
    assert panel.placeholder.label.text().startswith("Turn on Compare")
    panel.show_changes((), "good.map", "now")
    assert (panel.placeholder.label.text(), panel.list.isVisible()) == ("No changes from good.map to now.", False)


def test_a_click_or_a_key_chooses_a_change(qtbot, panel):
    panel.show_changes(CHANGES, "good.map", "now")
    click(qtbot, panel.list, 2)
    qtbot.keyClick(panel.list, Qt.Key.Key_Down)
    qtbot.keyClick(panel.list, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    assert panel.heard == CHANGES[2:4]
    assert QGuiApplication.clipboard().text() == "Host missing: h3 is missing from s0/3"


def test_the_selection_and_the_scrolling_survive_the_next_sample_without_choosing_again(qtbot, panel):
    panel.show_changes(CHANGES[10:], "good.map", "now")
    click(qtbot, panel.list, 1)
    panel.list.verticalScrollBar().setValue(200)
    panel.show_changes(CHANGES, "good.map", "now")
    assert (panel.list.currentIndex().row(), panel.list.rowAt(0), panel.heard) == (11, 210, [CHANGES[11]])


def test_the_filter_keeps_the_changes_with_every_word(qtbot, panel):
    panel.show_changes(CHANGES, "good.map", "now")
    qtbot.keyClicks(panel.filter, "MISSING s0/499")
    click(qtbot, panel.list, 0)
    assert (panel.count.text(), panel.heard) == ("1 of 500", [CHANGES[499]])
    qtbot.keyClicks(panel.filter, "9")
    assert panel.placeholder.label.text() == "No change fits the filter."


def test_a_long_line_wraps_and_the_last_row_can_be_reached_whole(qtbot, panel):
    panel.show_changes([*CHANGES, Change("renamed", (), "x" * 300)], "good.map", "now")
    click(qtbot, panel.list, 0)
    qtbot.keyClick(panel.list, Qt.Key.Key_End, Qt.KeyboardModifier.ControlModifier)
    view = panel.list
    qtbot.waitUntil(lambda: view.viewport().rect().contains(view.visualRect(view.model().index(500))))
    assert view.rowHeight(500) > 2 * view.rowHeight(499)
