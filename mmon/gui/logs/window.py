"""The log window: opens the logs of a run off the GUI thread, and holds the menus."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence, QMoveEvent, QResizeEvent
from PySide6.QtWidgets import QFileDialog, QMainWindow, QMenu, QStackedWidget

from mmon.files.errors import MmonError
from mmon.files.escaping import printable
from mmon.files.input import Input, Named, name_of
from mmon.files.progress import Cancelled
from mmon.gui.autosave import geometry_autosave
from mmon.gui.logs.loading import LoadedRun, load
from mmon.gui.logs.run_view import RunView
from mmon.gui.panels.placeholder import Placeholder
from mmon.gui.status_bar import StatusBar
from mmon.gui.theme import current
from mmon.gui.theme.placement import on_screen
from mmon.gui.widgets import read_state, show_error
from mmon.gui.worker import Worker
from mmon.logs.libraries.software import SOFTWARE
from mmon.model.finding import Finding
from mmon.storage.settings import Settings
from mmon.text import counted, listed

_HOW_TO_OPEN = "Choose File > Open Log, or drop the logs of a run, or their folder, on this window."
_SIZE = QSize(1120, 700)
_GEOMETRY_KEY = "log geometry"
_FORMAT_NAMES = {
    "mercury": "Mercury",
    "margo": "Margo",
    "macmpi": "MacMPI",
    "clog2": "MPE trace",
    "text": "Plain text",
    **{name: software.title for name, software in SOFTWARE.items()},
}
_COUNTED_FACTS = {"ranks": "rank", "messages": "message", "bytes": "byte"}


class LogWindow(QMainWindow):
    """Shows a run's logs. What is opened replaces what is shown only once it has been read without error."""

    loaded = Signal()
    failed = Signal(object)

    def __init__(self, paths: Sequence[Named] = (), settings: Settings | None = None) -> None:
        super().__init__()
        self.setObjectName("logWindow")
        self.setWindowTitle("Log – mmon")
        self.setAcceptDrops(True)
        self._settings = settings or Settings()
        remembered = read_state(self._settings, _GEOMETRY_KEY)
        if not self.restoreGeometry(remembered):
            self.resize(on_screen(_SIZE, self))
        current.place_main_window(self)
        self._autosave = geometry_autosave(self, self._settings, _GEOMETRY_KEY)
        self.worker = Worker(self)
        self.run_view = RunView()
        self.placeholder = Placeholder(_HOW_TO_OPEN, "log")
        self._pages = QStackedWidget()
        self._pages.addWidget(self.placeholder)
        self._pages.addWidget(self.run_view)
        self.setCentralWidget(self._pages)
        self._requested: tuple[Named, ...] = ()
        self._wanted: Finding | None = None
        self._needing_a_run: list[QAction] = []
        self.status = StatusBar()
        self.setStatusBar(self.status)
        self.status.follow(self.worker)
        self.worker.idle.connect(self._show_idle)
        self._build_menus()
        self._show_idle()
        self.open_paths(paths)

    def open_paths(self, paths: Sequence[Named]) -> None:
        if not paths:
            return
        self._requested = requested = tuple(path if isinstance(path, Input) else os.fspath(path) for path in paths)
        self.worker.cancel()
        self.placeholder.show_text(f"Reading {_title(requested)}…", "log")
        # Each cell of the table would wait its turn behind the worker, and one repaint would take seconds.
        self._pages.setCurrentWidget(self.placeholder)
        self.status.summary.setText("")
        self.worker.progressed.emit("Reading", None)
        self.worker.submit(partial(load, requested), self._show_run, partial(self._show_failure, requested), "load")

    def show_finding(self, finding: Finding) -> None:
        """Go to a finding's lines, as soon as the logs have been read. It may be one that was placed on a network."""
        self._wanted = finding
        if self.run_view.loaded and self.run_view.loaded.paths == self._requested:
            self._wanted = None
            self.run_view.show_finding(finding)

    def _build_menus(self) -> None:
        def add(menu: QMenu, title: str, keys: str, slot: Callable[[], object], icon: str = "") -> QAction:
            action = menu.addAction(title)
            action.setShortcuts(QKeySequence.listFromString(keys))
            action.triggered.connect(lambda: slot())
            if icon:
                action.setIcon(current.icon(icon))
            return action

        file, view, help = (self.menuBar().addMenu(title) for title in ("&File", "&View", "&Help"))
        add(file, "Open &Log…", "Ctrl+L; Ctrl+O", partial(self._ask, QFileDialog.FileMode.ExistingFiles), "log")
        add(file, "Open &Folder…", "Ctrl+Shift+O", partial(self._ask, QFileDialog.FileMode.Directory), "open")
        self._needing_a_run = [
            add(file, "&Read Again", "F5", self._read_again),
            add(view, "Filter by &Text", "Ctrl+F", self._focus_filter, "find"),
            add(view, "&Next Evidence", "F3", partial(self._step, 1)),
            add(view, "&Previous Evidence", "Shift+F3", partial(self._step, -1)),
        ]
        file.addSeparator()
        add(file, "&Close", "Ctrl+W", self.close, "close")
        view.addSeparator()
        view.addActions(self.run_view.timeline.zooms)
        add(help, "Reading &Logs", "F1", self._open_manual, "help")
        for menu in (file, view):
            menu.setToolTipsVisible(True)

    def _ask(self, mode: QFileDialog.FileMode) -> None:
        folder = os.path.dirname(os.path.abspath(name_of(self._requested[0]))) if self._requested else os.curdir
        dialog = QFileDialog(self, "Open Log", folder)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setFileMode(mode)
        dialog.filesSelected.connect(self.open_paths)
        dialog.open()

    def _read_again(self) -> None:
        if self.run_view.loaded:
            self.open_paths(self.run_view.loaded.paths)

    def _focus_filter(self) -> None:
        self.run_view.tabs.setCurrentWidget(self.run_view.log)
        self.run_view.log.search.setFocus()
        self.run_view.log.search.selectAll()

    def _step(self, step: int) -> None:
        self.run_view.tabs.setCurrentWidget(self.run_view.log)
        self.run_view.log.step_evidence(step)

    def _open_manual(self) -> None:
        from mmon.gui.help.window import open_manual

        open_manual(self, "logs")

    def _show_idle(self) -> None:
        loaded = self.run_view.loaded
        self._pages.setCurrentWidget(self.run_view if loaded else self.placeholder)
        self.status.summary.setText(_described(loaded) if loaded else "")
        for action in self._needing_a_run:
            action.setEnabled(loaded is not None)
            action.setToolTip("" if loaded else "Open a log first")

    def _show_run(self, loaded: LoadedRun) -> None:
        self.setWindowTitle(f"{printable(_title(loaded.paths)).replace('[*]', '[*][*]')} – mmon")
        self._pages.setCurrentWidget(self.run_view)
        self.run_view.show_run(loaded)
        self._show_idle()
        if self._wanted:
            self.show_finding(self._wanted)
        self.loaded.emit()

    def _show_failure(self, requested: tuple[Named, ...], error: MmonError) -> None:
        if isinstance(error, Cancelled):
            if requested is self._requested:
                self.placeholder.show_text(_HOW_TO_OPEN, "log")
            return
        if self.run_view.loaded:
            show_error(self, "Cannot open", error)
        else:
            self.placeholder.show_text(f"{error}\n\n{_HOW_TO_OPEN}", "error")
        self.failed.emit(error)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.open_paths([url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()])
        event.acceptProposedAction()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._autosave.schedule()

    def moveEvent(self, event: QMoveEvent) -> None:
        super().moveEvent(event)
        self._autosave.schedule()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.worker.stop()
        self.run_view.log.worker.stop()
        self._autosave.close()
        # A size is not worth an error message, and the main window reports settings that cannot be saved.
        with suppress(MmonError):
            self._settings.save()
        super().closeEvent(event)


def _title(paths: Sequence[Named]) -> str:
    return listed((os.path.basename(os.path.abspath(name_of(path))) for path in paths), 3)


def _described(loaded: LoadedRun) -> str:
    run, facts = loaded.run, dict(loaded.run.facts)
    parts = [listed(_FORMAT_NAMES.get(name, name) for name in run.format.split(", ")), counted(len(run.inputs), "file")]
    parts += (counted(int(facts[key]), noun) for key, noun in _COUNTED_FACTS.items() if key in facts)
    if run.kind == "trace":
        parts += (str(facts["duration"]), f"{facts['logging_share']} of it spent writing the trace")
    return "  ·  ".join(parts)
