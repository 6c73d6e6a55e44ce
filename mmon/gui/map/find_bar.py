"""The bar that finds nodes on the map."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QLineEdit, QToolButton, QWidget

from mmon.gui.theme import current
from mmon.gui.widgets import PlainLabel, tooltip
from mmon.model.overlay import Selection


class FindBar(QFrame):
    """Typing selects all the matches. Enter goes to each by name, and Shift+Enter goes back."""

    found = Signal(Selection)
    closed = Signal()

    def __init__(self, search: Callable[[str], list[str]], order: Callable[[str], str], parent: QWidget) -> None:
        super().__init__(parent)
        self._search, self._order = search, order
        self._matches: list[str] = []
        self._current: int | None = None
        self.setFrameShape(QFrame.Shape.StyledPanel)
        self.setAutoFillBackground(True)
        self.setCursor(Qt.CursorShape.ArrowCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self.field = QLineEdit(self)
        self.field.setAccessibleName("Find a node")
        self.field.setPlaceholderText("Name, node[001-016], GUID or LID")
        self.field.addAction(current.icon("find"), QLineEdit.ActionPosition.LeadingPosition)
        self.field.textChanged.connect(self._look_up)
        self.field.installEventFilter(self)
        self.count = PlainLabel(role="muted")
        self.count.setAccessibleName("Matches")
        row = QHBoxLayout(self)
        row.setContentsMargins(6, 5, 4, 5)
        row.addWidget(self.field, 1)
        row.addWidget(self.count)
        self._next = self._button("Next match (Enter)", lambda: self._step(1))
        self._next.setText("Next")
        self._button("Close the find bar (Esc)", self._close).setIcon(current.icon("close"))
        self._show_count()
        self.hide()

    def _button(self, name: str, action: Callable[[], None]) -> QToolButton:
        button = QToolButton(self)
        button.setAutoRaise(True)
        button.setAccessibleName(name)
        button.setToolTip(tooltip(name))
        button.clicked.connect(action)
        if row := self.layout():
            row.addWidget(button)
        return button

    def open(self) -> None:
        self.show()
        self.field.setFocus()
        self.field.selectAll()
        self._matches, self._current = self._search(self.field.text()), None
        self._show_count()

    def _close(self) -> None:
        self.closed.emit()
        self.hide()

    def _look_up(self, text: str) -> None:
        self._matches, self._current = self._search(text), None
        self._show_count()
        self.found.emit(Selection(nodes=tuple(self._matches)))

    def _step(self, way: int) -> None:
        if self._matches:
            if self._current is None:
                self._matches.sort(key=self._order)
            self._current = (min(0, way) if self._current is None else self._current + way) % len(self._matches)
            self._show_count()
            self.found.emit(Selection(nodes=(self._matches[self._current],)))

    def _show_count(self) -> None:
        total = len(self._matches)
        if self._current is not None:
            self.count.setText(f"{self._current + 1:,} of {total:,}")
        elif total:
            self.count.setText(f"{total:,} found")
        else:
            self.count.setText("No match" if self.field.text().strip() else "")
        self._next.setEnabled(bool(total))
        self._next.setToolTip(tooltip("Next match (Enter)" if total else "There is no match to go to"))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        keys = (Qt.Key.Key_Escape, Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if not isinstance(event, QKeyEvent) or event.key() not in keys:
            return False
        if event.type() == QEvent.Type.KeyPress and event.key() == Qt.Key.Key_Escape:
            self._close()
        elif event.type() == QEvent.Type.KeyPress:
            self._step(-1 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1)
        event.accept()
        return True
