import pytest
from PySide6.QtCore import QPoint

from mmon.drawing.flags import Flags
from mmon.drawing.geometry import geometry_of
from mmon.gui.map.view import MapView
from mmon.model.overlay import Overlay, Selection
from tests.generated_networks import fat_tree

LARGE = geometry_of(Overlay.plain(fat_tree(3000)))
FLAGS = Flags.of(LARGE, {LARGE.links[40].key: "error"})
CHANGES = {
    "zoom": lambda view: view.zoom_by(3),
    "pan": lambda view: view.pan_by(120, 40),
    "flags": lambda view: view.set_flags(FLAGS),
    "another map": lambda view: view.show_geometry(geometry_of(Overlay.plain(fat_tree(2800)))),
}


@pytest.fixture
def show(qtbot):
    def show():
        view = MapView()
        qtbot.addWidget(view)
        view.resize(1000, 700)
        view.show_geometry(LARGE)
        with qtbot.waitExposed(view):
            view.show()
        view.repaint()
        return view

    return show


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_the_old_picture_stands_in_until_the_slices_make_what_one_go_would(qtbot, show, change):
    sliced, at_once = show(), show()
    change(at_once)
    at_once.sharpen()
    wanted = at_once.grab().toImage()
    change(sliced)
    assert sliced.grab().toImage() != wanted
    assert not sliced.is_sharp
    qtbot.waitUntil(lambda: sliced.is_sharp)
    assert sliced.grab().toImage() == wanted


def test_a_new_error_is_drawn_though_the_user_never_stops_panning(qtbot, show):
    view = show()
    view.set_flags(FLAGS)

    def pan_and_look():
        view.pan_by(1, 0)
        view.repaint()
        return view._base.kept.context.highlights.flags is FLAGS

    qtbot.waitUntil(pan_and_look)


def test_a_click_before_the_redraw_picks_from_the_new_view(show):
    moved, settled = show(), show()
    for view in (moved, settled):
        view.zoom_by(12)
    settled.sharpen()
    points = [QPoint(x, y) for x in range(300, 700, 40) for y in range(200, 500, 30)]
    picked = [moved.place_at(point) for point in points]
    assert picked == [settled.place_at(point) for point in points]
    assert set(picked) - {Selection()}
