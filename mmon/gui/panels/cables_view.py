"""The table widget of the Cables panel: columns that fit its width, and a bar under each load."""

from PySide6.QtCore import QEvent, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QResizeEvent
from PySide6.QtWidgets import QFrame, QHeaderView, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from mmon.gui.panels.cables_model import DETAILS, ERRORS, FROM, LOAD, RATE, STATE, TO, CablesModel, Index
from mmon.gui.theme import current

_PADDING = 14
_ICON = 28
_NAME = "n" * 26


class _LoadBar(QStyledItemDelegate):
    def __init__(self, model: CablesModel) -> None:
        super().__init__(model)
        self._model = model

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        load = self._model.load_at(index.row())
        if load >= 0.005:
            track = QRectF(option.rect).adjusted(6, option.rect.height() - 3, -3, -1)
            painter.fillRect(track, QColor(current.theme().border))
            track.setWidth(track.width() * load)
            painter.fillRect(track, QColor(current.theme().accent))


class _Details(QStyledItemDelegate):
    """Elides the text at its end, since the worst comes first."""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        option.textElideMode = Qt.TextElideMode.ElideRight
        super().paint(painter, option, index)


class CablesView(QTableView):
    def __init__(self) -> None:
        super().__init__()
        self.cables = CablesModel(self)
        self._fitted: object = None
        self.setModel(self.cables)
        self.setAccessibleName("Cables")
        self.setItemDelegateForColumn(LOAD, _LoadBar(self.cables))
        self.setItemDelegateForColumn(DETAILS, _Details(self))
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setShowGrid(False)
        self.setWordWrap(False)
        # The port number is at the end of a name, and must stay in sight.
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setTabKeyNavigation(False)
        self.setAlternatingRowColors(True)
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.setMinimumSectionSize(_ICON)
        header.setSectionsClickable(True)
        header.setSortIndicatorShown(True)
        header.setSortIndicator(STATE, Qt.SortOrder.AscendingOrder)

    def keyboardSearch(self, search: str) -> None:
        """Do nothing: Qt's own search would ask the model for every row, and the filter does this job."""

    def sizeHintForColumn(self, column: int) -> int:
        return self.fontMetrics().horizontalAdvance(_NAME)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QResizeEvent):
            self.fit_columns()
        return super().viewportEvent(event)

    def fit_columns(self) -> None:
        """Fit the columns to the width.

        Widths that the user has dragged hold until the panel's size or the fabric changes.
        """
        table, room, measure = self.cables.table, self.viewport().width(), self.fontMetrics().horizontalAdvance
        if not table:
            return
        rated = table.cabling.fabric.network == "infiniband"
        counted, longest = bool(table.diagnosis), table.cabling.longest_titles
        if self._fitted == (inputs := (room, rated, counted, longest, self.fontMetrics().height())):
            return
        self._fitted = inputs
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        names = [min(max(measure(text), measure("From") * 2), measure(_NAME) * 3 // 2) + _PADDING for text in longest]
        widths = {STATE: measure("Errors rising") + _ICON + _PADDING, RATE: (measure("12xFDR10") + 6) * rated}
        widths |= {
            LOAD: (measure("888 Gb/s · 100%") + _PADDING) * counted,
            ERRORS: (measure("65,535+") + _PADDING) * counted,
        }
        self.cables.terse = sum(widths.values()) + min(sum(names), measure(_NAME) * 4 // 3) > room
        if self.cables.terse:
            widths |= {STATE: _ICON, LOAD: (measure("100%") + _PADDING) * counted}
            widths[RATE] *= not counted or room > measure(_NAME) * 5 // 2
        spare = room - sum(widths.values())
        details = spare - sum(names) if spare - sum(names) > measure("Details") * 2 else 0
        first = spare // 2 if self.cables.terse and not details else (spare - details) * names[0] // sum(names)
        widths |= {FROM: first, TO: spare - details - first, DETAILS: details}
        for column, width in widths.items():
            self.setColumnHidden(column, not width)
            self.setColumnWidth(column, width)
