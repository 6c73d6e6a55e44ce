"""Works out the map to draw from the monitor's state and the baseline. It needs no Qt, and runs off the GUI thread."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from mmon.drawing.flags import Flags, finding_flags
from mmon.drawing.geometry import MapGeometry, geometry_of
from mmon.drawing.heat import Heat
from mmon.gui.state.options import ViewOptions
from mmon.model.fabric import Arrangement, Link, Node
from mmon.model.finding import Finding
from mmon.model.overlay import Overlay, Selection
from mmon.model.snapshot import Snapshot
from mmon.monitor.baseline import Baseline
from mmon.monitor.state import State

if TYPE_CHECKING:
    from mmon.checks.links.cables import CableTable

_GONE = ("dead", "missing")


@dataclass(frozen=True, eq=False)
class DrawnMap:
    snapshot: Snapshot | None = None
    """The sample whose map is drawn, which is not the latest while the map is held."""
    overlay: Overlay | None = None
    geometry: MapGeometry | None = None
    baseline: Baseline | None = None
    baseline_arrangement: Arrangement = field(default_factory=Arrangement)
    """The baseline's labels and positions, in the drawn ids."""
    has_aggregators: bool = False
    flags: Flags = field(default_factory=Flags)
    heat: Heat | None = None

    def drawn_part(self, selection: Selection) -> Selection:
        """Return the part of a selection that is on this map, which may be held and lack new nodes."""
        nodes = self.overlay.fabric.by_id if self.overlay else {}
        return Selection(
            tuple(node for node in selection.nodes if node in nodes),
            tuple(link for link in selection.links if link[0].node in nodes and link[1].node in nodes),
        )

    def lost(self) -> tuple[list[Node], list[Link]]:
        """Return the nodes and links that are drawn, but are dead or only in the baseline."""
        if self.overlay is None:
            return [], []
        nodes = [self.overlay.fabric.by_id[node] for node, mark in self.overlay.node_marks.items() if mark in _GONE]
        return nodes, [Link(*ends) for ends, mark in self.overlay.link_marks.items() if mark in _GONE]


class MapModel:
    """Holds the drawn map, and lays it out again only when its inputs change."""

    def __init__(self) -> None:
        self._map = DrawnMap()
        self._held: tuple[Snapshot, Overlay] | None = None
        self._drawn_from: tuple[Overlay | None, ViewOptions] = (None, ViewOptions())
        self._rails: tuple[MapGeometry, Heat] | None = None

    def update(self, state: State, remap: bool, options: ViewOptions) -> DrawnMap:
        """Return the map to draw. Without `remap`, it is still that of the sample that was drawn last."""
        if state.snapshot.fabric is not None and state.overlay is not None and (remap or self._held is None):
            self._held = (state.snapshot, state.overlay)
        if self._held is None:
            return self._map
        snapshot, tracked = self._held
        if self._is_current(tracked, options):
            self._map = replace(self._map, snapshot=snapshot)
        else:
            self._map = self._lay_out(snapshot, tracked, options)
            self._drawn_from = (tracked, options)
        return self._map

    def highlighted(
        self, drawn: DrawnMap, findings: Sequence[Finding], cables: "CableTable | None", options: ViewOptions
    ) -> DrawnMap:
        """Return a map with the flags of these findings, and its links coloured as the options ask."""
        if (geometry := drawn.geometry) is None:
            return drawn
        heat = None
        if options.link_colours == "rails":
            heat = self._rail_colours(geometry)
        elif options.link_colours == "load" and cables is not None:
            heat = Heat.of(geometry, cables.load, "Load")
        elif options.link_colours == "errors" and cables is not None:
            heat = Heat.of(geometry, cables.errors, "Errors")
        return replace(drawn, flags=finding_flags(findings, geometry, notes=True), heat=heat)

    def _rail_colours(self, geometry: MapGeometry) -> Heat:
        from mmon.checks.cabling.rails import link_rails

        if self._rails is None or self._rails[0] is not geometry:
            self._rails = (geometry, Heat.of_rails(geometry, link_rails(geometry.overlay.fabric)))
        return self._rails[1]

    def _is_current(self, tracked: Overlay, options: ViewOptions) -> bool:
        old_tracked, old = self._drawn_from
        # Only a compare words anything with the labels.
        same_labels = options.baseline is None or options.labels == old.labels
        same_options = options.baseline is old.baseline and options.aggregators == old.aggregators
        return tracked is old_tracked and same_options and same_labels

    def _lay_out(self, snapshot: Snapshot, tracked: Overlay, options: ViewOptions) -> DrawnMap:
        overlay, arrangement, baseline = tracked, Arrangement(), options.baseline
        assert snapshot.fabric
        if baseline and baseline.plan:
            from mmon.checks.cabling.planned import PlanComparison

            overlay = PlanComparison(baseline.plan, snapshot.fabric).overlay
        elif baseline and baseline.fabric:
            from mmon.topology.diff.compare import superimpose

            overlay, ids = superimpose(baseline.fabric, snapshot.fabric, tracked, options.labels)
            arrangement = baseline.arrangement.under(ids)
        geometry = geometry_of(overlay, self._map.geometry, options.aggregators)
        geometry.prepare()
        has_aggregators = bool(overlay.fabric.aggregator_ids)
        return DrawnMap(snapshot, overlay, geometry, baseline, arrangement, has_aggregators)
