"""Shows the state on the map, and carries out the commands that act on the map."""

from mmon.files.progress import Cancelled
from mmon.gui.state.options import ViewOptions
from mmon.gui.state.view_state import ViewState
from mmon.gui.wording import for_window
from mmon.gui.workspace.context import Context
from mmon.model.counters.display import focus_on
from mmon.model.overlay import Selection
from mmon.sources.periods import LoginRefused
from mmon.text import scaled

_MOST_DETAILS = 6


def _message(state: ViewState, options: ViewOptions) -> str:
    """Return why there is no map, or the banner above a map that is in doubt."""
    snapshot = state.snapshot
    if isinstance(state.failure, Cancelled):
        return "The scan was cancelled. Press F5 to scan again."
    if isinstance(state.failure, LoginRefused):
        return (
            f"{state.failure}\n\nmmon has stopped, since repeated refusals can lock an account. Press F5 to try again."
        )
    if state.failure:
        return f"{state.failure}\n\nmmon keeps trying." if state.source.live else str(state.failure)
    if snapshot is None:
        return "Reading the first sample…"
    if not options.mapping:
        return "Mapping is off. Turn it on in the tool bar to see the network."
    if state.map.geometry is None:
        return snapshot.no_map or "This source has no map. The Special menu lists what it does have."
    if why := snapshot.why_stale or snapshot.no_map:
        return f"Stale: {why}"
    return snapshot.why_incomplete


class MapController:
    def __init__(self, context: Context) -> None:
        self._store, self._view = context.store, context.map
        self.message = ""
        self._geometry: object = None
        view, store, session = context.map, context.store, context.session
        for name, handler in {
            "remap": lambda: session.sample(remap=True),
            "forget": session.forget_lost,
            "undo": view.undo_stack.undo,
            "redo": view.undo_stack.redo,
            "find": view.open_find,
            "relabel": lambda: view.relabel(store.options.selection.nodes[0]),
            "fit": view.fit,
            "zoom-in": view.zoom_in,
            "zoom-out": view.zoom_out,
        }.items():
            context.window.commands.handle(name, handler)
        view.undo_stack.canUndoChanged.connect(lambda can: store.change(can_undo=can))
        view.undo_stack.canRedoChanged.connect(lambda can: store.change(can_redo=can))
        view.selected.connect(lambda selection: store.set_options(store.options.with_selection(selection)))
        view.arranged.connect(lambda: store.change(labels=view.arrangement.labels))
        view.set_details(self._details)
        store.reveal_requested.connect(view.zoom_to)

    def show(self, state: ViewState, options: ViewOptions) -> None:
        view, geometry = self._view, state.map.geometry if options.mapping else None
        if geometry is not self._geometry:
            self._geometry = geometry
            view.show_geometry(geometry)
        self.message = for_window(_message(state, options))
        view.show_message(self.message)
        view.set_flags(state.map.flags)
        view.set_heat(state.map.heat)
        view.set_selection(options.selection)
        route = state.traced
        hops = Selection((route.source, route.destination), route.links) if route else None
        view.set_route(state.map.drawn_part(hops) if hops else state.log_routes)

    def _details(self, place: Selection) -> str:
        """Return the traffic and the findings of a node or link, for its tooltip."""
        state = self._store.state
        ports, lines = state.history.ports, []
        ends = focus_on(state.history, place, self._store.options.labels).ends if ports.latest else ()
        if ends and (traffic := ports.traffic(ends)):
            rates = zip(("Sends", "Receives"), traffic[-1][1:], strict=True)
            lines += [f"{title} {scaled(8 * rate, 'b/s')}" for title, rate in rates if rate is not None]
        nodes, links = set(place.nodes), set(place.links)
        geometry = state.map.geometry
        link = geometry.link_index.get(place.links[0]) if geometry and place.links else None
        for finding in state.findings:
            more = geometry.link_indices(finding.more_links) if geometry and finding.more_links and links else ()
            if links.intersection(finding.place.links) or nodes.intersection(finding.place.nodes) or link in more:
                lines.append(f"{finding.severity.capitalize()}: {finding.text}")
        return "\n".join(lines[:_MOST_DETAILS])
