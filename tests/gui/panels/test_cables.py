import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication

from mmon.checks.links.cables import rank_cables
from mmon.checks.policy import Policy
from mmon.files.progress import Progress
from mmon.gui.panels.cables import CablesPanel
from mmon.gui.panels.cables_model import DETAILS, ERRORS, FROM, LOAD, RATE, TO
from mmon.model.counters.history import History
from mmon.model.snapshot import Snapshot
from mmon.monitor.baseline import read_baseline
from tests.generated_networks import fat_tree
from tests.infiniband.samples import AFTER, BEFORE, end, history_of

FAULTY = history_of(AFTER / "ibnetdiscover.txt", AFTER / "ibqueryerrors.txt")
FABRIC = FAULTY.latest.fabric
WORST = FABRIC.link_at[end(FABRIC, "leaf03", 7)].key


@pytest.fixture
def panel(qtbot):
    panel = CablesPanel()
    qtbot.addWidget(panel)
    panel.resize(1000, 300)
    panel.show()
    panel.show_cables(rank_cables(FAULTY, Policy()))
    return panel


def column(panel, number):
    model = panel.view.model()
    return [model.index(row, number).data() for row in range(model.rowCount())]


def selected(panel):
    return [index.data() for index in panel.view.selectionModel().selectedIndexes() if index.column() == FROM]


def click_row(qtbot, panel, row):
    spot = panel.view.visualRect(panel.view.model().index(row, FROM)).center()
    qtbot.mouseClick(panel.view.viewport(), Qt.MouseButton.LeftButton, pos=spot)


def click_heading(qtbot, panel, number):
    header = panel.view.horizontalHeader()
    spot = header.rect().center()
    spot.setX(header.sectionViewportPosition(number) + 20)
    qtbot.mouseClick(header.viewport(), Qt.MouseButton.LeftButton, pos=spot)


def test_the_worst_cable_is_first_and_unknown_is_not_zero(panel):
    first = [column(panel, number)[0] for number in (FROM, TO, RATE, LOAD, ERRORS)]
    assert first == ["leaf03/7", "spine01/5", "4xEDR", "?", "65,542+"]
    assert panel.count.text() == "38 cables, 4 with faults"


def test_a_click_chooses_the_cable(qtbot, panel):
    with qtbot.waitSignal(panel.chosen) as chosen:
        click_row(qtbot, panel, 0)
    assert chosen.args[0].links == (WORST,)


def test_headings_sort_as_a_person_would(qtbot, panel):
    click_heading(qtbot, panel, FROM)
    assert column(panel, FROM)[6:9] == ["leaf01/8", "leaf01/9", "leaf01/10"]
    click_heading(qtbot, panel, RATE)
    assert column(panel, RATE)[:3] == ["1xEDR", "4xFDR", "4xEDR"]
    click_heading(qtbot, panel, ERRORS)
    assert column(panel, ERRORS)[:3] == ["65,542+", "42", "0"]
    click_heading(qtbot, panel, ERRORS)
    assert column(panel, ERRORS)[-2:] == ["42", "65,542+"]


@pytest.mark.parametrize(
    ("words", "ends"),
    [("NODE007", ["leaf02/1"]), ("degraded spine", ["leaf04/8"]), ("1xedr", ["leaf04/8"]), ("zz", [])],
)
def test_the_filter_looks_at_names_rates_and_states(qtbot, panel, words, ends):
    qtbot.keyClicks(panel.filter, words)
    assert (column(panel, FROM), panel.placeholder.isVisible()) == (ends, not ends)


def test_the_selection_follows_its_cable_in_silence(qtbot, panel):
    click_row(qtbot, panel, 0)
    with qtbot.assertNotEmitted(panel.chosen):
        panel.show_cables(rank_cables(history_of(BEFORE / "ibnetdiscover.txt"), Policy()))
        assert selected(panel) == ["leaf03/7"]
        panel.filter.setText("leaf01")
        assert selected(panel) == []
        panel.filter.clear()
        panel.sort_by(TO)
        assert selected(panel) == ["leaf03/7"]


def test_ignoring_can_be_undone(qtbot, panel):
    assert not panel.ignore_button.isEnabled()
    panel.select(WORST)
    for policy, text in ((Policy(), "Ignore"), (Policy(ignored=("leaf03/7",)), "Watch")):
        panel.show_cables(rank_cables(FAULTY, policy))
        with qtbot.waitSignal(panel.ignore_toggled) as toggled:
            qtbot.mouseClick(panel.ignore_button, Qt.MouseButton.LeftButton)
        assert (panel.ignore_button.text(), toggled.args) == (text, ["leaf03/7"])


def test_a_row_can_be_copied(panel):
    panel.select(WORST)
    panel.copy.trigger()
    assert "LinkDownedCounter 7 at leaf03/7" in QGuiApplication.clipboard().text()


def test_a_narrow_panel_needs_no_sideways_scrolling(qtbot, panel):
    panel.resize(340, 200)
    qtbot.waitUntil(lambda: panel.view.horizontalHeader().length() <= panel.view.viewport().width() < 340)
    assert column(panel, TO)[1] == "node005"


def test_a_refresh_of_a_large_table_does_not_move_the_view(panel):
    history = History([Snapshot(0, fat_tree(11664))])
    panel.show_cables(rank_cables(history, Policy()))
    panel.select(history.latest.fabric.links[30000].key)
    before = selected(panel)
    panel.view.verticalScrollBar().setValue(500)
    panel.show_cables(rank_cables(history, Policy()))
    assert (panel.view.model().rowCount(), panel.view.verticalScrollBar().value()) == (34992, 500)
    assert selected(panel) == before != []


@pytest.mark.parametrize("words", ["node[007-008]", "node007,node008", "leaf[02]/[1-2]"])
def test_the_filter_takes_host_lists(qtbot, panel, words):
    qtbot.keyClicks(panel.filter, words)
    assert sorted(column(panel, FROM)) == ["leaf02/1", "leaf02/2"]


def test_cables_that_only_the_plan_has_are_rows(panel, data):
    plan = read_baseline(str(data / "plans/point-to-point.xlsx"), Progress()).plan
    panel.show_cables(rank_cables(FAULTY, Policy(plan=plan)))
    panel.filter.setText("missing")
    before = history_of(BEFORE / "ibnetdiscover.txt").latest.fabric
    emptied = {before.end_title(port) for port in before.link_at if port not in FABRIC.link_at}
    assert (len(column(panel, FROM)), set(column(panel, FROM)) <= emptied) == (2, True)
    assert all(text.endswith("is not found") for text in column(panel, DETAILS))


def test_details_get_room_only_once_both_ends_names_fit(panel, qtbot):
    view = panel.view
    for width in range(380, 700, 20):
        panel.resize(width, 300)
        qtbot.wait(1)
        needed = max(map(view.fontMetrics().horizontalAdvance, column(panel, TO)))
        assert view.isColumnHidden(DETAILS) or view.columnWidth(TO) > needed + 8, width
