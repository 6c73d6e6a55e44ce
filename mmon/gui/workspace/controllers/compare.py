"""The Compare toggle, and choosing the map to compare with."""

from functools import partial
from weakref import WeakSet

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QInputDialog, QLabel

from mmon.files.errors import MmonError
from mmon.files.progress import Cancelled, Progress
from mmon.gui.file_dialogs import BASELINES, ask_to_open
from mmon.gui.plan_columns import plan_columns
from mmon.gui.widgets import show_failure, tooltip
from mmon.gui.workspace.context import Context
from mmon.monitor.baseline import Baseline, read_baseline


class CompareController:
    def __init__(self, context: Context) -> None:
        self._window, self._store, self._other_maps = context.window, context.store, context.application.other_maps
        self._chosen: Baseline | None = None
        self._skipped: WeakSet[object] = WeakSet()
        """The workspaces that were open when a file was chosen instead."""
        self._window.commands.handle("compare", self._toggle)
        self._window.commands.handle("compare-with", self._ask)

    def start(self, baseline: Baseline) -> None:
        """Compare with a map that the user has named."""
        self._chosen = baseline
        self._skipped.update(self._other_maps())
        self._store.change(baseline=baseline)

    def _toggle(self) -> None:
        if self._store.options.baseline:
            self._store.change(baseline=None)
        elif baseline := self._from_other_window() or self._chosen:
            self._store.change(baseline=baseline)
        else:
            self._ask()

    def _from_other_window(self) -> Baseline | None:
        """Return the map of the file or dump whose window was used last."""
        maps = self._other_maps()
        return next((maps[other] for other in maps if maps[other] and other not in self._skipped), None)

    def _ask(self) -> None:
        ask_to_open(self._window, self._window.settings, "Compare With", BASELINES, lambda paths: self._read(paths[0]))

    def _read(self, path: str, typed_columns: str = "") -> None:
        from mmon.plans.reader import NAME_THE_COLUMNS

        def failed(error: MmonError) -> None:
            if typed_columns or NAME_THE_COLUMNS in str(error):
                self._ask_for_columns(path, typed_columns, error)
            else:
                show_failure(self._window, "Cannot compare", error)

        def read(progress: Progress) -> Baseline:
            return read_baseline(path, progress, plan_columns(typed_columns))

        self._window.opener.submit(read, self.start, failed)

    def _ask_for_columns(self, path: str, typed: str, error: MmonError) -> None:
        if isinstance(error, Cancelled):
            return
        dialog = QInputDialog(self._window)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setWindowTitle("Plan Columns")
        dialog.setLabelText(tooltip(f"{error}\n\nPlan columns, by heading or letter:"))
        for label in dialog.findChildren(QLabel):
            label.setWordWrap(True)
        dialog.setTextValue(typed)
        dialog.textValueSelected.connect(partial(self._read, path))
        dialog.open()
