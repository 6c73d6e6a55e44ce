"""Handles the user's input on the map: pointer, keyboard, labels, undo and find."""

from collections.abc import Callable
from dataclasses import dataclass
from math import isnan

from PySide6.QtCore import QEvent, QPoint, QPointF, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QHelpEvent, QKeyEvent, QMouseEvent, QResizeEvent, QUndoStack, QWheelEvent
from PySide6.QtWidgets import QApplication, QToolTip, QWidget

from mmon.drawing.arranged import ArrangedMap
from mmon.drawing.composing import Dragged
from mmon.drawing.describing import describe
from mmon.drawing.geometry import MapGeometry
from mmon.drawing.picking import neighbour
from mmon.gui.map.canvas import ZOOM_STEP, Canvas
from mmon.gui.map.edits import Edit, moved, relabelled
from mmon.gui.map.find_bar import FindBar
from mmon.gui.map.label_editor import LabelEditor
from mmon.gui.map.notice import Banner
from mmon.gui.widgets import tooltip
from mmon.model.fabric import Arrangement
from mmon.model.overlay import Selection
from mmon.model.search import search
from mmon.text import natural

_ARROWS: dict[int, tuple[int, int]] = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}
_KEY_PAN = 80
_KEY_NUDGE = 12
_SHIFT, _CONTROL = Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.ControlModifier


@dataclass
class _Press:
    """A mouse button that is down."""

    start: QPointF
    last: QPointF
    selection: Selection
    nodes: tuple[str, ...]
    """The nodes that a drag would move; with none, it pans."""
    dragging: bool = False
    before: ArrangedMap | None = None
    """The map as it was before the drag, but with the dragged nodes loose from their places."""


