"""Turns a fabric into arrays of positions, ready to draw. This is the slow part of showing a map."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from itertools import chain

import numpy as np

from mmon.drawing.captions import frame_titles
from mmon.drawing.layout.graph import without_nodes
from mmon.drawing.layout.placing import lay_out
from mmon.drawing.layout.plan import BODY_HEIGHT, CHIP_SIZE, Layout
from mmon.drawing.scene import Floats, Indices, Mask
from mmon.model.cache import Cache
from mmon.model.chassis import chassis_of
from mmon.model.fabric import Kind, Link, LinkKey, Node
from mmon.model.finding import MoreLinks
from mmon.model.overlay import Mark, Overlay

KINDS: tuple[Kind, ...] = ("switch", "host", "router", "aggregator")
_MOST_HOST_ARCS = 12
_MOST_BLOCKING_TESTS = 1_000_000

Marked = dict[str, tuple[Indices, Indices]]
"""The nodes and the links that have each style of mark."""


class LinkPath(IntEnum):
    """How a cable runs."""

    DIRECT = 0
    RACK = 1
    TIERS = 2
    LOOP = 3


@dataclass(frozen=True, eq=False)
class MapGeometry:
    """A laid-out fabric as arrays.

    Nodes and links are known by their index here. Each link's first end is its switch, if it has only one.
    """

    overlay: Overlay
    show_aggregators: bool
    layout: Layout
    nodes: tuple[Node, ...]
    links: tuple[Link, ...]
    node_index: Mapping[str, int]

    points: Floats
    widths: Floats
    kinds: Indices
    """Into KINDS."""
    homes: Indices
    """-1 for a node that is drawn with no switch."""
    lanes: Floats
    """NaN for a node that is in no rack."""
    frames: Indices

    ends: Indices
    ports: Indices
    paths: Indices
    end_offsets: Floats
    """For each end, how far from the middle of its switch the cable meets it."""
    shifts: Floats
    """Each link's place among those between the same two nodes, counted from the middle one."""
    bundled: Mask
    """Links that a pod's trunk stands for."""
    bowed: Mask
    """Links that would run through another switch if they were straight, and seem to end there."""
    shared_titles: frozenset[str]
    titles: tuple[tuple[str, ...], ...]
    """The forms of each frame's title, longest first."""

    @cached_property
    def is_switch(self) -> Mask:
        return np.asarray(self.kinds == 0)

    @cached_property
    def is_chip(self) -> Mask:
        return np.asarray(self.widths == CHIP_SIZE)

    @cached_property
    def to_host(self) -> Mask:
        return ~self.is_switch[self.ends[:, 1]]

    @cached_property
    def cables_per_switch(self) -> float:
        """The mean number of unbundled cables between switches."""
        return float((~self.to_host & ~self.bundled).sum() / max(1, self.is_switch.sum()))

    @cached_property
    def racked(self) -> Mask:
        return np.asarray(self.paths == LinkPath.RACK)

    @cached_property
    def banded(self) -> Mask:
        """Links between the two rows of one pod."""
        has_band = np.array([*(frame.band is not None for frame in self.layout.frames), False])
        a, b = self.frames[self.ends].T
        return np.asarray((a == b) & has_band[a] & ~self.to_host & (self.paths == LinkPath.TIERS))

    @cached_property
    def has_racks(self) -> bool:
        return bool(self.racked.any())

    @cached_property
    def own(self) -> int:
        """The index of our own host, or -1 if there is none."""
        own = self.node_index.get(self.overlay.fabric.own or "", -1)
        return -1 if own < 0 or self.is_switch[own] else own

    @cached_property
    def node_marks(self) -> Mapping[int, Mark]:
        marks = self.overlay.node_marks
        return {self.node_index[node]: mark for node, mark in marks.items() if node in self.node_index}

    @cached_property
    def link_index(self) -> Mapping[LinkKey, int]:
        return {link.key: place for place, link in enumerate(self.links)}

    @cached_property
    def link_marks(self) -> Mapping[int, Mark]:
        marks = self.overlay.link_marks
        return {self.link_index[link]: mark for link, mark in marks.items() if link in self.link_index}

    @cached_property
    def marked(self) -> Marked:
        found: dict[str, tuple[list[int], list[int]]] = {}
        for side, marks in enumerate((self.node_marks, self.link_marks)):
            for index, mark in marks.items():
                found.setdefault(mark, ([], []))[side].append(index)
        return {mark: (np.array(nodes, np.intp), np.array(links, np.intp)) for mark, (nodes, links) in found.items()}

    @cached_property
    def has_mark(self) -> Mask:
        """Links that are dead, or differ in a compare."""
        found = np.zeros(len(self.links), dtype=bool)
        found[list(self.link_marks)] = True
        return found

    @cached_property
    def link_frames(self) -> Indices:
        """A row for each end."""
        return self.frames[self.ends].T.copy()

    @cached_property
    def half_sizes(self) -> dict[bool, tuple[float, Floats]]:
        """Where `ArrangedMap` keeps the nodes' sizes, since a drag makes a new one at each step."""
        return {}

    @cached_property
    def frame_corners(self) -> Floats:
        return np.array([frame.box for frame in self.layout.frames]).reshape(-1, 2, 2)

    @cached_property
    def machines(self) -> Mapping[str, list[int]]:
        """The adapters of each host that has several."""
        counts = Counter([node.host for node in self.nodes if node.kind == "host"])
        adapters: dict[str, list[int]] = {host: [] for host, count in counts.items() if host and count > 1}
        for index, node in enumerate(self.nodes if adapters else ()):
            if node.host in adapters and node.kind == "host":
                adapters[node.host].append(index)
        return adapters

    @cached_property
    def chassis(self) -> Mapping[int, str]:
        """The name of the chassis of each switch that is one of its several chips."""
        found = chassis_of(self.overlay.fabric.switches)
        return {self.node_index[chip]: name for name, chips in found.items() for chip in chips}

    @cached_property
    def common_titles(self) -> frozenset[str]:
        """The forms of title that several frames have, such as a rail's name alone."""
        counts = Counter(form for forms in self.titles for form in set(forms))
        return frozenset(form for form, count in counts.items() if count > 1)

    def prepare(self) -> None:
        """Work out what takes a pass over the nodes, so that the GUI thread need not when it first draws."""
        _ = self.machines, self.chassis, self.marked, self.has_mark, self.banded, self.link_frames

    def chassis_chips(self, node: int) -> list[int]:
        """Return all the chips of a switch's chassis; none if it is a box of its own."""
        return [chip for chip, name in self.chassis.items() if name == self.chassis.get(node)]

    @cached_property
    def shows_host_arcs(self) -> bool:
        """Whether so few hosts have several adapters that lines between those can always be shown."""
        return self.layout.roomy and 0 < sum(len(found) - 1 for found in self.machines.values()) <= _MOST_HOST_ARCS

    def link_indices(self, more: MoreLinks) -> Indices:
        """Return those of a finding's further links that are on the map."""
        found = self._cache.get(_indices_of, more.keys, self.link_index)[more.places]
        return found[found >= 0]

    @cached_property
    def _cache(self) -> Cache:
        return Cache()

    def node_mask(self, nodes: Indices | list[int]) -> Mask:
        chosen = np.zeros(len(self.nodes), dtype=bool)
        chosen[nodes] = True
        return chosen

    def links_of(self, nodes: Indices | list[int]) -> Indices:
        chosen = self.node_mask(nodes)
        return np.flatnonzero(chosen[self.ends[:, 0]] | chosen[self.ends[:, 1]])


