"""The Details panel: the facts about what is selected, and a table of its ports."""

from collections.abc import Iterable
from html import escape
from itertools import chain

from PySide6.QtCore import QEvent, QModelIndex, Qt, Signal
from PySide6.QtGui import QAction, QGuiApplication, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QFrame, QHeaderView, QSplitter, QStackedLayout, QTableView, QTextBrowser, QWidget

from mmon.files.escaping import printable
from mmon.gui.panels.details_content import Details, Fact, PortRow
from mmon.gui.panels.details_model import ERRORS, HEADINGS, LOAD, PEER, RATE, PortsModel
from mmon.gui.panels.placeholder import Placeholder
from mmon.gui.theme import current
from mmon.model.overlay import Selection

_NOTHING_SELECTED = "Select a switch, a host or a cable, to see what it is and the state of its ports."
_PADDING = 18


def _facts_html(facts: Iterable[Fact]) -> str:
    muted, rows = current.theme().muted, list[str]()
    for fact in facts:
        name, value = (escape(printable(text)) for text in fact)
        if value:
            # Without the width, a long heading widens the names' column and a GUID is broken in two.
            style = f"color:{muted}; padding-right:8px; white-space:pre"
            rows.append(f'<td style="{style}">{name}</td><td width="100%">{value}</td>')
        else:
            rows.append(f'<td colspan="2" style="padding:{4 if rows else 0}px 0 2px 0"><b>{name}</b></td>')
    return f'<table style="margin-bottom:6px"><tr>{"</tr><tr>".join(rows)}</tr></table>'


