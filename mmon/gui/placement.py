"""Sizes and places a window as X resources ask."""

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QWidget

from mmon.xresources.settings import Settings
from mmon.xresources.table import RESOURCES
from mmon.xresources.values import Geometry, Offset

# The names that widgets carry here, where the original's resources have another.
_ALIASES = {"Net": "XmScrolledWindow", "top": "debugDialog.pane.top"}


def size_of(settings: Settings, widget: str, default: QSize) -> QSize:
    keys = (f"{_ALIASES.get(widget, widget)}.{side}" for side in ("width", "height"))
    width, height = (settings.get(key, int) if key in RESOURCES else None for key in keys)
    return QSize(width or default.width(), height or default.height())


def place(window: QWidget, settings: Settings) -> bool:
    geometry = settings.get("geometry", Geometry) or Geometry()
    wished = size_of(settings, "mainWindow", _round_the_map(window, settings))
    width, height = geometry.width or wished.width(), geometry.height or wished.height()
    if not (width or height or geometry.position):
        return False
    window.resize(width or window.width(), height or window.height())
    if geometry.position:
        screen = window.screen().virtualGeometry()
        across, down = geometry.position
        window.move(_start(across, screen.width() - window.width()), _start(down, screen.height() - window.height()))
    return True


def _start(offset: Offset, room: int) -> int:
    return room - offset.pixels if offset.from_far_edge else offset.pixels


def _round_the_map(window: QWidget, settings: Settings) -> QSize:
    """The window's size that would give the map its own; 0 on a side where it has none."""
    wished = size_of(settings, "Net", QSize(0, 0))
    view = window.findChild(QWidget, "Net")
    if wished.isNull() or view is None:
        return wished
    # Painting a hidden window makes Qt lay it out.
    window.grab()
    while not view.isVisibleTo(window) and (parent := view.parentWidget()):
        view = parent
    spare = window.size() - view.size()
    return QSize(
        wished.width() and wished.width() + spare.width(),
        wished.height() and wished.height() + spare.height(),
    )
