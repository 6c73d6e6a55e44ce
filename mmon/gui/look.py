"""The theme, icons and sizes in force, for every widget to ask."""

from PySide6.QtCore import QSize
from PySide6.QtGui import QFont, QFontDatabase, QIcon

from mmon.drawing.theme import LIGHT, Theme
from mmon.resources import resource


def theme() -> Theme:
    """Ask at each paint. When it changes, every widget gets a PaletteChange event."""
    return LIGHT


def icon(name: str) -> QIcon:
    return QIcon(str(resource("icons", f"{name}.svg")))


def fixed_font() -> QFont:
    return QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)


def preferred_size(widget: str, default: QSize) -> QSize:
    """The size that X resources give the widget of this name in the original mmon, or `default`."""
    return default