def _indices_of(keys: Sequence[LinkKey], index: Mapping[LinkKey, int]) -> Indices:
    return np.array([index.get(key, -1) for key in keys], dtype=np.intp)


def geometry_of(overlay: Overlay, earlier: MapGeometry | None = None, show_aggregators: bool = False) -> MapGeometry:
    """Lay out an overlay and return its geometry.

    Nodes of `earlier` keep their places; if nothing changed, `earlier` is the result.
    """
    if earlier and (earlier.show_aggregators, earlier.overlay.fabric) == (show_aggregators, overlay.fabric):
        before = earlier.overlay
        if before is overlay or (before.node_marks, before.link_marks) == (overlay.node_marks, overlay.link_marks):
            return earlier
        return replace(earlier, overlay=overlay)
    hidden = () if show_aggregators else overlay.fabric.aggregator_ids
    fabric = without_nodes(overlay.fabric, hidden) if hidden else overlay.fabric
    layout = lay_out(fabric, earlier.layout if earlier else None)
    index = {node.id: place for place, node in enumerate(fabric.nodes)}
    spots = [layout.spots[node] for node in index]
    points = np.array([[spot.x for spot in spots], [spot.y for spot in spots]], dtype=float).T.copy()
    widths = np.array([spot.width for spot in spots], dtype=float)
    kinds = np.array([KINDS.index(node.kind) for node in fabric.nodes], dtype=np.intp)
    homes = np.array([index.get(spot.home, -1) for spot in spots], dtype=np.intp)
    lanes = np.array([spot.lane for spot in spots], dtype=float)
    frames = np.array([spot.frame for spot in spots], dtype=np.intp)
    tiered = np.array([spot.tiered for spot in spots], dtype=bool)

    flat = chain.from_iterable((index[a.node], a.port, index[b.node], b.port) for a, b, _ in fabric.links)
    table = np.fromiter(flat, dtype=np.intp, count=4 * len(fabric.links)).reshape(-1, 2, 2)
    backwards = kinds[table[:, 0, 0]] > kinds[table[:, 1, 0]]
    backwards |= (kinds[table[:, 0, 0]] == kinds[table[:, 1, 0]]) & (table[:, 0, 0] > table[:, 1, 0])
    table[backwards] = table[backwards, ::-1]
    ends, ports = table[:, :, 0].copy(), table[:, :, 1].copy()
    a, b = ends.T
    at_home = homes[b] == a
    paths = np.select(
        [a == b, at_home & ~np.isnan(lanes[b]), tiered[a] & tiered[b] & (at_home | (kinds[b] == 0))],
        [LinkPath.LOOP, LinkPath.RACK, LinkPath.TIERS],
        LinkPath.DIRECT,
    ).astype(np.intp)
    # A pod's leaves stand lowest in it, with or without hosts.
    lowest = np.full(len(layout.frames) + 1, -np.inf)
    np.maximum.at(lowest, frames[kinds == 0], points[kinds == 0, 1])
    is_leaf = (kinds == 0) & (points[:, 1] == lowest[frames])
    has_trunk = np.array([*(bool(frame.trunk) for frame in layout.frames), False])[frames]
    in_core = np.array([*(frame.kind == "core" for frame in layout.frames), False])[frames]
    rank, size = _ranks(a * len(spots) + b, ports[:, 0])
    shared = fabric.shared_titles
    members = [_by_frame(fabric.nodes, frames, len(layout.frames), chosen) for chosen in (kinds == 1, is_leaf)]
    return MapGeometry(
        overlay=overlay,
        show_aggregators=show_aggregators,
        layout=layout,
        nodes=fabric.nodes,
        links=fabric.links,
        node_index=index,
        points=points,
        widths=widths,
        kinds=kinds,
        homes=homes,
        lanes=lanes,
        frames=frames,
        ends=ends,
        ports=ports,
        paths=paths,
        end_offsets=_end_offsets(points, widths * (kinds == 0), ends, paths == LinkPath.TIERS),
        shifts=rank - (size - 1) / 2,
        bowed=_blocked(points, ends, (paths == LinkPath.DIRECT) & (kinds[b] == 0), points[kinds == 0]),
        bundled=(kinds[b] == 0) & ((has_trunk[a] & in_core[b]) | (has_trunk[b] & in_core[a])),
        shared_titles=shared,
        titles=frame_titles(layout.frames, members[0], members[1], shared),
    )


