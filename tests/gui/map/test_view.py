from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QObject, QPoint, QPointF, Qt
from PySide6.QtGui import QContextMenuEvent, QHelpEvent, QImage, QTextDocument, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit, QToolTip

from mmon.drawing.flags import Flags
from mmon.drawing.geometry import geometry_of
from mmon.drawing.heat import Heat
from mmon.files.errors import MmonError
from mmon.gui.map.view import MapView
from mmon.gui.theme import current
from mmon.model.fabric import Arrangement, Fabric
from mmon.model.overlay import Overlay, Selection
from tests.drawing.layout.fabrics import two_levels
from tests.generated_networks import fat_tree

LEFT, SHIFT = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ShiftModifier
SMALL = replace(two_levels([6] * 4, 2), own="h0.0")
LARGE = fat_tree(3000)
BLANK = QPoint(4, 4)


@pytest.fixture
def show(qtbot):
    def show(fabric):
        view = MapView()
        qtbot.addWidget(view)
        view.resize(1000, 700)
        view.show_geometry(geometry_of(Overlay.plain(fabric)))
        with qtbot.waitActive(view):
            view.show()
        view.setFocus()
        return view

    return show


def pixels(image):
    image = image.convertToFormat(QImage.Format.Format_RGB32)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., 2::-1].astype(int)


def drag(qtbot, view, start, step, release=True):
    qtbot.mousePress(view, LEFT, pos=start)
    for part in (0.5, 1):
        qtbot.mouseMove(view, start + step * part)
        view.repaint()
    if release:
        qtbot.mouseRelease(view, LEFT, pos=start + step)


def wheel(view, point, notches):
    buttons, keys, phase = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase
    event = QWheelEvent(QPointF(point), QPointF(point), QPoint(), QPoint(0, 120 * notches), buttons, keys, phase, False)
    QApplication.sendEvent(view, event)


def near(a, b):
    return (a - b).manhattanLength() <= 2


