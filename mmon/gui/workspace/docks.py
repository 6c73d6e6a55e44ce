"""The docks round the map. A panel is built when it is first seen."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QObject, QPoint, QSignalBlocker, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QMoveEvent, QResizeEvent
from PySide6.QtWidgets import QApplication, QDockWidget, QTabWidget, QWidget

from mmon.gui.autosave import Autosave
from mmon.gui.frame import WindowFrame
from mmon.gui.panel_table import PANELS, PanelRow
from mmon.gui.theme import current
from mmon.gui.theme.placement import on_screen
from mmon.gui.widgets import read_state, state_text

_LEFT, _RIGHT = Qt.DockWidgetArea.LeftDockWidgetArea, Qt.DockWidgetArea.RightDockWidgetArea
_BOTTOM = Qt.DockWidgetArea.BottomDockWidgetArea
# The share of its floating height that a panel gets beneath the map.
_BOTTOM_SHARE = 0.58
# In a narrower window, such as the original's 600 pixels, docked panels would leave no room for the map.
_ROOM_FOR_PANELS = 900
_LEAST_SIZE = QSize(340, 300)
_FLOAT_OFFSET = QPoint(48, 32)
_AREAS = {"right": _RIGHT, "bottom": _BOTTOM}


class _Dock(QDockWidget):
    geometry_changed = Signal()

    def __init__(self, row: PanelRow) -> None:
        super().__init__(row.text.replace("&", ""))
        self.row = row
        self.home_area = _AREAS[row.home.side]
        self.setObjectName(row.home.widget_name)
        self.wanted_size = current.preferred_size(self.objectName(), QSize(*row.home.size))
        self.in_front = False
        self._has_floated = False
        self.topLevelChanged.connect(self._floated)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.geometry_changed.emit()

    def moveEvent(self, event: QMoveEvent) -> None:
        super().moveEvent(event)
        self.geometry_changed.emit()

    def _floated(self, floating: bool) -> None:
        if not self.isVisible():
            self._has_floated |= floating
            return
        dragged = QApplication.mouseButtons() != Qt.MouseButton.NoButton
        if floating and not self._has_floated:
            self._has_floated = True
            self.resize(on_screen(self.wanted_size, self))
        if floating and not dragged:
            # Left where it was, it would seem not to have floated.
            QTimer.singleShot(0, self, lambda: self._move_on_screen(self.pos() - _FLOAT_OFFSET))
        if not dragged:
            QTimer.singleShot(0, self, self.take_focus)

    def _move_on_screen(self, corner: QPoint) -> None:
        screen = self.screen().availableGeometry()
        x = min(corner.x(), screen.right() - self.width())
        y = min(corner.y(), screen.bottom() - self.height())
        self.move(max(x, screen.left()), max(y, screen.top()))

    def float_at(self, corner: QPoint) -> None:
        self.setFloating(True)
        self.resize(on_screen(self.wanted_size, self).expandedTo(self.minimumSizeHint()))
        self._move_on_screen(corner)

    def take_focus(self) -> None:
        if panel := self.widget():
            self.activateWindow()
            controls = (child for child in panel.findChildren(QWidget) if child.isVisible() and child.isEnabled())
            tabbed = (control for control in controls if control.focusPolicy() & Qt.FocusPolicy.TabFocus)
            (panel.focusProxy() or next(tabbed, panel)).setFocus()


class Docks(QObject):
    front_changed = Signal(object)
    """With the frozenset of the names of the panels that can be seen."""

    def __init__(self, window: WindowFrame, build: Callable[[PanelRow], QWidget]) -> None:
        super().__init__(window)
        self._window = window
        self._build = build
        self._autosave: Autosave | None = None
        self.docks: dict[str, _Dock] = {}
        self.panels: dict[str, QWidget] = {}
        window.setDockNestingEnabled(True)
        window.setTabPosition(Qt.DockWidgetArea.AllDockWidgetAreas, QTabWidget.TabPosition.South)
        window.setCorner(Qt.Corner.BottomLeftCorner, _LEFT)
        window.setCorner(Qt.Corner.BottomRightCorner, _RIGHT)
        for row in PANELS:
            dock = self.docks[row.name] = _Dock(row)
            window.addDockWidget(dock.home_area, dock)
            dock.hide()
            dock.visibilityChanged.connect(partial(self._visibility_changed, row.name))
            for changed in (dock.visibilityChanged, dock.dockLocationChanged, dock.geometry_changed):
                changed.connect(self._schedule_save)
            dock.toggleViewAction().toggled.connect(partial(window.commands.set_checked, row.name))
            window.commands.handle(row.name, partial(self._toggle, row.name))
        window.commands.handle("float", self._float)
        window.commands.handle("to-map", self._focus_map)
        self._placed: set[str] = set()
        self._temporary: set[str] = set()

    @property
    def cramped(self) -> bool:
        return self._window.width() < _ROOM_FOR_PANELS

    def panel(self, name: str) -> QWidget:
        if name not in self.panels:
            self.panels[name] = self._build(self.docks[name].row)
            self.docks[name].setWidget(self.panels[name])
        return self.panels[name]

    def in_front(self, name: str) -> bool:
        return self.docks[name].in_front

    def _visibility_changed(self, name: str, visible: bool) -> None:
        was, self.docks[name].in_front = self.docks[name].in_front, visible
        if visible:
            self.panel(name)
        if visible != was:
            self._announce_front()

    def _announce_front(self) -> None:
        self.front_changed.emit(frozenset(name for name, dock in self.docks.items() if dock.in_front))

    def _toggle(self, name: str) -> None:
        if self.in_front(name):
            self.docks[name].hide()
        else:
            if self.cramped and name not in self._placed:
                self.panel(name)
                self._placed.add(name)
                self.docks[name].float_at(
                    self._window.frameGeometry().topRight() + _FLOAT_OFFSET / 2 * len(self._placed)
                )
            self.show(name)
            self.docks[name].take_focus()
        self._temporary.discard(name)

    def _float(self) -> None:
        focus = QApplication.focusWidget()
        if dock := next((dock for dock in self.docks.values() if focus and dock.isAncestorOf(focus)), None):
            dock.setFloating(not dock.isFloating())
        else:
            self._window.status.say("Click in a panel first, or open one with Ctrl+1 to Ctrl+9.")

    def _focus_map(self) -> None:
        self._window.activateWindow()
        if view := self._window.centralWidget():
            view.setFocus()

    def show_temporarily(self, name: str) -> None:
        """Show a panel until `hide_if_temporary`."""
        if self.docks[name].isHidden():
            self._temporary.add(name)
        self.show(name)

    def hide_if_temporary(self, name: str) -> None:
        """Hide a panel that `show_temporarily` opened. One that the user opened stays."""
        if name in self._temporary:
            self._temporary.remove(name)
            self.docks[name].hide()

    def show(self, name: str) -> None:
        """Bring a panel to the front. One that the user has not placed becomes a tab beside those in its area."""
        dock, area = self.docks[name], self.docks[name].home_area
        self.panel(name)
        if dock.isHidden():
            beside = self._shown_in(area)
            if beside and name not in self._placed:
                self._window.tabifyDockWidget(beside[0], dock)
            dock.show()
            outgrows = beside and area == _BOTTOM and name not in self._placed
            if not dock.isFloating() and (not beside or outgrows):
                self._size(max([dock, *beside], key=lambda each: each.wanted_size.height()))
            self._placed.add(name)
        dock.raise_()

    def raise_if_open(self, name: str) -> None:
        """Bring a panel out from behind another's tab. A closed one stays closed."""
        if name in self.docks and not self.docks[name].isHidden() and not self.in_front(name):
            self.docks[name].raise_()

    def _shown_in(self, area: Qt.DockWidgetArea) -> list[_Dock]:
        docked = (dock for dock in self.docks.values() if not dock.isHidden() and not dock.isFloating())
        return [dock for dock in docked if self._window.dockWidgetArea(dock) == area]

    def _size(self, dock: _Dock) -> None:
        if self._window.dockWidgetArea(dock) == _BOTTOM:
            self._window.resizeDocks(
                [dock], [round(dock.wanted_size.height() * _BOTTOM_SHARE)], Qt.Orientation.Vertical
            )
        else:
            width = dock.wanted_size.width()
            if dock.row.home.side != "right":
                width = min(width, max(self._window.width() // 3, _LEAST_SIZE.width()))
            self._window.resizeDocks([dock], [width], Qt.Orientation.Horizontal)

    def show_only(self, names: Sequence[str]) -> None:
        """Show just these panels, side by side while there is room and then as tabs. Tall ones alternate sides."""
        # Each panel that comes or goes would otherwise have all the rest drawn again.
        with QSignalBlocker(self):
            self._show_only(names)
        self._announce_front()

    def _show_only(self, names: Sequence[str]) -> None:
        self._temporary.clear()
        for dock in self.docks.values():
            dock.hide()
        names = list(dict.fromkeys(names))
        tall = [name for name in names if self.docks[name].home_area == _RIGHT]
        beneath = self._window.width() - sum(self.docks[name].wanted_size.width() for name in tall[:2])
        down, across = self._window.height() // _LEAST_SIZE.height(), beneath // _LEAST_SIZE.width()
        self._fill(_RIGHT, tall[::2], down)
        self._fill(_LEFT, tall[1::2], down)
        self._fill(_BOTTOM, [name for name in names if name not in tall], across)
        # Panels side by side have one height, and the last to be sized sets it.
        for dock in sorted((self.docks[name] for name in names), key=lambda each: each.wanted_size.height()):
            self._size(dock)
        self._placed.update(names)

    def _fill(self, area: Qt.DockWidgetArea, names: Sequence[str], room: int) -> None:
        docks = [self.docks[name] for name in names]
        apart = docks[: max(room, 1)]
        for name, dock in zip(names, docks, strict=True):
            self.panel(name)
            self._window.addDockWidget(area, dock)
            if dock not in apart:
                self._window.tabifyDockWidget(apart[-1], dock)
            dock.show()
        for dock in apart:
            dock.raise_()
        if len(apart) > 1:
            # Qt shares out the room in proportion where there is too little.
            along = Qt.Orientation.Horizontal if area == _BOTTOM else Qt.Orientation.Vertical
            self._window.resizeDocks(apart, [self._window.width()] * len(apart), along)

    def restore(self, key: str, defaults: Sequence[str], at_right: Sequence[str] = ()) -> None:
        """Restore the layout saved for this kind of source, or else show `defaults`, the first in front.

        Those in `at_right` go there, whatever their usual side.
        """
        settings = self._window.settings
        state = read_state(settings, f"docks/{key}")
        if not state.isEmpty() and self._window.restoreState(state):
            self._placed = set(settings.strings(f"placed/{key}"))
            for name in self.docks.keys() & settings.strings(f"temporary/{key}"):
                self.docks[name].hide()
            QTimer.singleShot(0, self, self._put_details_behind)
        else:
            for name in at_right:
                self.docks[name].home_area = _RIGHT
                self._window.addDockWidget(_RIGHT, self.docks[name])
            for name in defaults:
                self.show(name)
            for name in reversed(defaults):
                self.docks[name].raise_()
        self._autosave = Autosave(self, settings, partial(self._layout, key), self._outline)

    def _put_details_behind(self) -> None:
        """Bring another tab before Details, which the last selection raised and which has nothing to show yet."""
        tabs = self._window.tabifiedDockWidgets(self.docks["details"]) if self.in_front("details") else []
        names = (name for name in ("findings", "cables", *self.docks) if self.docks[name] in tabs)
        self.raise_if_open(next((name for name in names if not self.docks[name].isHidden()), ""))

    def _layout(self, key: str) -> dict[str, object]:
        """Return the settings for `restore`. Qt's state has the temporary panels too: hiding them would flicker."""
        return {
            f"docks/{key}": state_text(self._window.saveState()),
            f"placed/{key}": sorted(self._placed),
            f"temporary/{key}": sorted(self._temporary),
        }

    def _outline(self) -> object:
        shown = {name: dock for name, dock in self.docks.items() if not (dock.isHidden() or name in self._temporary)}
        return {name: (dock.isFloating(), self._window.dockWidgetArea(dock)) for name, dock in shown.items()}

    def _schedule_save(self) -> None:
        if self._autosave:
            self._autosave.schedule()

    def save_layout(self) -> None:
        """Save the layout for the last time. One that the command line chose is never saved."""
        if self._autosave:
            self._autosave.close()