def _by_frame(nodes: tuple[Node, ...], frames: Indices, count: int, chosen: Mask) -> list[list[Node]]:
    return [[nodes[node] for node in np.flatnonzero(chosen & (frames == frame)).tolist()] for frame in range(count)]


def _blocked(points: Floats, ends: Indices, chosen: Mask, switches: Floats) -> Mask:
    start = points[ends[chosen, 0]]
    way = points[ends[chosen, 1]] - start
    length = np.maximum(np.hypot(way[:, :1], way[:, 1:]), 1.0)
    blocked = np.zeros(len(ends), dtype=bool)
    if len(start) * len(switches) > _MOST_BLOCKING_TESTS:
        blocked[chosen] = length[:, 0] > 1.9 * length.min()
        return blocked
    x, y = switches[:, 0] - start[:, :1], switches[:, 1] - start[:, 1:]
    along, aside = (x * way[:, :1] + y * way[:, 1:]) / length, (x * way[:, 1:] - y * way[:, :1]) / length
    blocked[chosen] = ((along > 1) & (along < length - 1) & (np.abs(aside) < BODY_HEIGHT)).any(axis=1)
    return blocked


def _ranks(groups: Indices, order_by: Floats | Indices) -> tuple[Indices, Indices]:
    """Return each item's place within its group, and the size of that group."""
    order = np.lexsort((order_by, groups))
    _, starts, sizes = np.unique(groups[order], return_index=True, return_counts=True)
    rank, size = np.empty_like(order), np.empty_like(order)
    rank[order] = np.arange(len(order)) - np.repeat(starts, sizes)
    size[order] = np.repeat(sizes, sizes)
    return rank, size


def _end_offsets(points: Floats, widths: Floats, ends: Indices, chosen: Mask) -> Floats:
    """Spread the cables along each edge of a switch in the order of their far ends, so parallel ones stay apart."""
    near, far = ends[chosen].ravel(), ends[chosen, ::-1].ravel()
    rank, size = _ranks(2 * near + (points[far, 1] > points[near, 1]), points[far, 0])
    end_offsets = np.zeros(ends.shape)
    end_offsets[chosen] = ((rank - (size - 1) / 2) * np.minimum(16, 0.86 * widths[near] / size)).reshape(-1, 2)
    return end_offsets
