from dataclasses import replace

import pytest
from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QGuiApplication

from mmon.gui.panels.finding_text import headline, summary
from mmon.gui.panels.findings import FindingsPanel
from mmon.model.fabric import End
from mmon.model.finding import Cable, CableEnd, Evidence, Finding
from mmon.model.overlay import Selection

CONTROL = Qt.KeyboardModifier.ControlModifier


def about(number, severity="warning", **more):
    name = f"node{number:03}"
    return Finding("link-errors", severity, f"Errors at {name}.", "Reseat it.", place=Selection((name,)), **more)


MANY = [about(number) for number in range(1, 3000)]


@pytest.fixture
def panel(qtbot):
    panel = FindingsPanel()
    qtbot.addWidget(panel)
    panel.resize(450, 620)
    panel.show()
    panel.show_findings(MANY, "")
    qtbot.waitUntil(lambda: panel.list.viewport().height() > 300)
    return panel


def click(qtbot, panel, row, keys=Qt.KeyboardModifier.NoModifier):
    spot = panel.list.visualRect(panel.list.model().index(row, 0)).center()
    qtbot.mouseClick(panel.list.viewport(), Qt.MouseButton.LeftButton, keys, spot)


def on_top(panel):
    return panel.list.findings[panel.list.rowAt(0)]


def test_every_finding_is_listed_and_the_worst_is_shown_in_full_unasked(panel):
    assert (panel.list.count(), panel.count.text(), panel.selected()) == (2999, "2,999 warnings", ())
    assert "What to do: Reseat it." in panel.page.toPlainText()


def test_the_filter_takes_host_lists_and_finds_hosts_that_the_text_folds(qtbot, panel):
    switch = Finding("switch-missing", "error", "With it node[001-032].", nodes=("node018 mlx5_0",))
    panel.show_findings([switch, *MANY], "")
    qtbot.keyClicks(panel.filter, "node[017-019]")
    assert (panel.list.findings, panel.count.text()) == ([switch, *MANY[16:19]], "4 of 3,000")
    qtbot.keyClicks(panel.filter, " switch")
    assert panel.list.findings == [switch]
    qtbot.keyClicks(panel.filter, "zz")
    assert (panel.list.isVisible(), panel.page.isVisible(), panel.filter.isVisible()) == (False, False, True)


def test_several_are_selected_and_copied(qtbot, panel):
    click(qtbot, panel, 0)
    with qtbot.waitSignal(panel.selection_changed) as changed:
        click(qtbot, panel, 2, CONTROL)
    assert (changed.args[0], panel.selected_place().nodes) == ((MANY[0], MANY[2]), ("node001", "node003"))
    qtbot.keyClick(panel.list, Qt.Key.Key_C, CONTROL)
    copied = QGuiApplication.clipboard().text().split("\n\n")
    assert [text.splitlines()[1:] for text in copied] == [
        [f"Errors at {name}.", "What to do: Reseat it."] for name in ("node001", "node003")
    ]


def test_new_findings_move_neither_the_view_nor_the_selection(qtbot, panel):
    panel.list.verticalScrollBar().setValue(500)
    click(qtbot, panel, 502)
    click(qtbot, panel, 504, CONTROL)
    later = [replace(finding, text=f"More {finding.text}") for finding in MANY]
    with qtbot.assertNotEmitted(panel.selection_changed):
        panel.show_findings([about(7000, "error"), about(7001, "error"), *later[1:]], "")
    assert (on_top(panel), panel.selected()) == (later[500], (later[502], later[504]))
    assert "More Errors at node505" in panel.page.toPlainText()


def test_at_the_top_a_new_worst_finding_is_seen_unless_one_is_being_read(qtbot, panel):
    first, second = about(7000, "error"), about(7001, "error")
    panel.show_findings([first, *MANY], "")
    assert on_top(panel) == first
    click(qtbot, panel, 3)
    panel.show_findings([second, first, *MANY], "")
    assert on_top(panel) == first


def test_findings_with_one_key_are_told_apart(qtbot, panel):
    twins = [Finding("scan-incomplete", "warning", text) for text in ("One.", "Two.")]
    panel.show_findings(twins, "")
    click(qtbot, panel, 1)
    panel.show_findings([about(1, "error"), *twins], "")
    assert panel.selected() == (twins[1],)


def test_cables_echoes_and_all_the_evidence_can_be_reached(qtbot, panel):
    lines = tuple(Evidence("job.out", number, f"<b>line {number}</b>") for number in range(1, 31))
    cables = tuple(Cable(CableEnd("s", "s", port), CableEnd("h", "h", port)) for port in (1, 2))
    panel.show_findings([about(1, evidence=lines, echoes=(about(9),), cables=cables)], "")
    assert ("<b>line 10</b>" in panel.page.toPlainText(), "line 30" in panel.page.toPlainText()) == (True, False)

    def follow(link, signal):
        assert f'href="{link}"' in panel.page.toHtml()
        with qtbot.waitSignal(signal) as emitted:
            panel.page.anchorClicked.emit(QUrl(link))
        return emitted.args

    follow("more:0", panel.page.textChanged)
    assert follow("line:29", panel.lines_chosen)[0].evidence[0].line == 30
    assert follow("echo:0", panel.place_chosen) == [Selection(("node009",))]
    assert follow("cable:1", panel.place_chosen) == [Selection(links=((End("h", 2), End("s", 2)),))]


def test_a_row_has_a_headline_and_does_not_name_its_place_twice():
    assert headline(Finding("scan-incomplete", "warning", "…", nodes=("leaf01",))) == "Scan incomplete: leaf01"
    finding = Finding("link-errors", "error", "Errors on the cable a/1 - b/2: 9 at a/1.", headline="Errors: a/1 - b/2")
    assert summary(finding) == "9 at a/1."


def test_a_count_with_no_room_is_shortened_and_keeps_clear_of_the_filter(panel, qtbot):
    panel.show_findings([about(1, "error"), about(2), about(3), about(4, "note")], "")
    for size, text in ((450, 620), "1 error, 2 warnings, 1 note"), ((450, 200), "4 findings"):
        panel.resize(*size)
        qtbot.waitUntil(lambda text=text: panel.count.shown_text() == text)
        assert panel.filter.x() - panel.count.geometry().right() >= 8