class DetailsPanel(QWidget):
    chosen = Signal(object)
    """With the Selection of the cable of a port that was double-clicked."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.details: Details | None = None
        self._html = ""
        self._dragged = False
        self._selection = Selection()
        self.placeholder = Placeholder(_NOTHING_SELECTED, "adapter")
        self.facts = QTextBrowser()
        self.facts.setAccessibleName("Facts")
        self.facts.setFrameShape(QFrame.Shape.NoFrame)
        self.facts.document().setDocumentMargin(8)
        self.ports = PortsModel(self)
        self.table = self._table()
        self.copy = QAction("Copy", self, shortcut=QKeySequence(QKeySequence.StandardKey.Copy))
        self.copy.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self.copy.triggered.connect(self._copy)
        self.addAction(self.copy)
        self.table.addAction(self.copy)
        self._splitter = QSplitter(childrenCollapsible=False)
        self._splitter.addWidget(self.facts)
        self._splitter.addWidget(self.table)
        self._splitter.splitterMoved.connect(self._keep_sizes)
        self.facts.document().documentLayout().documentSizeChanged.connect(self._share_height)
        self._pages = QStackedLayout(self)
        self._pages.addWidget(self.placeholder)
        self._pages.addWidget(self._splitter)

    def show_details(self, details: Details | None, selection: Selection) -> None:
        """Show a selection's details. While the selection is the same, scrolling and the selected port stay."""
        fresh, self._selection, self.details = selection != self._selection, selection, details
        self._pages.setCurrentWidget(self._splitter if details else self.placeholder)
        self.copy.setEnabled(details is not None)
        if details is None:
            return
        port, position = self._selected_port(), self.table.verticalScrollBar().value()
        self.ports.show_ports(details)
        self.table.setVisible(bool(details.ports))
        if fresh:
            self.table.clearSelection()
            self.facts.verticalScrollBar().setValue(0)
        elif port and port.end in (ends := [row.end for row in self.ports.rows]):
            self.table.selectRow(ends.index(port.end))
        self.table.verticalScrollBar().setValue(0 if fresh else position)
        self._fit_columns(details)
        if fresh or not (self.facts.hasFocus() and self.facts.textCursor().hasSelection()):
            self._draw_facts()
        self._share_height()

    def selected_place(self) -> Selection:
        port = self._selected_port()
        return Selection(links=(port.link,)) if port and port.link else self._selection

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Put the table beside the facts in a wide panel, and beneath them in a tall one."""
        orientation = Qt.Orientation.Horizontal if self.width() > 1.5 * self.height() else Qt.Orientation.Vertical
        if orientation != self._splitter.orientation() or not event.oldSize().isValid():
            self._splitter.setOrientation(orientation)
            self._dragged = False
            self._splitter.setSizes([3500, 6500])
            self._draw_facts()
        self._share_height()
        super().resizeEvent(event)

    def _share_height(self) -> None:
        """In a tall panel, give the facts what they need of a third of it, and all that a short table leaves."""
        if self._dragged or self._splitter.orientation() == Qt.Orientation.Horizontal:
            return
        room, row = self.height(), self.table.verticalHeader().defaultSectionSize()
        table = self.table.horizontalHeader().sizeHint().height() + (len(self.ports.rows) + 1) * row
        facts = min(round(self.facts.document().size().height()) + 2, max(round(0.35 * room), room - table))
        self._splitter.setSizes([facts, room - facts])

    def _keep_sizes(self) -> None:
        self._dragged = True

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and hasattr(self, "table"):
            self._draw_facts()

    def _table(self) -> QTableView:
        table = QTableView(showGrid=False, wordWrap=False)
        table.setModel(self.ports)
        table.setAccessibleName("Ports")
        table.setFrameShape(QFrame.Shape.NoFrame)
        table.setAlternatingRowColors(True)
        table.setTabKeyNavigation(False)
        # Names differ at their ends: in the host's number, the adapter and the port.
        table.setTextElideMode(Qt.TextElideMode.ElideLeft)
        table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        table.verticalHeader().hide()
        table.horizontalHeader().setHighlightSections(False)
        table.horizontalHeader().setSectionResizeMode(PEER, QHeaderView.ResizeMode.Stretch)
        table.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        table.setSortingEnabled(True)
        table.activated.connect(self._follow)
        return table

    def _fit_columns(self, details: Details) -> None:
        metrics, rows = self.table.fontMetrics(), self.ports.rows
        self.table.verticalHeader().setDefaultSectionSize(metrics.height() + 6)
        widest = metrics.horizontalAdvance("0" * 22)
        for column, heading in enumerate(HEADINGS):
            texts = [self.ports.text(row, column) for row in rows] if column < PEER else ["65,535+"[column == LOAD :]]
            width = max(metrics.horizontalAdvance(text) for text in (heading + " ", max(texts, key=len, default="")))
            if column != PEER:
                self.table.setColumnWidth(column, min(width, widest) + _PADDING)
        counted = bool(details.cables and details.cables.diagnosis)
        for column, wanted in ((RATE, any(row.rate for row in rows)), (LOAD, counted), (ERRORS, counted)):
            self.table.setColumnHidden(column, not wanted)

    def _draw_facts(self) -> None:
        if self.details is None:
            return
        parts = [_facts_html(facts) for facts in (((self.details.title, ""), *self.details.facts), *self.details.ends)]
        html = "".join(parts)
        if self.details.ends and self._splitter.orientation() == Qt.Orientation.Horizontal:
            cells = "".join(f'<td width="33%" style="padding-right:12px">{part}</td>' for part in parts)
            html = f'<table width="100%"><tr>{cells}</tr></table>'
        if html != self._html:
            position, self._html = self.facts.verticalScrollBar().value(), html
            self.facts.setHtml(html)
            self.facts.verticalScrollBar().setValue(position)

    def _selected_port(self) -> PortRow | None:
        cells = self.table.selectionModel().selectedIndexes()
        return self.ports.rows[cells[0].row()] if cells else None

    def _follow(self, index: QModelIndex) -> None:
        if link := self.ports.rows[index.row()].link:
            self.chosen.emit(Selection(links=(link,)))

    def _copy(self) -> None:
        """Copy the facts and the whole table, in columns that line up."""
        if (details := self.details) is None:
            return
        columns = [column for column in range(len(HEADINGS)) if not self.table.isColumnHidden(column)]
        cells = [[HEADINGS[column], *(self.ports.text(row, column) for row in self.ports.rows)] for column in columns]
        widths = [max(map(len, texts)) for texts in cells]
        table = ("  ".join(map(str.ljust, line, widths)).rstrip() for line in zip(*cells, strict=True))
        facts = (f"  {name}: {value}" if value else name for name, value in chain(details.facts, *details.ends))
        lines = (details.title, *facts, *(("", *table) if details.ports else ()))
        QGuiApplication.clipboard().setText("\n".join(map(printable, lines)))
