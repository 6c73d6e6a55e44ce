"""The bottom line: what is shown and how fresh it is, and the progress of long work."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QProgressBar, QStatusBar, QToolButton

from mmon.files.escaping import printable
from mmon.gui.theme import current
from mmon.gui.widgets import ElidedLabel, PlainLabel, tooltip
from mmon.gui.wording import for_window
from mmon.gui.worker import Worker

# Work that ends sooner than this shows no progress, or the bar would flash with every sample.
_PROGRESS_DELAY_MS = 400
_MESSAGE_MS = 8000


class StatusBar(QStatusBar):
    def __init__(self) -> None:
        super().__init__()
        self.setSizeGripEnabled(False)
        # The title bar has the beginning, and the end says how fresh the data is.
        self.summary = ElidedLabel(Qt.TextElideMode.ElideLeft, role="muted")
        self.summary.setContentsMargins(6, 0, 0, 0)
        self.addWidget(self.summary, 1)
        self._activity = PlainLabel()
        self._bar = QProgressBar(textVisible=False)
        self._bar.setFixedSize(120, 8)
        self._bar.setAccessibleName("Progress")
        self.cancel = QToolButton(autoRaise=True)
        self.cancel.setText("Cancel")
        self.cancel.clicked.connect(self._cancel)
        self.health = QToolButton(autoRaise=True)
        self.health.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.health.setToolTip(tooltip("Show the details"))
        for widget in (self._activity, self._bar, self.cancel, self.health):
            self.addPermanentWidget(widget)
            widget.hide()
        self._health = ("", "")
        self._working: Worker | None = None
        self._progress_delay = QTimer(self, singleShot=True, interval=_PROGRESS_DELAY_MS)
        self._progress_delay.timeout.connect(lambda: self._show_progress(True))

    def say(self, text: str) -> None:
        self.showMessage(printable(for_window(text)), _MESSAGE_MS)

    def show_health(self, icon: str, text: str) -> None:
        if (icon, text) != self._health:
            self._health = (icon, text)
            self.health.setIcon(current.icon(icon))
            self.health.setText(text)
            self.health.show()

    def follow(self, worker: Worker) -> None:
        """Show the progress that a worker's jobs report, with a button that cancels them."""
        worker.progressed.connect(lambda text, fraction: self._progressed(worker, text, fraction))
        worker.idle.connect(lambda: self.forget(worker))

    def forget(self, worker: Worker) -> None:
        if worker is self._working:
            self._working = None
            self._progress_delay.stop()
            self._show_progress(False)

    def _progressed(self, worker: Worker, text: str, fraction: float | None) -> None:
        if self._working is None:
            self._progress_delay.start()
        self._working = worker
        self._activity.setText(self._activity.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, 320))
        self._bar.setRange(0, 0 if fraction is None else 100)
        self._bar.setValue(round(100 * (fraction or 0)))

    def _show_progress(self, shown: bool) -> None:
        for widget in (self._activity, self._bar, self.cancel):
            widget.setVisible(shown)

    def _cancel(self) -> None:
        if self._working:
            self._working.cancel()
