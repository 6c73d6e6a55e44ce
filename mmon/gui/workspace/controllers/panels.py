"""Builds each panel when it is first wanted, and shows the state in those that are in front."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication, QWidget

from mmon.gui.panel_factories import Panel, PanelContext
from mmon.gui.panel_table import PANELS, PanelRow
from mmon.gui.state.options import ViewOptions
from mmon.gui.state.view_state import ViewState
from mmon.gui.workspace.context import Context
from mmon.gui.workspace.docks import Docks
from mmon.model.finding import Finding
from mmon.model.overlay import Selection

# A right click in these offers to copy the names of what is selected.
_ABOUT_THE_MAP = ("findings", "cables", "details", "changes", "events", "route", "counters", "span")


class PanelController:
    def __init__(self, context: Context) -> None:
        self._store = context.store
        self._context = PanelContext(context.store, context.session, context.window.settings, self._show_lines)
        self._application = context.application
        self._for_screenshot = bool(context.launch.screenshot)
        self._built: dict[str, Panel] = {}
        self._opened_with: dict[str, object] = {}
        self.docks = Docks(context.window, self._build)
        self.docks.front_changed.connect(lambda names: self._store.change(front_panels=names))
        context.window.status.health.clicked.connect(self._show_health_details)
        context.map.selected.connect(self._raise_details)

    def show(self, state: ViewState, options: ViewOptions) -> None:
        if state.snapshot is None:
            return
        for row in PANELS:
            if self._reason_changed(row, state, options):
                if self._opened_with[row.name]:
                    self.docks.show_temporarily(row.name)
                else:
                    self.docks.hide_if_temporary(row.name)
            if row.name in options.front_panels:
                self._built[row.name].show(state, options)

    def show_only(self, names: Sequence[str]) -> None:
        """Open just these panels, even if Compare or Routes would open another."""
        for row in PANELS:
            self._reason_changed(row, self._store.state, self._store.options)
        self.docks.show_only(names)

    def open_usual(self, state: ViewState) -> None:
        """Open the panels that were last open for this kind of source, or else those that suit it."""
        snapshot = state.snapshot
        assert snapshot
        has_links = bool(snapshot.fabric and snapshot.fabric.links)
        events = ["events"] if state.source.live or state.has_events else []
        recorded = state.source.kind == "recording"
        if self.docks.cramped and (has_links or state.processor):
            self.docks.restore("narrow", [])
        elif state.processor:
            counts = any(value is not None for value in (snapshot.mcp_counters or {}).values())
            names = (
                ["debug"] if not counts else ["debug", "counters"] if state.processor.stop else ["counters", "debug"]
            )
            self.docks.restore("program", [*names, "registers"])
        elif recorded and snapshot.port_counters and has_links:
            self.docks.restore(
                "recording", ["findings", "counters", "cables", "details", "events", "plot"], ["findings"]
            )
        elif snapshot.board:
            self.docks.restore("board", ["counters", "findings", *events, "details"])
        elif snapshot.port_counters and has_links:
            self.docks.restore("fabric", ["findings", "counters", "cables", "details", *events], ["findings"])
        elif snapshot.port_counters:
            self.docks.restore("ports", ["counters", "findings"])
        else:
            detailed = snapshot.fabric is not None and snapshot.fabric.network == "infiniband"
            # Details waits for a selection, which a screenshot never gets.
            wanted = {
                "findings": state.findings,
                "details": detailed and not self._for_screenshot,
                "events": state.has_events,
            }
            at_right = ["findings", "details"] if detailed else []
            self.docks.restore("map", [name for name in wanted if wanted[name]], at_right)

    def save_settings(self) -> None:
        self.docks.save_layout()

    def _build(self, row: PanelRow) -> QWidget:
        panel = self._built[row.name] = row.factory(self._context)
        if row.name in _ABOUT_THE_MAP:
            panel.widget.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
            panel.widget.customContextMenuRequested.connect(partial(self._show_menu, panel.widget))
        return panel.widget

    def _show_menu(self, panel: QWidget, point: QPoint) -> None:
        from mmon.gui.panels.copy_menu import HasPlace, panel_menu

        drawn, options = self._store.state.map, self._store.options
        place = drawn.drawn_part(panel.selected_place() if isinstance(panel, HasPlace) else options.selection)
        menu = panel_menu(panel, drawn.overlay.fabric if drawn.overlay else None, place, options.labels)
        if menu.isEmpty():
            menu.deleteLater()
        else:
            menu.popup(panel.mapToGlobal(point))

    def _raise_details(self, selection: Selection) -> None:
        """Bring Details to the front for what the user selects on the map, unless another panel is showing that."""
        options = self._store.options
        # A right click asks for the menu, and what is chosen there shows in Findings.
        if QApplication.mouseButtons() & Qt.MouseButton.RightButton:
            return
        if not options.routes and (selection.nodes or (selection.links and "cables" not in options.front_panels)):
            self.docks.raise_if_open("details")

    def _show_lines(self, finding: Finding) -> None:
        self._application.show_lines(self._store.options.log_files, finding)

    def _reason_changed(self, row: PanelRow, state: ViewState, options: ViewOptions) -> bool:
        """Record the value of a row's `opens_with`, and return whether it is new."""
        old = self._opened_with.get(row.name)
        self._opened_with[row.name] = (row.opens_with(state, options) or None) if row.opens_with else None
        return self._opened_with[row.name] is not old

    def _show_health_details(self) -> None:
        state = self._store.state
        self.docks.show("changes" if state.map.baseline and not state.findings else "findings")
