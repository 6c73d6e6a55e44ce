"""The log itself, under its filters, with a way to step through a finding's evidence."""

from collections.abc import Iterable, Sequence

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QLineEdit, QPushButton, QStackedLayout, QVBoxLayout, QWidget

from mmon.files.errors import MmonError
from mmon.files.escaping import printable
from mmon.files.progress import Cancelled
from mmon.gui.logs.lines import LinesView
from mmon.gui.panels.placeholder import Placeholder
from mmon.gui.widgets import PlainLabel
from mmon.gui.worker import Worker
from mmon.logs.libraries.software import SOFTWARE
from mmon.logs.listing import LEVEL_ORDER, Filter, Listing, Rows
from mmon.text import counted, natural

_LEVEL_TITLES = {
    "error": "Errors",
    "warning": "Warnings and worse",
    "info": "Info and worse",
    "debug": "Debug and worse",
}
_TYPING_PAUSE_MS = 150
_MOST_CHOICES = 5000
_BOX_FRAME = 44


def _in_natural_order(names: Iterable[str]) -> list[str]:
    """Return the distinct, non-empty names, with rank 2 before rank 10."""
    return sorted(set(names) - {""}, key=natural)


class LogPage(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.worker = Worker(self)
        self.view = LinesView()
        self.rank, self.provider, self.level = (self._box(name) for name in ("Rank", "Provider", "Level"))
        self.search = QLineEdit(placeholderText="Filter by text or hosts", clearButtonEnabled=True)
        self.search.setAccessibleName("Text filter")
        self.search.setMinimumWidth(100)
        self.count = PlainLabel(role="muted")
        self.next_button = QPushButton()
        self.next_button.setAccessibleName("Next evidence")
        self.next_button.setToolTip("Go to the finding's next line (F3)")
        self.next_button.hide()
        self._listing: Listing | None = None
        self._evidence: list[int] = []
        self._empty = Placeholder()
        self._typing = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MS)
        self._typing.timeout.connect(self._apply_filter)
        self.search.textChanged.connect(lambda: self._typing.start())
        self.search.returnPressed.connect(self._apply_filter)
        self.next_button.clicked.connect(lambda: self.step_evidence(1))
        self.view.selectionModel().currentRowChanged.connect(self._name_evidence)

        bar = QHBoxLayout()
        bar.setContentsMargins(8, 6, 8, 6)
        bar.setSpacing(6)
        for widget in (self.rank, self.provider, self.level, self.search, self.count, self.next_button):
            bar.addWidget(widget, widget is self.search)
        self._pages = QStackedLayout()
        self._pages.addWidget(self.view)
        self._pages.addWidget(self._empty)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addLayout(bar)
        layout.addLayout(self._pages)

    @property
    def filter(self) -> Filter:
        rank, provider, level = (box.currentData() or "" for box in (self.rank, self.provider, self.level))
        return Filter(rank, provider, level, self.search.text())

    def show_listing(self, listing: Listing) -> None:
        self._listing, self._evidence = listing, []
        labels = listing.labels
        levels = {label.level for label in labels}
        ranks = _in_natural_order(label.rank for label in labels)
        providers = _in_natural_order(label.provider for label in labels)
        hosts = any(not name.startswith(("rank ", "process ")) for name in ranks)
        software = bool(providers) and SOFTWARE.keys() >= set(providers)
        self._offer(self.rank, "All hosts" if hosts else "All ranks", {name: name for name in ranks})
        self._offer(self.provider, "All sources" if software else "All providers", {name: name for name in providers})
        self._offer(self.level, "All levels", {name: _LEVEL_TITLES[name] for name in LEVEL_ORDER if name in levels})
        self._show_everything()
        self._name_evidence()

    def show_evidence(self, places: Sequence[tuple[str, int]]) -> None:
        """Mark these lines and go to the first."""
        listing = self._listing
        rows = (listing.row_of(file, line) for file, line in places) if listing is not None else ()
        self._evidence = list(dict.fromkeys(row for row in rows if row is not None))
        self.view.mark(set(self._evidence))
        if self._evidence:
            self._go_to(self._evidence[0])
        self._name_evidence()

    def show_line(self, file: str, line: int) -> None:
        if self._listing is not None and (row := self._listing.row_of(file, line)) is not None:
            self._go_to(row)

    def step_evidence(self, step: int) -> None:
        if self._evidence:
            current = self.view.current_row()
            place = self._evidence.index(current) + step if current in self._evidence else 0
            self._go_to(self._evidence[place % len(self._evidence)])

    def _box(self, name: str) -> QComboBox:
        box = QComboBox()
        box.setAccessibleName(name)
        box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        box.setMaximumWidth(220)
        box.currentIndexChanged.connect(self._apply_filter)
        return box

    def _offer(self, box: QComboBox, everything: str, titles: dict[str, str]) -> None:
        box.blockSignals(True)
        box.clear()
        box.addItem(everything, "")
        box.setMinimumWidth(box.fontMetrics().horizontalAdvance(everything) + _BOX_FRAME)
        for name, title in list(titles.items())[:_MOST_CHOICES]:
            box.addItem(printable(title), name)
        box.blockSignals(False)
        box.setEnabled(bool(titles))
        box.setToolTip("" if titles else f"No line of this log names a {box.accessibleName().lower()}")

    def _go_to(self, row: int) -> None:
        if not self.view.go_to(row):
            self._show_everything()
            self.view.go_to(row)
        self.view.reveal_message(row)

    def _name_evidence(self) -> None:
        current = self.view.current_row()
        place = f"{self._evidence.index(current) + 1} of " if current in self._evidence else ""
        self.next_button.setText(f"Evidence {place}{len(self._evidence)}  ›" if place else "Back to the evidence")
        self.next_button.setVisible(bool(self._evidence))

    def _show_everything(self) -> None:
        for widget in (self.rank, self.provider, self.level, self.search):
            widget.blockSignals(True)
            if isinstance(widget, QComboBox):
                widget.setCurrentIndex(0)
            else:
                widget.clear()
            widget.blockSignals(False)
        self._apply_filter()

    def _apply_filter(self) -> None:
        listing, filter = self._listing, self.filter
        self._typing.stop()
        self.worker.cancel()
        if listing is None:
            return

        def done(rows: Rows) -> None:
            if listing is self._listing and filter == self.filter:
                self._show_rows(listing, rows)

        def failed(error: MmonError) -> None:
            if not isinstance(error, Cancelled):
                self.count.setText(str(error))

        if filter == Filter():
            done(np.arange(len(listing)))
        else:
            self.count.setText("Filtering…")
            self.worker.submit(lambda progress: listing.rows(filter, progress), done, failed, "filter")

    def _show_rows(self, listing: Listing, rows: Rows) -> None:
        self.view.show_rows(listing, rows)
        total = counted(len(listing), "line")
        self.count.setText(total if len(rows) == len(listing) else f"{len(rows):,} of {total}")
        self._empty.show_text("No line passes these filters. Widen them." if len(listing) else "The log is empty.")
        self._pages.setCurrentWidget(self.view if len(rows) else self._empty)
        self._name_evidence()
