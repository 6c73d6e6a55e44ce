"""Keeps track of a map's labels and positions: which are saved, and which belong to nodes that are not there."""

from dataclasses import replace

from mmon.gui.workspace.context import Context
from mmon.model.fabric import AbsentNode, Arrangement, Fabric, Node


class Edits:
    def __init__(self, context: Context) -> None:
        self._window, self._view, self._store = context.window, context.map, context.store
        self._saved = Arrangement()
        self._absent: tuple[AbsentNode, ...] = ()
        self._sought_in: Fabric | None = None
        self.nodes: dict[str, Node] = {}
        """Each node that has had a label or a position. It may since have gone off the map."""
        self._view.arranged.connect(self._edited)

    @property
    def arrangement(self) -> Arrangement:
        """That of the map, with the absent nodes of the files that it came from."""
        return replace(self._view.arrangement, absent=self._absent)

    def adopt(self, arrangement: Arrangement, undoable: bool = False) -> None:
        """Use labels and positions from a file where the user has given none. That is no edit."""
        if arrangement.absent:
            # A dump's lost nodes are drawn, and the user may take their labels away.
            overlay, arranged = self._store.state.map.overlay, {*arrangement.labels, *arrangement.positions}
            drawn = {overlay.fabric.by_id.get(id) for id in arranged} if overlay else set()
            absent = self.arrangement.over(arrangement).absent
            self._absent, self._sought_in = tuple(each for each in absent if each.node not in drawn), None
        arrangement = replace(arrangement, absent=())
        merged = self._view.arrangement.over(arrangement)
        if merged != self._view.arrangement:
            self._saved = self._saved.over(arrangement)
            (self._view.rearrange if undoable else self._view.set_arrangement)(merged)
            self._store.change(labels=self._view.arrangement.labels)
            self._edited()

    def restore_returned(self, fabric: Fabric | None) -> None:
        """Give the absent nodes that are on a new map their labels and positions again."""
        if self._absent and fabric and fabric is not self._sought_in:
            from mmon.topology.diff.labels import returned

            found = returned(fabric, self._absent)
            self.adopt(replace(found, absent=()), undoable=True)
            self._absent, self._sought_in = found.absent, fabric

    def take_over(self, other: "Edits") -> None:
        """Continue with the labels, positions and unsaved edits of a window that this one replaces."""
        self._view.set_arrangement(other._view.arrangement)
        self._store.change(labels=self._view.arrangement.labels)
        self._absent, self.nodes = other._absent, other.nodes
        self.mark_saved(other._saved)
        other._window.setWindowModified(False)

    def mark_saved(self, arrangement: Arrangement) -> None:
        self._saved = replace(arrangement, absent=())
        self._edited()

    def _edited(self) -> None:
        arrangement, overlay = self._view.arrangement, self._store.state.map.overlay
        drawn = overlay.fabric.by_id if overlay else {}
        self.nodes |= {id: drawn[id] for id in (*arrangement.labels, *arrangement.positions) if id in drawn}
        self._window.setWindowModified(arrangement != self._saved)
