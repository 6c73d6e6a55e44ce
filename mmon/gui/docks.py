"""The docks round the map. A panel is built when it is first seen, and fed only while it is."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QByteArray, QObject, QSize, Qt, Signal
from PySide6.QtWidgets import QDockWidget, QTabWidget, QWidget

from mmon.gui import look
from mmon.gui.actions import PANELS

if TYPE_CHECKING:
    from mmon.gui.main_window import MainWindow

_LEFT, _RIGHT = Qt.DockWidgetArea.LeftDockWidgetArea, Qt.DockWidgetArea.RightDockWidgetArea
_BOTTOM = Qt.DockWidgetArea.BottomDockWidgetArea
# The share of its floating height that a panel gets beneath the map.
_BOTTOM_SHARE = 0.58


class _Home(NamedTuple):
    widget_name: str
    """The original mmon's name where it had this panel, since X resources go by it."""
    area: Qt.DockWidgetArea
    size: QSize


_HOMES = {
    "counters": _Home("countDialog", _RIGHT, QSize(380, 600)),
    "dials": _Home("dialDialog", _RIGHT, QSize(380, 560)),
    "registers": _Home("registerDialog", _RIGHT, QSize(380, 600)),
    "debug": _Home("debugDialog", _RIGHT, QSize(420, 600)),
    "changes": _Home("changeDialog", _RIGHT, QSize(380, 500)),
    "route": _Home("routeDialog", _RIGHT, QSize(380, 500)),
    "findings": _Home("findingDialog", _BOTTOM, QSize(640, 300)),
    "cables": _Home("cableDialog", _BOTTOM, QSize(860, 400)),
    "events": _Home("eventDialog", _BOTTOM, QSize(720, 300)),
}


class _Dock(QDockWidget):
    def __init__(self, name: str, title: str) -> None:
        super().__init__(title)
        self.setObjectName(_HOMES[name].widget_name)
        self.wanted_size = look.preferred_size(self.objectName(), _HOMES[name].size)
        self.in_front = False
        self._has_floated = False
        self.topLevelChanged.connect(self._floated)

    def _floated(self, floating: bool) -> None:
        if floating and not self._has_floated and self.isVisible():
            self.resize(self.wanted_size)
        self._has_floated |= floating


class Docks(QObject):
    appeared = Signal(str)
    """A panel has come to the front, and needs the present state."""

    def __init__(self, window: "MainWindow", makers: Mapping[str, Callable[[], QWidget]]) -> None:
        super().__init__(window)
        self._window = window
        self._makers = makers
        self._layout_key = ""
        self.docks: dict[str, _Dock] = {}
        self.panels: dict[str, QWidget] = {}
        window.setDockNestingEnabled(True)
        window.setTabPosition(Qt.DockWidgetArea.AllDockWidgetAreas, QTabWidget.TabPosition.South)
        window.setCorner(Qt.Corner.BottomLeftCorner, _LEFT)
        window.setCorner(Qt.Corner.BottomRightCorner, _RIGHT)
        for item in PANELS:
            dock = self.docks[item.name] = _Dock(item.name, item.text.replace("&", ""))
            window.addDockWidget(_HOMES[item.name].area, dock)
            dock.hide()
            dock.visibilityChanged.connect(partial(self._visibility_changed, item.name))
            dock.toggleViewAction().toggled.connect(window.commands[item.name].setChecked)
            window.commands.handle(item.name, partial(self._toggle, item.name))
        self._placed: set[str] = set()

    def panel(self, name: str) -> QWidget:
        if name not in self.panels:
            self.panels[name] = self._makers[name]()
            self.docks[name].setWidget(self.panels[name])
        return self.panels[name]

    def in_front(self, name: str) -> bool:
        return self.docks[name].in_front

    def _visibility_changed(self, name: str, visible: bool) -> None:
        was, self.docks[name].in_front = self.docks[name].in_front, visible
        if visible and not was:
            self.panel(name)
            self.appeared.emit(name)

    def _toggle(self, name: str) -> None:
        if self.in_front(name):
            self.docks[name].hide()
        else:
            self.show(name)
            self.panels[name].setFocus()
        self._window.commands[name].setChecked(not self.docks[name].isHidden())

    def show(self, name: str) -> None:
        """A panel that the user has not placed becomes a tab beside those in its area."""
        dock, area = self.docks[name], _HOMES[name].area
        self.panel(name)
        if dock.isHidden():
            beside = self._shown_in(area)
            if beside and name not in self._placed:
                self._window.tabifyDockWidget(beside[0], dock)
            dock.show()
            if not beside and not dock.isFloating():
                self._size(dock)
            self._placed.add(name)
        dock.raise_()

    def _shown_in(self, area: Qt.DockWidgetArea) -> list[_Dock]:
        docked = (dock for dock in self.docks.values() if not dock.isHidden() and not dock.isFloating())
        return [dock for dock in docked if self._window.dockWidgetArea(dock) == area]

    def _size(self, dock: _Dock) -> None:
        if self._window.dockWidgetArea(dock) == _BOTTOM:
            self._window.resizeDocks(
                [dock], [round(dock.wanted_size.height() * _BOTTOM_SHARE)], Qt.Orientation.Vertical
            )
        else:
            self._window.resizeDocks([dock], [dock.wanted_size.width()], Qt.Orientation.Horizontal)

    def show_only(self, names: Sequence[str]) -> None:
        """All in view at once: the tall ones take the right and left sides in turn."""
        for dock in self.docks.values():
            dock.hide()
        tall = [name for name in names if _HOMES[name].area == _RIGHT]
        for name in dict.fromkeys(names):
            area = (_RIGHT, _LEFT)[tall.index(name) % 2] if name in tall else _BOTTOM
            self.panel(name)
            self._window.addDockWidget(area, self.docks[name])
            self.docks[name].show()
            self._placed.add(name)
        for name in names:
            self._size(self.docks[name])

    def restore(self, key: str, defaults: Sequence[str]) -> None:
        """The docks as they were last left for sources like this one, or else `defaults`, the first in front."""
        settings, self._layout_key = self._window.settings, key
        state = QByteArray.fromBase64(settings.get(f"docks/{key}", "").encode("ascii", "ignore"))
        if not state.isEmpty() and self._window.restoreState(state):
            self._placed = set(settings.strings(f"placed/{key}"))
            return
        for name in defaults:
            self.show(name)
        for name in reversed(defaults):
            self.docks[name].raise_()

    def remember(self) -> None:
        if self._layout_key:
            settings = self._window.settings
            settings.set(f"docks/{self._layout_key}", bytes(self._window.saveState().toBase64().data()).decode())
            settings.set(f"placed/{self._layout_key}", sorted(self._placed))
