"""The Findings panel: a list of headlines under a filter, and one finding in full."""

from collections.abc import Callable, Hashable, Sequence
from itertools import chain, islice

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QGuiApplication, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QSplitter, QStackedLayout, QVBoxLayout, QWidget

from mmon.gui.panels.finding_list import FindingList, keys_of
from mmon.gui.panels.finding_page import FindingPage
from mmon.gui.panels.finding_text import SHOWN_AT_FIRST, as_text, search_text
from mmon.gui.panels.placeholder import Placeholder
from mmon.gui.widgets import ElidedLabel
from mmon.model.filtering import text_filter
from mmon.model.finding import Finding, tally
from mmon.model.overlay import Selection
from mmon.text import counted

_NO_MATCH = "No finding fits the filter. It looks at words, severities, codes and names, and takes host lists."
# Copying more findings than this cuts each one's lists short, so that the window does not stall.
_COPIED_WHOLE = 20
_MOST_PLACED = 2000
_LEAST_ROWS = 4


def place_of(findings: Sequence[Finding]) -> Selection:
    """Return where these findings are. Of very many places, it has those of the first findings."""
    nodes = chain.from_iterable(finding.place.nodes for finding in findings)
    links = chain.from_iterable(finding.place.links for finding in findings)
    most = _MOST_PLACED if len(findings) > 1 else None
    return Selection(tuple(dict.fromkeys(islice(nodes, most))), tuple(dict.fromkeys(islice(links, most))))


