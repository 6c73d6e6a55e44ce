"""The list in the Findings panel. Its rows are all as tall, so that thousands cost no more than ten."""

from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import groupby
from typing import Any

from PySide6.QtCore import (
    QAbstractListModel,
    QEvent,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QRect,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QFont, QKeyEvent, QKeySequence, QMouseEvent, QPainter
from PySide6.QtWidgets import QFrame, QHeaderView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from mmon.checks.identity import finding_key
from mmon.files.escaping import printable
from mmon.gui.panels.finding_text import headline, summary
from mmon.gui.theme import current
from mmon.gui.widgets import tooltip
from mmon.gui.wording import for_window
from mmon.model.finding import Finding
from mmon.text import counted

_Index = QModelIndex | QPersistentModelIndex
_Select = QItemSelectionModel.SelectionFlag
_PAD, _ICON = 8, 18
_ENTERING = (Qt.Key.Key_Down, Qt.Key.Key_Return, Qt.Key.Key_Enter)
# More than any row has room for. Qt would measure the whole of a long text to elide it.
_MOST_LETTERS = 400


def keys_of(findings: Sequence[Finding]) -> list[Hashable]:
    """Return a different key for each finding, which lasts from sample to sample."""
    seen: Counter[str] = Counter()
    keys: list[Hashable] = []
    for key in map(finding_key, findings):
        keys.append((key, seen[key]))
        seen[key] += 1
    return keys


class _Findings(QAbstractListModel):
    findings: Sequence[Finding] = ()

    def rowCount(self, parent: _Index = QModelIndex()) -> int:  # noqa: B008
        return 0 if parent.isValid() else len(self.findings)

    def data(self, index: _Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        finding = self.findings[index.row()]
        if role == Qt.ItemDataRole.AccessibleTextRole:
            return printable(f"{finding.severity}: {headline(finding)}. {for_window(finding.text)}")
        if role == Qt.ItemDataRole.ToolTipRole:
            return tooltip(f"{headline(finding)}\n{finding.text}")
        return None


class FindingList(QTableView):
    picked = Signal()
    """The selection was changed, or its row clicked again, by anything but `show_findings`."""
    copy_requested = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._model = _Findings(self)
        self._keys: Sequence[Hashable] = ()
        self._quiet = False
        self.setModel(self._model)
        self.setItemDelegate(_Row(self))
        self.setAccessibleName("Findings")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.horizontalHeader().hide()
        self.verticalHeader().hide()
        self._fit_rows()
        # Not currentRowChanged: Qt makes the first row current when the list merely gets the keyboard.
        self.selectionModel().selectionChanged.connect(self._pick)

    @property
    def findings(self) -> Sequence[Finding]:
        return self._model.findings

    def count(self) -> int:
        return len(self.findings)

    def selected_rows(self) -> list[int]:
        """Return the selected rows in order. Qt's own `selectedRows` would ask the model about each."""
        parts = self.selectionModel().selection()
        ranges = (parts.at(number) for number in range(parts.count()))
        return sorted({row for part in ranges for row in range(part.top(), part.bottom() + 1)})

    def currentRow(self) -> int:
        return self.currentIndex().row()

    def setCurrentRow(self, row: int) -> None:
        """Select just this row, or none for -1."""
        self.selectionModel().setCurrentIndex(self._model.index(row), _Select.ClearAndSelect)
        if row < 0:
            self.clearSelection()

    def sizeHintForRow(self, row: int) -> int:
        return self.verticalHeader().defaultSectionSize()

    def keyboardSearch(self, search: str) -> None:
        """Do nothing: Qt's own search would ask the model for every row, and the filter does this job."""

    def show_findings(self, findings: Sequence[Finding], keys: Sequence[Hashable]) -> None:
        """Replace the rows. The selection follows its findings, and what the user is reading stays where it is."""
        old_keys, self._keys = self._keys, keys
        if keys == old_keys:
            self._model.findings = findings
            self.viewport().update()
            return
        rows = {key: row for row, key in enumerate(keys)}
        selected, cursor = self.selected_rows(), self.currentRow()
        top = self.verticalScrollBar().value()
        in_view = range(top, min(top + self.viewport().height() // self.sizeHintForRow(0) + 1, len(old_keys)))
        # At the very top with nothing selected, the list stays at the top, so that a new worst finding is seen.
        anchors = [*(row for row in selected if row in in_view), *(in_view if top else ())]
        shift = next((rows[old_keys[row]] - row for row in anchors if old_keys[row] in rows), 0)
        self._quiet = True
        self.setAutoScroll(False)
        try:
            self._model.beginResetModel()
            self._model.findings = findings
            self._model.endResetModel()
            if cursor >= 0 and old_keys[cursor] in rows:
                self.selectionModel().setCurrentIndex(self._model.index(rows[old_keys[cursor]]), _Select.NoUpdate)
            self._select(sorted(rows[old_keys[row]] for row in selected if old_keys[row] in rows))
            self.updateGeometries()
            self.verticalScrollBar().setValue(top + shift)
        finally:
            self._quiet = False
            self.setAutoScroll(True)

    def _select(self, rows: Sequence[int]) -> None:
        selection = QItemSelection()
        for _, neighbours in groupby(enumerate(rows), lambda pair: pair[1] - pair[0]):
            run = [row for _, row in neighbours]
            selection.select(self._model.index(run[0]), self._model.index(run[-1]))
        self.selectionModel().select(selection, _Select.ClearAndSelect)

    def _pick(self) -> None:
        if not self._quiet:
            self.picked.emit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        before = self.selected_rows()
        super().mousePressEvent(event)
        if before == self.selected_rows() == [self.rowAt(round(event.position().y()))]:
            self.picked.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy_requested.emit()
        elif event.key() in _ENTERING and self.count() and not self.selectionModel().hasSelection():
            self.setCurrentRow(max(self.currentRow(), 0))
        else:
            super().keyPressEvent(event)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange:
            self._fit_rows()

    def _fit_rows(self) -> None:
        self.verticalHeader().setDefaultSectionSize(2 * self.fontMetrics().height() + _PAD + 3)


class _Row(QStyledItemDelegate):
    """Paints the headline, and under it as much of the text as fits."""

    def __init__(self, view: FindingList) -> None:
        super().__init__(view)
        self._view = view

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: _Index) -> None:
        theme, area, finding = current.theme(), option.rect, self._view.findings[index.row()]
        painter.save()
        tint = QColor(theme.accent)
        # The style's own selection colour is too strong behind muted text.
        painter.fillRect(area, option.palette.base())
        if option.state & (QStyle.StateFlag.State_Selected | QStyle.StateFlag.State_HasFocus):
            painter.fillRect(area.x(), area.y(), 3, area.height(), tint)
        if option.state & QStyle.StateFlag.State_Selected:
            tint.setAlpha(34)
            painter.fillRect(area, tint)
        painter.setPen(QColor(theme.border))
        painter.drawLine(area.bottomLeft(), area.bottomRight())
        painter.translate(area.topLeft())
        current.icon(finding.severity).paint(painter, _PAD, _PAD // 2 + 1, _ICON, _ICON)
        left, height = 2 * _PAD + _ICON, self._view.fontMetrics().height()
        first = QRect(left, _PAD // 2 + 1, area.width() - left - _PAD, height)
        second = first.translated(0, height + 1)
        painter.setFont(self._view.font())
        painter.setPen(QColor(theme.muted))
        if finding.echoes:
            echoes = counted(len(finding.echoes), "echo", "echoes")
            painter.drawText(second, Qt.AlignmentFlag.AlignRight, echoes)
            second.adjust(0, 0, -painter.fontMetrics().horizontalAdvance(echoes) - _PAD, 0)
        _draw_elided(painter, second, summary(finding))
        bold = QFont(self._view.font())
        bold.setWeight(QFont.Weight.DemiBold)
        painter.setFont(bold)
        painter.setPen(QColor(theme.text))
        _draw_elided(painter, first, headline(finding))
        painter.restore()


def _draw_elided(painter: QPainter, area: QRect, text: str) -> None:
    short = painter.fontMetrics().elidedText(printable(text[:_MOST_LETTERS]), Qt.TextElideMode.ElideRight, area.width())
    painter.drawText(area, 0, short)