class MapView(Canvas):
    """The interactive map. The signals tell of what the user did, never of what a setter did."""

    selected = Signal(Selection)
    node_clicked = Signal(str, bool)
    menu_requested = Signal(Selection, QPoint)
    arranged = Signal()

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.undo_stack = QUndoStack(self)
        self._details: Callable[[Selection], str] | None = None
        self._press: _Press | None = None
        self._cable_node = ""
        self.banner = Banner(self)
        """The window lays it out above the map."""
        self._editor = LabelEditor(self)
        self._editor.relabelled.connect(self._keep_label)
        self.find_bar = FindBar(self._search, self._name_order, self)
        self.find_bar.found.connect(self._show_found)
        self.find_bar.closed.connect(self.setFocus)
        self.setObjectName("Net")
        self.setAccessibleName("Map of the network")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)

    def show_geometry(self, geometry: MapGeometry | None) -> None:
        if geometry is self.map_geometry:
            return
        super().show_geometry(geometry)
        self._dragged = None
        if self._press and self._press.dragging and self._press.nodes:
            self._drag(self._press)
        self.banner.show_message(self._message if self._arranged else "")

    def show_message(self, text: str) -> None:
        """Show why there is no map, or show a banner above one that is stale."""
        if text != self._message:
            self._message = text
            self.banner.show_message(text if self._arranged else "")
            self.update()

    def set_arrangement(self, arrangement: Arrangement) -> None:
        """Replace the arrangement, and clear the undo stack, whose edits were to another one."""
        if arrangement != self._arrangement:
            self.undo_stack.clear()
            self._arrange(arrangement)

    def rearrange(self, arrangement: Arrangement) -> None:
        """Change the arrangement as one step that can be undone, so that the steps before it still can."""
        self._edit("Rearrange", arrangement)

    def set_details(self, details: Callable[[Selection], str] | None) -> None:
        self._details = details

    def describe(self, selection: Selection) -> str:
        """Return the tooltip text for a selection."""
        text = describe(self._arranged, selection) if self._arranged else ""
        return "\n".join(filter(None, [text, self._details(selection) if text and self._details else ""]))

    def open_find(self) -> None:
        self.find_bar.open()
        self._place_find_bar()

    def relabel(self, node: str) -> None:
        if self.map_geometry and node in self.map_geometry.node_index:
            self._reveal(node)
            name = self.map_geometry.nodes[self.map_geometry.node_index[node]].title
            point = self.point_of(node)
            if context := self._context():
                box = self._base_layer(context).context.name_boxes(context.indices(Selection((node,)))[0])[0]
                point.setY(point.y() if isnan(box[1]) else round(box[1] + context.label_size / 2 + 3))
            self._editor.edit(node, self._arrangement.labels.get(node, name), name, point)

    def _keep_label(self, node: str, label: str) -> None:
        named = self.map_geometry.overlay.fabric.by_id.get(node) if self.map_geometry else None
        self._edit("Relabel", relabelled(self._arrangement, node, "" if named and label == named.title else label))

    def _edit(self, text: str, after: Arrangement) -> None:
        if after != self._arrangement:
            self.undo_stack.push(Edit(text, self._apply, self._arrangement, after))

    def _apply(self, arrangement: Arrangement) -> None:
        self._arrange(arrangement)
        self.arranged.emit()

    def _search(self, query: str) -> list[str]:
        if not (geometry := self.map_geometry):
            return []
        found = search(geometry.overlay.fabric, query, self._arrangement.labels)
        return [node for node in found if node in geometry.node_index]

    def _name_order(self, node: str) -> str:
        known = self.map_geometry.overlay.fabric.by_id.get(node) if self.map_geometry else None
        return natural(self._arrangement.labels.get(node) or (known.title if known else node))

    def _show_found(self, selection: Selection) -> None:
        self._select(selection)
        self.zoom_to(selection)

    def _select(self, selection: Selection) -> None:
        self.set_selection(selection)
        self.setAccessibleDescription(describe(self._arranged, selection) if self._arranged else "")
        self.selected.emit(selection)

    def _reveal(self, node: str) -> None:
        """Pan no more than it takes to bring a node into view."""
        point, inner = self.point_of(node), self.rect().adjusted(40, 30, -40, -50)
        if not self._fitted and not inner.contains(point):
            x, y = min(max(point.x(), inner.left()), inner.right()), min(max(point.y(), inner.top()), inner.bottom())
            self.pan_by(x - point.x(), y - point.y())

    def _place_find_bar(self) -> None:
        width = min(self.width() - 16, 430)
        self.find_bar.setGeometry(self.width() - width - 8, 8, width, self.find_bar.sizeHint().height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._editor.finish()
        self._place_find_bar()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._editor.is_third_click(event):
            self._editor.setFocus()
            return
        self._editor.finish()
        if event.button() == Qt.MouseButton.MiddleButton and not self._press:
            self._press = _Press(event.position(), event.position(), Selection(), (), dragging=True)
        elif event.button() == Qt.MouseButton.LeftButton and not self._press:
            selection = self.place_at(event.position())
            nodes = (
                self.selection.nodes
                if selection.nodes and selection.nodes[0] in self.selection.nodes
                else selection.nodes
            )
            self._press = _Press(
                event.position(), event.position(), selection, () if event.modifiers() & _CONTROL else nodes
            )

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        press, point = self._press, event.position()
        if press is None:
            # Finding a cable would need the picture that is still being drawn.
            selection = self.place_at(point) if self.is_sharp else self._highlights.hover
            if selection != self._highlights.hover:
                QToolTip.hideText()
            self._highlight(hover=selection)
            self.setCursor(Qt.CursorShape.PointingHandCursor if selection else Qt.CursorShape.ArrowCursor)
        elif press.dragging or (point - press.start).manhattanLength() >= QApplication.startDragDistance():
            step, press.last, press.dragging = point - press.last, point, True
            self.setCursor(Qt.CursorShape.ClosedHandCursor)
            self._highlight(hover=Selection())
            if press.nodes:
                self._drag(press)
            else:
                self.pan_by(step.x(), step.y())

    def _drag(self, press: _Press) -> None:
        """Show the dragged nodes under the pointer. The arrangement changes only when they are dropped."""
        if not (geometry := self.map_geometry):
            return
        if self._dragged is None or press.before is None:
            self._stop_fitting()
            press.before = ArrangedMap(geometry, moved(ArrangedMap(geometry, self._arrangement), press.nodes, 0, 0))
            nodes = (geometry.node_index[node] for node in press.nodes if node in geometry.node_index)
            self._dragged = Dragged(press.before, press.before.with_hosts(nodes))
            self._redraw()
        self._drag_to(press.before.shifted(self._dragged.nodes, *self._distance(press)))

    def _distance(self, press: _Press) -> tuple[float, float]:
        """Return how far the pointer has gone, in the map's units."""
        step, (across, down) = press.last - press.start, self._camera.scales
        return step.x() / across, step.y() / down

    def _end_drag(self, keep: bool) -> None:
        if self._dragged is not None and (press := self._press) and press.before:
            after, self._dragged = moved(press.before, press.nodes, *self._distance(press)), None
            self._arrange(self._arrangement)
            if keep:
                self._edit("Move", after)
        self._press = None
        self.unsetCursor()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        press = self._press
        if press is None or event.buttons() & (Qt.MouseButton.LeftButton | Qt.MouseButton.MiddleButton):
            return
        self._end_drag(keep=True)
        if not press.dragging:
            self._click(press.selection, bool(event.modifiers() & _SHIFT))

    def _click(self, selection: Selection, shift: bool) -> None:
        self._select(selection)
        if selection.nodes:
            self.node_clicked.emit(selection.nodes[0], shift)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self._editor.is_third_click(event):
            self._editor.setFocus()
        elif event.button() == Qt.MouseButton.LeftButton:
            self._press = None
            if nodes := self.place_at(event.position()).nodes:
                self.relabel(nodes[0])
                self._editor.opened_by(event)
            else:
                self.zoom_by(ZOOM_STEP**2, event.position())

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self._dragged is None:
            self._editor.finish()
            self._highlight(hover=Selection())
            if turn := event.angleDelta().y():
                self.zoom_by(ZOOM_STEP ** (turn / 180), event.position())
            elif event.angleDelta().x():
                self.pan_by(event.angleDelta().x() / 2, 0)

    def leaveEvent(self, event: QEvent) -> None:
        self._highlight(hover=Selection())

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self._end_drag(keep=False)
        selection, point = self.selection, event.globalPos()
        if event.reason() == QContextMenuEvent.Reason.Mouse:
            selection = self.place_at(event.pos())
            if selection.nodes and selection.nodes[0] in self.selection.nodes:
                selection = self.selection
            elif selection:
                self._select(selection)
        elif node := self._current():
            point = self.mapToGlobal(self.point_of(node))
        self.menu_requested.emit(selection, point)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            QToolTip.showText(event.globalPos(), tooltip(self.describe(self.place_at(event.pos()))), self)
            return True
        return super().event(event)

    def _current(self) -> str | None:
        """Return the selected node that keys act on."""
        known = self.map_geometry.node_index if self.map_geometry else {}
        return next((node for node in self.selection.nodes if node in known), None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, node = event.key(), self._current()
        if key == Qt.Key.Key_Escape and self._press:
            self._end_drag(keep=False)
        elif self._press:
            event.ignore()
        elif key == Qt.Key.Key_Escape and (self.selection or self.find_bar.isVisible()):
            self.find_bar.hide()
            self._select(Selection())
        elif key in _ARROWS and self._arranged:
            self._arrow(self._arranged, _ARROWS[key], event.modifiers())
        elif key in (Qt.Key.Key_Plus, Qt.Key.Key_Equal):
            self.zoom_in()
        elif key == Qt.Key.Key_Minus:
            self.zoom_out()
        elif key in (Qt.Key.Key_0, Qt.Key.Key_Home):
            self.fit()
        elif key == Qt.Key.Key_F2 and node:
            self.relabel(node)
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space) and node:
            self._click(Selection(nodes=(node,)), bool(event.modifiers() & _SHIFT))
        elif key == Qt.Key.Key_C and not event.modifiers() and self.map_geometry:
            self._next_cable(self.map_geometry, node)
        else:
            super().keyPressEvent(event)

    def _arrow(self, arranged: ArrangedMap, way: tuple[int, int], modifiers: Qt.KeyboardModifier) -> None:
        geometry, node = arranged.geometry, self._current()
        if modifiers & _CONTROL:
            self.pan_by(-way[0] * _KEY_PAN, -way[1] * _KEY_PAN)
        elif modifiers & _SHIFT:
            step = _KEY_NUDGE / self.camera.scale
            self._stop_fitting()
            self._edit("Move", moved(arranged, self.selection.nodes, way[0] * step, way[1] * step))
        elif (
            found := neighbour(arranged, geometry.node_index[node], way) if node else max(0, geometry.own)
        ) is not None:
            self._select(Selection(nodes=(geometry.nodes[found].id,)))
            self._reveal(geometry.nodes[found].id)

    def _next_cable(self, geometry: MapGeometry, node: str | None) -> None:
        """Select each cable of a node in turn."""
        self._cable_node = node or self._cable_node
        if self._cable_node in geometry.node_index:
            links = [
                geometry.links[link].key for link in geometry.links_of([geometry.node_index[self._cable_node]]).tolist()
            ]
            after = [links.index(link) + 1 for link in self.selection.links if link in links]
            if links:
                self._select(Selection(links=(links[max(after, default=0) % len(links)],)))
