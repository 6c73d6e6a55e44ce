"""Keeps the thresholds and this fabric's ignored cables the same in the options and in the settings."""

import os
from collections.abc import Mapping
from dataclasses import replace
from datetime import date

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QToolButton

from mmon.checks.policy import Policy
from mmon.gui.ignored_cables import IgnoreDialog, reason_text, until_text
from mmon.gui.state.options import ViewOptions
from mmon.gui.state.view_state import ViewState
from mmon.gui.widgets import tooltip
from mmon.gui.workspace.context import Context
from mmon.model.fabric import Network
from mmon.model.snapshot import Snapshot
from mmon.storage.ignore_lists import Ignored, IgnoreList, marks_of
from mmon.storage.settings import Settings

# Another window's or process's change, and the end of an ignored cable's last day, show within this time.
_REFRESH_MS = 2000
_MOST_IN_TIP = 12


def saved_policy(settings: Settings) -> Policy:
    """Return the part of the policy that holds for every fabric."""
    stored = settings.get("thresholds", dict[str, object]())
    thresholds = {name: most for name, most in stored.items() if isinstance(most, int) and 0 <= most < 1 << 64}
    seconds = settings.get("recent_seconds", 0)
    return Policy(thresholds, tuple(settings.strings("ignored")), window=seconds if 0 < seconds <= 1e9 else None)


def _save_thresholds(settings: Settings, old: Policy, new: Policy) -> None:
    """Save only what differs between two policies, since another window may have changed the rest."""

    def changed(stored: Mapping[str, object]) -> dict[str, object]:
        kept = {name: most for name, most in stored.items() if name in new.thresholds or name not in old.thresholds}
        return kept | dict(new.thresholds.items() - old.thresholds.items())

    if new.thresholds != old.thresholds:
        settings.update("thresholds", dict[str, object](), changed)
    if new.window != old.window:
        settings.set("recent_seconds", round(new.window or 0))


def _network_of(snapshot: Snapshot | None) -> Network | None:
    if snapshot and snapshot.fabric:
        return snapshot.fabric.network
    return "myrinet" if snapshot and snapshot.board else "infiniband" if snapshot and snapshot.port_counters else None


class PolicyController:
    def __init__(self, context: Context) -> None:
        self._window, self._store, self._settings = context.window, context.store, context.window.settings
        self.ignore_list = IgnoreList(self._settings, context.launch.saved_fabric)
        # Until there is a map, all that identifies a source is what it was opened as.
        word, options = context.opened.word, context.opened.options
        path = options.board or options.sysfs or (word if os.path.exists(word) else "")
        self._unmapped = frozenset([os.path.realpath(path)] if path else [] if word == "ib" else [word])
        self.ignore_list.marks = self._unmapped
        self._fabric: object = None
        self._policy, self._failure = self._store.options.policy, ""
        self.count = QToolButton(autoRaise=True)
        self.count.clicked.connect(lambda: self._ask(ignored_first=True))
        self._window.status.insertPermanentWidget(1, self.count)
        self._window.commands.handle("policy", self._ask)
        timer = QTimer(self._store, interval=_REFRESH_MS)
        timer.timeout.connect(self.refresh)
        timer.start()
        self.refresh()

    def show(self, state: ViewState, options: ViewOptions) -> None:
        """Put a changed policy in the settings, and find the ignored cables of a new map."""
        fabric = state.snapshot.fabric if state.snapshot else None
        if fabric and fabric is not self._fabric:
            self._fabric = fabric
            # What has been lost since still counts, so a power cut does not make it another fabric.
            self.ignore_list.marks = (self.ignore_list.marks - self._unmapped) | marks_of(fabric) or self._unmapped
        elif self._store.options.policy is self._policy:
            return
        self.refresh()

    def refresh(self) -> None:
        """Save what the user has changed in the options, and then give them all that the settings hold."""
        self._save(self._policy, self._store.options.policy)
        self._settings.refresh()
        entries = [entry for entry in self.ignore_list.read() if entry.holds_on(date.today())]
        saved, ignored = saved_policy(self._settings), tuple(entry.cable for entry in entries)
        policy = replace(self._store.options.policy, thresholds=saved.thresholds, window=saved.window, ignored=ignored)
        self._policy = self._store.options.policy if policy == self._store.options.policy else policy
        self._store.change(policy=self._policy)
        self._show_count(entries)
        if self._failure != self._settings.failure:
            self._failure = self._settings.failure
            self._window.status.say(self._failure)

    def _save(self, old: Policy, new: Policy) -> None:
        _save_thresholds(self._settings, old, new)
        if watched := set(old.ignored) - set(new.ignored):
            self.ignore_list.change(remove=watched)
        if added := [cable for cable in new.ignored if cable not in old.ignored]:
            self._ask_why(added)

    def _ask_why(self, cables: list[str]) -> None:
        """Ignore cables once they have a reason, so that a question left unanswered hides no fault."""

        def accepted() -> None:
            self.ignore_list.change(replace(dialog.entry(), cable=cable) for cable in cables)
            self.refresh()

        dialog = IgnoreDialog(Ignored(", ".join(cables)), self._window, named=True)
        dialog.accepted.connect(accepted)
        dialog.open()

    def _show_count(self, entries: list[Ignored]) -> None:
        lines = ["  ".join(filter(None, (each.cable, reason_text(each), until_text(each)))) for each in entries]
        self.count.setText(f"{len(entries):,} ignored")
        self.count.setToolTip(tooltip("\n".join([*lines[:_MOST_IN_TIP], "Click to see or change the list."])))
        self.count.setVisible(bool(entries))

    def _ask(self, ignored_first: bool = False) -> None:
        from mmon.gui.thresholds import PolicyDialog

        def accepted() -> None:
            _save_thresholds(self._settings, policy, dialog.policy())
            now = dialog.ignored.entries
            if tuple(now.values()) != entries:
                changed = [entry for entry in now.values() if entry not in entries]
                self.ignore_list.change(changed, [entry.cable for entry in entries if entry.cable not in now])
            self.refresh()

        self.refresh()
        latest, policy, entries = self._store.state.snapshot, self._store.options.policy, self.ignore_list.read()
        dialog = PolicyDialog(policy, entries, self._window, _network_of(latest))
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.tabs.setCurrentIndex(int(ignored_first))
        dialog.accepted.connect(accepted)
        dialog.open()
