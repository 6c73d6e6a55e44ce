"""Saves maps, exports and dumps from the window, and guards edits that are not saved yet."""

import math
import os
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QMessageBox

from mmon.files.errors import MmonError
from mmon.files.progress import Progress
from mmon.files.writing import is_same_file
from mmon.gui.file_dialogs import ANY_FILE, add_choice, ask_to_open, file_stem, save_dialog, set_inputs
from mmon.gui.state.options import ViewOptions
from mmon.gui.state.view_state import ViewState
from mmon.gui.widgets import message_box, show_error, show_failure
from mmon.gui.worker import Worker
from mmon.gui.workspace.context import Context
from mmon.gui.workspace.edits import Edits
from mmon.gui.workspace.inputs import input_files, is_among, own_maps
from mmon.model.fabric import Arrangement
from mmon.model.snapshot import Snapshot
from mmon.sources.source import Handshaking, MapperSilent
from mmon.storage.recording.times import span_text

T = TypeVar("T")
_PICTURES = {".png": "PNG picture", ".svg": "SVG picture"}
_PAST = "The earlier moment that is shown will be saved."
_HANDSHAKE_TIP = "Ask the mapper to hold still, so that the map in the dump is whole."


def _caveat(mapped: Snapshot) -> str:
    if mapped.stale:
        return "It is the last good map."
    return "The scan behind it was incomplete." if mapped.why_incomplete else ""


