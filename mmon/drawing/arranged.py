"""Applies the user's positions and labels to a map's geometry."""

from collections.abc import Iterable
from copy import copy
from functools import cache, cached_property
from itertools import groupby

import numpy as np

from mmon.drawing.captions import caption
from mmon.drawing.geometry import MapGeometry
from mmon.drawing.layout.plan import BODY_HEIGHT, CHIP_SIZE, SLOT_HEIGHT, SLOT_WIDTH, Box
from mmon.drawing.scene import Floats, Indices, Mask
from mmon.model.fabric import Arrangement
from mmon.model.overlay import Selection

ICON_WIDTH = 44.0
ICON_HEIGHT = 38.0
OWN_SIZE = 1.38
ROW_GAP = 5.0
"""Less than the gap between columns, so that a leaf's cells read as one stack."""
_FOLDED_BODY = 60.0
_FARTHEST = 1e7
_MANY_SELECTED = 100


class ArrangedMap:
    """A map as the user has arranged it. A host that has no position of its own follows its switch."""

    def __init__(self, geometry: MapGeometry, arrangement: Arrangement) -> None:
        self.geometry = geometry
        self.arrangement = arrangement
        self.points: Floats = geometry.points.copy()
        self.placed: Mask = np.zeros(len(geometry.nodes), dtype=bool)
        for node, (x, y) in arrangement.positions.items():
            if node in geometry.node_index and abs(x) < _FARTHEST and abs(y) < _FARTHEST:
                self.points[geometry.node_index[node]] = x, y
                self.placed[geometry.node_index[node]] = True
        following = np.flatnonzero((geometry.homes >= 0) & self.placed.take(geometry.homes) & ~self.placed)
        homes = geometry.homes[following]
        self.points[following] += self.points[homes] - geometry.points[homes]
        self.moved: Mask = self.placed.copy()
        self.moved[following] = True
        labels, nodes = arrangement.labels, geometry.nodes
        self.caption = cache(lambda node: caption(nodes[node], labels.get(nodes[node].id), geometry.shared_titles))
        self._many: tuple[Selection, Indices, Indices] | None = None

    def shifted(self, nodes: Indices, x: float, y: float) -> "ArrangedMap":
        """Return the map with some nodes, all of which have moved already, moved further. Its arrangement is not."""
        shifted = copy(self)
        shifted.points = self.points.copy()
        shifted.points[nodes] += x, y
        for name in ("spans", "lengths", "bounds"):
            vars(shifted).pop(name, None)
        return shifted

    def indices(self, selection: Selection) -> tuple[Indices, Indices]:
        """Return the nodes and links of a selection, without those that are not drawn. The last large one is kept."""
        if self._many and self._many[0] is selection:
            return self._many[1:]
        node_index, link_index = self.geometry.node_index, self.geometry.link_index if selection.links else {}
        nodes = np.array([at for at in map(node_index.get, selection.nodes) if at is not None], dtype=np.intp)
        links = np.array([at for at in map(link_index.get, selection.links) if at is not None], dtype=np.intp)
        if len(nodes) + len(links) > _MANY_SELECTED:
            self._many = (selection, nodes, links)
        return nodes, links

    def cell_heights(self, nodes: Indices) -> Floats:
        geometry = self.geometry
        hosts = np.where(np.isnan(geometry.lanes.take(nodes)), BODY_HEIGHT + 4, SLOT_HEIGHT - ROW_GAP)
        return np.where(
            geometry.is_switch.take(nodes), _FOLDED_BODY, np.where(geometry.is_chip.take(nodes), CHIP_SIZE, hosts)
        )

    def half_sizes(self, nodes: Indices, folded: bool, widening: float) -> Floats:
        """Return half the width and height of each node as drawn: a switch's body, and a host's icon or its cell."""
        kept = self.geometry.half_sizes
        if folded not in kept or kept[folded][0] != widening:
            kept[folded] = (widening, self._all_half_sizes(folded, widening))
        return kept[folded][1].take(nodes, axis=0)

    def _all_half_sizes(self, folded: bool, widening: float) -> Floats:
        geometry, nodes = self.geometry, np.arange(len(self.points))
        switch, width = geometry.is_switch[nodes], geometry.widths[nodes]
        if folded:
            return np.column_stack([width / 2, self.cell_heights(nodes) / 2])
        size = np.where(nodes == geometry.own, OWN_SIZE, np.where(geometry.is_chip[nodes], CHIP_SIZE / 32, 1.0))
        across = np.where(switch, width, ICON_WIDTH * size / widening)
        return np.column_stack([across / 2, np.where(switch, BODY_HEIGHT, ICON_HEIGHT * size) / 2])

    def named_above(self, nodes: Indices) -> Mask:
        """Return which hosts have their names above them, because their cable comes from below."""
        homes = self.geometry.homes[nodes]
        straight = np.isnan(self.geometry.lanes[nodes]) | self.placed[nodes]
        return np.asarray(straight & (homes >= 0) & (self.points[nodes, 1] < self.points[homes, 1] - 20))

    def with_hosts(self, nodes: Iterable[int]) -> Mask:
        """Return these nodes, and the hosts that go with those that are switches."""
        chosen = np.zeros(len(self.points), dtype=bool)
        chosen[list(nodes)] = True
        return chosen | ((self.geometry.homes >= 0) & chosen[self.geometry.homes])

    def box_round(self, nodes: Indices) -> Box:
        x, y = self.points[nodes].T
        reach = np.maximum(self.geometry.widths[nodes], SLOT_WIDTH) / 2
        return Box((x - reach).min(), y.min() - 0.7 * SLOT_HEIGHT, (x + reach).max(), y.max() + 0.7 * SLOT_HEIGHT)

    @cached_property
    def spans(self) -> tuple[Floats, Floats, Floats, Floats]:
        """The left, top, right and bottom of each link's ends."""
        (x, y), (a, b) = self.points.T, self.geometry.ends.T
        return np.minimum(x[a], x[b]), np.minimum(y[a], y[b]), np.maximum(x[a], x[b]), np.maximum(y[a], y[b])

    @cached_property
    def lengths(self) -> Floats:
        """The longer side of the box round each link's ends."""
        left, top, right, bottom = self.spans
        return np.maximum(right - left, bottom - top)

    @cached_property
    def frames(self) -> list[int]:
        """The frames that still have something in them."""
        return [int(frame) for frame in np.flatnonzero(np.bincount(self.geometry.frames[~self.moved] + 1)[1:])]

    @cached_property
    def chassis_rows(self) -> list[list[int]]:
        """Each run of one chassis's chips that stand side by side, where the layout put them."""
        geometry = self.geometry
        if not geometry.chassis:
            return []
        switches = np.flatnonzero(geometry.is_switch & ~self.moved)
        in_order = switches[np.lexsort(self.points[switches].T)].tolist()
        runs = groupby(in_order, lambda node: (geometry.chassis.get(node), self.points[node, 1], geometry.frames[node]))
        return [list(run) for (name, _, _), run in runs if name]

    @cached_property
    def bounds(self) -> Box:
        if not len(self.points):
            return Box(0, 0, 1, 1)
        boxes = [
            self.box_round(np.arange(len(self.points))),
            *(self.geometry.layout.frames[i].box for i in self.frames),
        ]
        lefts, tops, rights, bottoms = zip(*boxes, strict=True)
        return Box(float(min(lefts)), float(min(tops)), float(max(rights)), float(max(bottoms)))