def leaf_and_host(fabric):
    host = fabric.hosts[len(fabric.hosts) // 2].id
    return next(iter(fabric.peers[host].values())).node, host


at_both_levels = pytest.mark.parametrize("fabric", [SMALL, LARGE], ids=["icons", "cells"])


@at_both_levels
def test_a_click_selects_a_node_and_a_click_on_nothing_clears(qtbot, show, fabric):
    view, host = show(fabric), leaf_and_host(fabric)[1]
    with qtbot.waitSignal(view.node_clicked) as clicked, qtbot.waitSignal(view.selected) as selected:
        qtbot.mouseClick(view, LEFT, SHIFT, view.point_of(host))
    assert (clicked.args, selected.args) == ([host, True], [Selection((host,))])
    qtbot.mouseClick(view, LEFT, pos=BLANK)
    assert view.selection == Selection()


def test_a_click_on_a_cable_selects_it(qtbot, show):
    view = show(SMALL)
    middle = (view.point_of("leaf0") + view.point_of("spine0")) / 2
    picked = {view.place_at(middle + QPoint(x, 0)) for x in range(-30, 30)} - {Selection()}
    assert [{end.node for end in place.links[0]} for place in picked] == [{"leaf0", "spine0"}]


@at_both_levels
def test_a_dragged_leaf_takes_its_hosts_and_undo_puts_them_back(qtbot, show, fabric):
    view, (leaf, host) = show(fabric), leaf_and_host(fabric)
    before = {node: view.point_of(node) for node in (leaf, host, fabric.hosts[0].id)}
    picture, step = view.grab().toImage(), QPoint(40, -24)
    with qtbot.waitSignal(view.arranged), qtbot.assertNotEmitted(view.node_clicked):
        drag(qtbot, view, before[leaf], step)
    assert [near(view.point_of(node), point + step) for node, point in before.items()] == [True, True, False]
    assert view.point_of(fabric.hosts[0].id) == before[fabric.hosts[0].id]
    assert list(view.arrangement.positions) == [leaf]
    view.undo_stack.undo()
    assert view.arrangement == Arrangement()
    assert view.grab().toImage() == picture


@at_both_levels
def test_a_drag_leaves_no_trail_on_the_screen(qtbot, show, fabric):
    view, (leaf, _) = show(fabric), leaf_and_host(fabric)
    view.set_selection(Selection(nodes=(leaf,)))
    start = view.point_of(leaf)
    qtbot.mousePress(view, LEFT, pos=start)
    for step in (QPoint(20, 0), QPoint(30, 10), QPoint(-150, 90), QPoint(200, -120), QPoint(5, 5)):
        qtbot.mouseMove(view, start + step)
        QApplication.processEvents()
    on_screen = pixels(view.screen().grabWindow(view.winId()).toImage())
    assert np.array_equal(on_screen, pixels(view.grab().toImage()))
    qtbot.mouseRelease(view, LEFT, pos=start)


def test_a_closed_banner_stays_closed_until_it_has_something_else_to_say(qtbot, show):
    view = show(SMALL)
    view.show_message("Stale: no answer for 5 s")
    assert view.banner.isVisible()
    qtbot.mouseClick(view.banner.close_button, LEFT)
    view.show_message("Stale: no answer for 10 s")
    assert not view.banner.isVisible()
    view.show_message("The scan is incomplete")
    assert view.banner.isVisible()
    view.show_message("")
    assert not view.banner.isVisible()


@at_both_levels
def test_a_triple_click_leaves_the_editor_open_with_all_of_the_name_selected(qtbot, show, fabric):
    view, host = show(fabric), leaf_and_host(fabric)[1]
    for _ in range(3):
        QTest.mouseClick(view.windowHandle(), LEFT, pos=view.point_of(host), delay=1)
    editor = QApplication.focusWidget()
    assert (editor.isVisible(), editor.selectedText()) == (True, fabric.by_id[host].title)
    qtbot.keyClicks(editor, "login")
    QTest.mouseClick(view.windowHandle(), LEFT, pos=BLANK, delay=1)
    assert (view.arrangement.labels, editor.isVisible()) == ({host: "login"}, False)


def test_escape_abandons_a_drag(qtbot, show):
    view = show(SMALL)
    start = view.point_of("h1.1")
    drag(qtbot, view, start, QPoint(60, 60), release=False)
    qtbot.keyClick(view, Qt.Key.Key_Escape)
    qtbot.mouseRelease(view, LEFT, pos=start + QPoint(60, 60))
    assert (view.point_of("h1.1"), view.undo_stack.count()) == (start, 0)


def test_a_drag_goes_on_when_a_new_map_arrives(qtbot, show):
    view = show(SMALL)
    start, step = view.point_of("leaf1"), QPoint(30, -50)
    drag(qtbot, view, start, step, release=False)
    view.show_geometry(geometry_of(Overlay.plain(two_levels([7] * 4, 2)), view.map_geometry))
    qtbot.mouseRelease(view, LEFT, pos=start + step)
    assert near(view.point_of("leaf1"), start + step)


@at_both_levels
def test_one_double_click_relabels(qtbot, show, fabric):
    view, host = show(fabric), leaf_and_host(fabric)[1]
    for text, key in [("login", Qt.Key.Key_Return), ("dropped", Qt.Key.Key_Escape)]:
        qtbot.mouseDClick(view, LEFT, pos=view.point_of(host))
        editor = QApplication.focusWidget()
        assert isinstance(editor, QLineEdit)
        qtbot.keyClicks(editor, text)
        qtbot.keyClick(editor, key)
        assert (view.arrangement.labels, editor.isVisible(), view.hasFocus()) == ({host: "login"}, False, True)
    view.undo_stack.undo()
    assert view.arrangement.labels == {}


def test_the_map_stays_fitted_until_the_user_zooms_or_pans(qtbot, show):
    view = show(SMALL)
    drag(qtbot, view, view.point_of("leaf0"), QPoint(-20, 20))
    view.resize(500, 400)
    assert all(view.rect().contains(view.point_of(node.id)) for node in SMALL.nodes)
    point, scale = view.point_of("h2.2"), view.camera.scale
    wheel(view, point, 3)
    assert near(view.point_of("h2.2"), point)
    assert view.camera.scale > 1.5 * scale
    zoomed = view.camera.scale
    view.resize(900, 600)
    assert view.camera.scale == zoomed
    view.fit()
    before = view.point_of("leaf0")
    drag(qtbot, view, BLANK, QPoint(50, 30))
    assert near(view.point_of("leaf0"), before + QPoint(50, 30))


def test_a_quick_zoom_ends_in_a_sharp_picture(qtbot, show, tmp_path):
    view = show(LARGE)
    for _ in range(6):
        wheel(view, QPoint(300, 300), 1)
        view.repaint()
    view.export_picture(tmp_path / "sharp.png")
    sharp = pixels(QImage(str(tmp_path / "sharp.png")))
    qtbot.waitUntil(lambda: np.abs(pixels(view.grab().toImage()) - sharp).max() <= 2)


def test_find_selects_a_host_list_and_enter_visits_each(qtbot, show):
    view = show(LARGE)
    wanted = tuple(host.id for host in LARGE.hosts[999:1002])
    first, last = (LARGE.by_id[node].host.removeprefix("node") for node in wanted[::2])
    view.open_find()
    field = QApplication.focusWidget()
    qtbot.keyClicks(field, f"node[{first}-{last}]")
    assert (view.selection.nodes, view.find_bar.count.text()) == (wanted, "3 found")
    for _ in range(2):
        qtbot.keyClick(field, Qt.Key.Key_Return)
    assert (view.selection.nodes, view.find_bar.count.text()) == (wanted[1:2], "2 of 3")
    assert view.camera.scale > 0.7
    assert view.rect().contains(view.point_of(wanted[1]))
    qtbot.keyClick(field, Qt.Key.Key_Escape)
    assert (view.find_bar.isVisible(), view.hasFocus()) == (False, True)


def test_enter_visits_the_matches_in_the_order_of_their_names(qtbot, show):
    fabric = two_levels([12], 1)
    view, visited = show(replace(fabric, nodes=fabric.nodes[::-1])), []
    view.open_find()
    qtbot.keyClicks(view.find_bar.field, "h0.")
    for _ in range(12):
        qtbot.keyClick(view.find_bar.field, Qt.Key.Key_Return)
        visited += view.selection.nodes
    assert visited == [f"h0.{number}" for number in range(12)]


def test_the_keyboard_reaches_nodes_and_cables_and_moves_nodes(qtbot, show):
    view = show(SMALL)
    visited = []
    for key in (Qt.Key.Key_Down, Qt.Key.Key_Right, Qt.Key.Key_Down):
        qtbot.keyClick(view, key)
        visited += view.selection.nodes
    assert visited == ["h0.0", "h0.1", "h0.3"]
    with qtbot.waitSignal(view.node_clicked):
        qtbot.keyClick(view, Qt.Key.Key_Return)
    qtbot.keyClick(view, Qt.Key.Key_Left, SHIFT)
    assert list(view.arrangement.positions) == ["h0.3"]
    qtbot.keyClick(view, Qt.Key.Key_C)
    assert {end.node for end in view.selection.links[0]} == {"leaf0", "h0.3"}


def test_a_right_click_asks_for_the_menu_of_what_is_under_it(qtbot, show):
    view = show(SMALL)
    point = view.point_of("spine1")
    with qtbot.waitSignal(view.menu_requested) as asked:
        QApplication.sendEvent(view, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, view.mapToGlobal(point)))
    assert asked.args == [Selection(("spine1",)), view.mapToGlobal(point)]