class SaveController:
    def __init__(self, context: Context) -> None:
        self._window, self._view = context.window, context.map
        self._store, self._session = context.store, context.session
        self._application = context.application
        self.worker = Worker(context.store)
        self._baseline: object = None
        self.edits = Edits(context)
        self._opened = context.opened
        self._written: list[str] = []
        self._under_way = 0
        self._when_saved: Callable[[], object] | None = None
        self._question: QMessageBox | None = None
        self._name = file_stem(context.opened.word)
        self._window.status.follow(self.worker)
        self._window.commands.handle("save-map", self.ask_to_save_map)
        self._window.commands.handle("export", self._ask_to_export)
        self._window.commands.handle("save-dump", self._ask_to_dump)
        self._window.commands.handle("save-recording", self._ask_to_save_recording)
        self._window.commands.handle("attach", self._ask_to_attach)

    def show(self, state: ViewState, options: ViewOptions) -> None:
        """Adopt the labels and positions of a new baseline, and of nodes that have come back."""
        set_inputs(self._window, input_files(self._opened, options))
        if state.map.baseline is not self._baseline:
            self._baseline = state.map.baseline
            self.edits.adopt(state.map.baseline_arrangement, undoable=True)
        self.edits.restore_returned(state.map.snapshot.fabric if state.map.snapshot else None)

    def adopt(self, arrangement: Arrangement) -> None:
        self.edits.adopt(arrangement)

    def take_over(self, other: "SaveController") -> None:
        self.edits.take_over(other.edits)

    def _failed(self, error: MmonError) -> None:
        show_failure(self._window, "Cannot save", error)

    @property
    def unfinished(self) -> bool:
        """Whether closing now would lose an edit, or a file that is being saved."""
        return bool(self._under_way) or self._window.isWindowModified()

    def finish(self, then: Callable[[], object]) -> None:
        """Wait for what is being saved, or else ask about the edits. `then` follows if all goes well."""
        self._window.raise_()
        self._window.activateWindow()
        if self._under_way:
            self._when_saved = then
            self._window.status.say("The window will close when the file is saved.")
        elif self._question is None:
            self._ask_about_edits(then)

    def submit(self, work: Callable[[Progress], T], done: Callable[[T], None]) -> None:
        """Save a file off the GUI thread. A failure is shown, and the window stays open until either."""
        self.worker.submit(work, *self._tracked(done, self._failed))

    def _tracked(
        self, done: Callable[[T], None], failed: Callable[[MmonError], None]
    ) -> tuple[Callable[[T], None], Callable[[MmonError], None]]:
        """Return `done` and `failed` wrapped, so that a save counts as under way until one of them is called."""
        self._under_way += 1

        def saved(result: T) -> None:
            self._under_way -= 1
            then, self._when_saved = self._when_saved, None
            done(result)
            if then:
                QTimer.singleShot(0, self._window, then)

        def not_saved(error: MmonError) -> None:
            self._under_way -= 1
            self._when_saved = None
            failed(error)

        return saved, not_saved

    def _ask_about_edits(self, then: Callable[[], object]) -> None:
        def go_on() -> None:
            self._window.setWindowModified(False)
            QTimer.singleShot(0, self._window, then)

        buttons = QMessageBox.StandardButton
        text = f"The labels or positions on the map of {self._store.state.source.title} have not been saved."
        box = self._question = message_box(self._window, QMessageBox.Icon.Question, "Save the map?", text)
        box.setStandardButtons(buttons.Save | buttons.Discard | buttons.Cancel)
        box.button(buttons.Save).clicked.connect(lambda: self.ask_to_save_map(go_on))
        box.button(buttons.Discard).clicked.connect(go_on)
        box.finished.connect(self._answered)
        box.open()

    def _answered(self) -> None:
        self._question = None

    def ask_to_save_map(self, then: Callable[[], None] | None = None) -> None:
        dialog = save_dialog(self._window, self._window.settings, "Save As Map", self._name, {".mmonmap": "mmon map"})
        dialog.replaceable = own_maps(self._opened, self._store.state)
        dialog.fileSelected.connect(lambda path: self.save_map(path, then))
        dialog.open()

    def _ask_to_export(self) -> None:
        from mmon.storage.export import FORMATS

        others = {format.extension: format.title for format in FORMATS if format.extension != ".mmonmap"}
        dialog = save_dialog(self._window, self._window.settings, "Export Map", self._name, _PICTURES | others)
        # With no extension in the name, picking another kind is enough to change the format.
        dialog.selectFile(self._name)
        dialog.fileSelected.connect(self.save_map)
        dialog.open()

    def save_map(self, path: str, then: Callable[[], None] | None = None, anyway: bool = False) -> None:
        """Save the map in the format that the extension names. Of what is dead, only labels and positions are kept."""
        from mmon.storage.export import export_map
        from mmon.storage.replacing_map import why_not_replace, with_old_labels
        from mmon.topology.diff.labels import limited_to

        state, arrangement, edited = self._store.state, self.edits.arrangement, list(self.edits.nodes.values())
        mapped, monitored, extension = state.map.snapshot, state.monitored, os.path.splitext(path)[1].lower()
        assert mapped
        assert mapped.fabric
        assert monitored
        fabric = mapped.fabric
        # This window has all the labels of those files, so one that it lacks was removed by the user.
        is_known = is_among(path, [*own_maps(self._opened, state), *self._written])

        def export(_: Progress) -> tuple[str, Arrangement]:
            kept = limited_to(fabric, arrangement, [*edited, *monitored.tracker.saved().fabric.nodes])
            kept = kept if is_known else with_old_labels(path, fabric, kept)
            return export_map(path, fabric, kept), kept

        def done(result: tuple[str, Arrangement]) -> None:
            caveat, kept = result
            self._window.status.say(f"Saved {path}. {caveat or _caveat(mapped)}".strip())
            if extension == ".mmonmap":
                self.edits.mark_saved(arrangement)
                if not is_known:
                    others = tuple(each for each in kept.absent if each.node not in edited)
                    self.edits.adopt(replace(kept, absent=others), undoable=True)
                    self._written.append(path)
                self._application.add_recent(path)
            if then:
                then()

        if extension in _PICTURES:
            self._save_picture(path)
        elif not (anyway or is_same_file(path, self._opened.word)) and (why := why_not_replace(path, mapped)):
            box = message_box(self._window, QMessageBox.Icon.Warning, "Replace the map?", f"{why}.")
            button = box.addButton("&Replace Anyway", QMessageBox.ButtonRole.DestructiveRole)
            button.clicked.connect(lambda: self.save_map(path, then, anyway=True))
            box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Cancel))
            box.open()
        else:
            self.submit(export, done)

    def _save_picture(self, path: str) -> None:
        mapped = self._store.state.map.snapshot
        assert mapped
        try:
            self._view.export_picture(path)
        except MmonError as error:
            self._failed(error)
        else:
            self._window.status.say(f"Saved {path}. {_caveat(mapped)}".strip())

    def _ask_to_dump(self) -> None:
        kinds, source = {".mmondump": "mmon dump"}, self._session.source
        dialog = save_dialog(self._window, self._window.settings, "Save As Dump", self._name, kinds)
        handshake = None
        if isinstance(source, Handshaking):
            why_not = _PAST if self._store.state.past else source.cannot_handshake()
            handshake = add_choice(dialog, "&Handshake with Mapper", _HANDSHAKE_TIP, why_not)
        if source.description.kind == "dump":
            dialog.replaceable = [self._opened.word]
        dialog.fileSelected.connect(lambda path: self.save_dump(path, bool(handshake and handshake.isChecked())))
        dialog.open()

    def save_dump(self, path: str, handshake: bool) -> None:
        from mmon.topology.diff.labels import with_absent

        arrangement, monitored = self.edits.arrangement, self._store.state.monitored
        if monitored:
            # The dump has the lost nodes, but not those that only a baseline or a later moment has.
            arrangement = with_absent(monitored.tracker.saved().fabric, arrangement, self.edits.nodes.values())

        def done(dumped: Snapshot) -> None:
            self._window.status.say(f"Saved {path}.")
            self._application.add_recent(path)
            if dumped.fabric:
                self.edits.mark_saved(arrangement)
            elif self._store.state.map.overlay:
                show_error(self._window, "The dump has no map", f"{path} is saved, but without a map. {dumped.no_map}")

        def failed(error: MmonError) -> None:
            if isinstance(error, MapperSilent):
                self._offer_choice(path, error)
            else:
                self._failed(error)

        self._session.save_dump(path, handshake, arrangement, *self._tracked(done, failed))

    def _ask_to_save_recording(self) -> None:
        kinds, span = {".mmonrec": "mmon recording"}, self._store.options.span
        name = f"{self._name}-part" if span else self._name
        dialog = save_dialog(self._window, self._window.settings, "Save As Recording", name, kinds)
        text, why_not = (f"&Only the span {span_text(*span)}", "") if span else ("&Only the span", "No span is chosen.")
        only_span = add_choice(dialog, text, "Otherwise all that is recorded is saved.", why_not)
        dialog.fileSelected.connect(lambda path: self.save_recording(path, span if only_span.isChecked() else None))
        dialog.open()

    def save_recording(self, path: str, span: tuple[float, float] | None) -> None:
        timeline, (start, end) = self._session.recording.timeline, span or (-math.inf, math.inf)
        assert timeline

        def done(_: None) -> None:
            self._window.status.say(f"Saved {path}.")
            self._application.add_recent(path)

        self.submit(lambda progress: timeline.save(path, start, end, progress), done)

    def _offer_choice(self, path: str, error: MapperSilent) -> None:
        cause = f"{str(error)[0].upper()}{str(error)[1:].rstrip('.')}."
        text = f"{cause}\n\nNothing is saved yet. Without the handshake, the map may be caught half-written."
        box = message_box(self._window, QMessageBox.Icon.Warning, "The mapper does not answer", text)
        for title, handshake in (("&Try Again", True), ("Dump &Without Handshake", False)):
            button = box.addButton(title, QMessageBox.ButtonRole.AcceptRole)
            button.clicked.connect(lambda _=False, handshake=handshake: self.save_dump(path, handshake))
        box.addButton(QMessageBox.StandardButton.Cancel)
        box.open()

    def _ask_to_attach(self) -> None:
        attach = self._application.reopen_with
        ask_to_open(self._window, self._window.settings, "Add Routes or Counters", ANY_FILE, attach, many=True)
