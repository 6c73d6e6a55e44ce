"""The Events panel: each change that was seen, with its time, the newest first."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFileDialog, QMessageBox, QToolButton, QWidget

from mmon.files.errors import MmonError
from mmon.gui.file_dialogs import save_dialog
from mmon.gui.panels.change_list import Entry
from mmon.gui.panels.filtered_list import FilteredList
from mmon.gui.state.overview import events_in
from mmon.gui.theme import current
from mmon.gui.widgets import message_box, show_error
from mmon.gui.wording import for_window
from mmon.model.event import Event
from mmon.monitor.events import EventLog
from mmon.storage.settings import Settings
from mmon.text import counted
from mmon.topology.scope import Scope

_NOTHING_YET = "No events yet. While Continuous is on, each change to the map is listed here with its time."


class EventsPanel(FilteredList):
    event_chosen = Signal(object)
    """With the Event."""
    clear_requested = Signal()
    """The user has confirmed Clear. The owner of the log clears it, and shows the new one."""

    def __init__(self, settings: Settings | None = None, parent: QWidget | None = None) -> None:
        super().__init__("event", parent)
        self._settings = settings
        self._log = EventLog()
        self._scope: Scope | None = None
        self._shown: dict[int, tuple[Event, Entry]] = {}
        self.save_button = self._button("Save…", "save", "Save the events as text or CSV")
        self.save_button.clicked.connect(self.ask_to_save)
        self.clear_button = self._button("Clear", "close", "Clear the events")
        self.clear_button.clicked.connect(self.ask_to_clear)
        self.list.chosen.connect(self._choose)
        self.show_entries((), "", _NOTHING_YET, "events")

    def show_events(self, log: EventLog, scope: Scope | None = None) -> None:
        """List the events, or those of a scope. It costs nothing while they have not changed."""
        if log is self._log and scope is self._scope:
            return
        known = self._shown
        self._log, self._scope, self._shown = log, scope, {}
        for event in events_in(log, scope):
            old = known.get(event.serial)
            self._shown[event.serial] = old if old and old[0] is event else (event, _entry(event))
        caption = f"The log is full: {counted(log.dropped, 'event')} left out, repeats first." if log.dropped else ""
        hidden = len(log) - len(self._shown)
        others = f"The host list hides {counted(hidden, 'event')}." if hidden else ""
        entries = [entry for _, entry in reversed(self._shown.values())]
        self.show_entries(entries, f"{others} {caption}".strip(), others or _NOTHING_YET, "events")

    def ask_to_save(self) -> QFileDialog:
        dialog = save_dialog(
            self, self._settings or Settings(), "Save Events", "events", {".txt": "Text", ".csv": "CSV"}
        )
        dialog.fileSelected.connect(self.save)
        dialog.open()
        return dialog

    def save(self, path: str) -> None:
        try:
            listed = (event._replace(text=entry.text) for event, entry in self._shown.values())
            EventLog(dropped=self._log.dropped).with_events(listed).save(path)
        except MmonError as error:
            show_error(self, "Save Events", error)

    def ask_to_clear(self) -> QMessageBox:
        question = f"Clear {counted(len(self._log), 'event')}? This cannot be undone."
        box = message_box(self, QMessageBox.Icon.Question, "Clear Events", question)
        box.addButton("Clear", QMessageBox.ButtonRole.DestructiveRole).clicked.connect(self.clear_requested)
        box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Cancel))
        box.open()
        return box

    def _button(self, text: str, icon: str, purpose: str) -> QToolButton:
        button = QToolButton()
        button.setText(text)
        button.setIcon(current.icon(icon))
        button.setToolTip(purpose)
        button.setAccessibleName(purpose)
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.bar.addWidget(button)
        return button

    def _choose(self, serial: int) -> None:
        self.event_chosen.emit(self._shown[serial][0])


def _entry(event: Event) -> Entry:
    return Entry(
        event.serial, event.kind, for_window(event.text), f"{event.moment:%Y-%m-%d %H:%M:%S}", names=event.nodes
    )