def test_hovering_tells_the_ports_and_shows_names_as_plain_text(show):
    view = show(SMALL)
    view.set_arrangement(Arrangement({"leaf2": "<img src=x>"}))
    view.set_details(lambda place: f"more on {place.nodes[0]}")
    point = view.point_of("h2.4")
    QApplication.sendEvent(view, QHelpEvent(QEvent.Type.ToolTip, point, view.mapToGlobal(point)))
    shown = QTextDocument()
    shown.setHtml(QToolTip.text())
    QToolTip.hideText()
    assert shown.toPlainText().splitlines() == ["h2.4", "Host", "Cabled to <img src=x> port 4", "more on h2.4"]


def test_setters_given_what_they_have_paint_nothing(show):
    view, link = show(SMALL), SMALL.links[0].key
    heat = Heat.of(view.map_geometry, {link: 0.5}, "Load")

    class Paints(QObject):
        count = 0

        def eventFilter(self, watched, event):
            self.count += event.type() == QEvent.Type.Paint
            return False

    def set_all():
        view.show_geometry(view.map_geometry)
        view.show_message("stale")
        view.set_arrangement(Arrangement({"leaf0": "first"}))
        view.set_route(Selection(("h0.0", "h0.1"), (link,)))
        view.set_selection(Selection(("leaf1",)))
        view.set_flags(Flags.of(view.map_geometry, {link: "error"}))
        view.set_heat(heat)
        paints = Paints()
        view.installEventFilter(paints)
        for _ in range(3):
            QApplication.processEvents()
        return paints.count

    assert set_all() > 0
    assert set_all() == 0


def test_one_dead_cable_is_plain_to_see_in_a_large_map(qtbot, show):
    view = show(LARGE)
    red = list(bytes.fromhex(current.theme().dead_link[1:]))

    def red_pixels():
        return int((np.abs(pixels(view.grab().toImage())[:-40] - red).max(axis=2) < 30).sum())

    assert red_pixels() == 0
    view.show_geometry(
        geometry_of(replace(view.map_geometry.overlay, link_marks={LARGE.links[1500].key: "dead"}), view.map_geometry)
    )
    qtbot.waitUntil(lambda: red_pixels() > 80)


def test_with_no_map_nothing_fails_but_an_export(qtbot, show, tmp_path):
    view = show(Fabric((), ()))
    view.show_message("No map yet.")
    view.zoom_in()
    view.zoom_to(Selection(("h0",)))
    view.relabel("h0")
    drag(qtbot, view, BLANK, QPoint(40, 40))
    qtbot.keyClick(view, Qt.Key.Key_Down)
    with pytest.raises(MmonError, match="no map"):
        view.export_picture(tmp_path / "map.png")


@at_both_levels
def test_a_map_spread_over_a_wide_window_still_follows_the_pointer(qtbot, show, fabric):
    view, host = show(fabric), leaf_and_host(fabric)[1]
    view.resize(1300, 400)
    across = [view.point_of(node.id).x() for node in fabric.nodes]
    assert max(across) - min(across) > 1000
    target = view.point_of(host) + QPoint(70, -25)
    drag(qtbot, view, view.point_of(host), QPoint(70, -25))
    assert near(view.point_of(host), target)
    wheel(view, target, 1)
    assert near(view.point_of(host), target)