class FindingsPanel(QWidget):
    chosen = Signal(object)
    """With the Finding that the user picked, if it is just one, or whose evidence was clicked."""
    selection_changed = Signal(object)
    """With the tuple of the findings that the user picked."""
    place_chosen = Signal(object)
    """With the Selection of a cable or an echo that was clicked."""
    lines_chosen = Signal(object)
    """With a Finding whose evidence the user asked to see."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.findings: Sequence[Finding] = ()
        self.has_lines: Callable[[Finding], bool] = lambda finding: bool(finding.evidence)
        """Whether a finding's evidence can be opened."""
        self._keys: list[Hashable] = []
        self._texts: list[str] = []
        self._all_clear = ("", "")
        self._dragged = False
        self.list, self.page, self.placeholder = FindingList(), FindingPage(), Placeholder()
        self.count = ElidedLabel()
        self.filter = QLineEdit(placeholderText="Filter", clearButtonEnabled=True)
        self.filter.setAccessibleName("Filter the findings")
        self.filter.setMaximumWidth(240)
        self.copy = QAction("Copy", self, shortcut=QKeySequence(QKeySequence.StandardKey.Copy))
        # The list passes the key on. As a wider shortcut, it would take the key from text marked in the page.
        self.copy.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self.show_lines = QAction("Show in the Log", self)
        self.addActions([self.copy, self.show_lines])
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.setFocusProxy(self.list)
        self._lay_out()
        self.filter.textChanged.connect(self._filter)
        self.copy.triggered.connect(self._copy)
        self.show_lines.triggered.connect(self._open_lines)
        self._splitter.splitterMoved.connect(self._keep_sizes)
        self.list.picked.connect(self._picked)
        self.list.copy_requested.connect(self.copy.trigger)
        self.list.activated.connect(self._activated)
        self.page.place_chosen.connect(self.place_chosen)
        self.page.lines_chosen.connect(self.lines_chosen)
        self.lines_chosen.connect(self.chosen)
        self._refill()

    def show_findings(self, findings: Sequence[Finding], all_clear: str, sure: bool = True) -> None:
        empty = (all_clear, "good" if sure else "unknown")
        if findings is not self.findings or empty != self._all_clear:
            self.findings, self._all_clear = findings, empty
            self._keys, self._texts = keys_of(findings), []
            self._refill()

    def selected(self) -> tuple[Finding, ...]:
        return tuple(self.list.findings[row] for row in self.list.selected_rows())

    def selected_place(self) -> Selection:
        return place_of(self.selected())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._share_room()

    def _share_room(self) -> None:
        """Put the page beside the list in a wide panel. In a tall one it gets what the list leaves beneath."""
        wide = self.width() > 1.5 * self.height()
        orientation = Qt.Orientation.Horizontal if wide else Qt.Orientation.Vertical
        if orientation != self._splitter.orientation():
            self._splitter.setOrientation(orientation)
            self._dragged = False
        if self._dragged:
            return
        room = self.width() if wide else self.height()
        rows = max(len(self.findings), _LEAST_ROWS) + 1
        listing = round(0.45 * room) if wide else min(round(0.64 * room), rows * self.list.sizeHintForRow(0))
        self._splitter.setSizes([listing, room - listing])

    def _keep_sizes(self) -> None:
        self._dragged = True

    def _lay_out(self) -> None:
        bar = QHBoxLayout()
        bar.setContentsMargins(8, 4, 8, 4)
        bar.setSpacing(8)
        bar.addWidget(self.count, 3)
        bar.addWidget(self.filter, 2)
        self._no_match = Placeholder(_NO_MATCH)
        self._rows = QStackedLayout()
        self._rows.addWidget(self.list)
        self._rows.addWidget(self._no_match)
        listing = QWidget()
        column = QVBoxLayout(listing)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addLayout(bar)
        column.addLayout(self._rows, 1)
        self._splitter = QSplitter(childrenCollapsible=False)
        self._splitter.addWidget(listing)
        self._splitter.addWidget(self.page)
        self._pages = QStackedLayout(self)
        self._pages.addWidget(self.placeholder)
        self._pages.addWidget(self._splitter)

    def _filter(self) -> None:
        self._refill()
        self.list.scrollToTop()
        if rows := self.list.selected_rows():
            self.list.scrollTo(self.list.model().index(rows[0], 0))

    def _refill(self) -> None:
        findings, keys = self.findings, self._keys
        if typed := self.filter.text().strip():
            self._texts = self._texts or [search_text(finding) for finding in findings]
            fits = text_filter(typed)
            rows = [row for row, text in enumerate(self._texts) if fits(text)]
            findings, keys = [findings[row] for row in rows], [keys[row] for row in rows]
        self.list.show_findings(findings, keys)
        self.count.short = "" if typed else counted(len(findings), "finding")
        self.count.setText(f"{len(findings):,} of {len(self.findings):,}" if typed else ", ".join(tally(findings)))
        self.placeholder.show_text(*self._all_clear)
        self._rows.setCurrentWidget(self.list if findings else self._no_match)
        self._pages.setCurrentWidget(self._splitter if self.findings else self.placeholder)
        self._show_page()
        self._share_room()

    def _show_page(self) -> None:
        """Show in full the selected finding that has the cursor, or with no selection the worst."""
        rows, cursor = self.list.selected_rows(), self.list.currentRow()
        self.copy.setEnabled(bool(rows))
        self.page.setVisible(bool(self.list.count()))
        lines_open = False
        if self.list.count():
            finding = self.list.findings[cursor if cursor in rows else rows[0] if rows else 0]
            self.page.show_finding(finding, lines_open := self.has_lines(finding))
        self.show_lines.setVisible(lines_open and len(rows) == 1)

    def _picked(self) -> None:
        self._show_page()
        selected = self.selected()
        self.selection_changed.emit(selected)
        if len(selected) == 1:
            self.chosen.emit(selected[0])

    def _activated(self) -> None:
        self._picked()
        self._open_lines()

    def _open_lines(self) -> None:
        if self.show_lines.isVisible():
            self.lines_chosen.emit(self.selected()[0])

    def _copy(self) -> None:
        selected = self.selected()
        most = SHOWN_AT_FIRST if len(selected) > _COPIED_WHOLE else None
        QGuiApplication.clipboard().setText("\n\n".join(as_text(finding, most) for finding in selected))
