"""Works out which nodes and links of a map to flag for a list of findings, and which cables are suspects."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import get_args

import numpy as np

from mmon.drawing.geometry import MapGeometry, Marked
from mmon.drawing.scene import Indices
from mmon.model.fabric import End, Link, LinkKey
from mmon.model.finding import SEVERITIES, Cable, Finding, Severity, worst_first
from mmon.model.overlay import ChangeKind

_LOSSES = {kind for kind in get_args(ChangeKind) if kind.endswith("-missing")}


@dataclass(frozen=True, eq=False)
class Flags:
    """What findings put on one geometry, by its indices."""

    marked: Marked = field(default_factory=dict)
    """By severity, and under "suspect"."""
    absent: tuple[tuple[int, int], ...] = ()
    """The two nodes of each suspected cable that is not on the map. The second is -1 where only one is known."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Flags) and self._contents() == other._contents()

    def __hash__(self) -> int:
        return hash(self._contents())

    def _contents(self) -> tuple[object, ...]:
        return self.absent, *(
            (style, nodes.tobytes(), links.tobytes()) for style, (nodes, links) in self.marked.items()
        )

    @classmethod
    def of(
        cls, geometry: MapGeometry, severities: Mapping[str | LinkKey, Severity], suspects: Iterable[Cable] = ()
    ) -> "Flags":
        """Return the flags for some node ids and links. Those that are not on the map are left out."""
        found: dict[str, tuple[list[int], list[int]]] = {style: ([], []) for style in (*SEVERITIES, "suspect")}
        for key, severity in severities.items():
            index = geometry.node_index.get(key) if isinstance(key, str) else geometry.link_index.get(key)
            if index is not None:
                found[severity][0 if isinstance(key, str) else 1].append(index)
        absent: dict[tuple[int, int], None] = {}
        for cable in dict.fromkeys(suspects):
            ends = [(end.id, end.port) for end in cable if end and end.id in geometry.node_index]
            if links := _links_at(geometry, ends, whole=cable.a is None or cable.b is None or len(ends) == 2):
                # One that is drawn as dead or changed is more than a suspect.
                found["suspect"][1].extend(link for link in links if link not in geometry.link_marks)
            elif ends:
                first, second, *_ = *(geometry.node_index[node] for node, _ in ends), -1
                absent[first, -1 if second == first else second] = None
        marked = {
            style: (_sorted(nodes), _sorted(links))
            for style, (nodes, links) in found.items()
            if nodes or links or (style == "suspect" and absent)
        }
        return cls(marked, tuple(absent))


def _sorted(indices: list[int]) -> Indices:
    return np.array(sorted(set(indices)), dtype=np.intp)


def _links_at(geometry: MapGeometry, ends: Sequence[tuple[str, int | None]], whole: bool) -> list[int]:
    """Return the links that fit all that is known of a cable's ends. It is not `whole` if it names an absent node."""
    ported = [End(node, port) for node, port in ends if port is not None]
    if len(ported) == 2:
        link = geometry.link_index.get(Link(ported[0], ported[1]).key)
        return [] if link is None else [link]
    if not whole or not ends:
        return []
    nodes = [geometry.node_index[node] for node, _ in ends]
    # A switch with no port named has many cables, and the suspect is the one that it lacks.
    if len(ends) == 1 and not ported and geometry.is_switch[nodes[0]]:
        return []
    return [
        link
        for link in geometry.links_of(nodes[:1]).tolist()
        if set(nodes) <= set(geometry.ends[link].tolist()) and set(ported) <= set(geometry.links[link].key)
    ]


def _suspects(findings: Iterable[Finding]) -> Iterator[Cable]:
    for finding in findings:
        if finding.suspect:
            yield from finding.cables
        yield from _suspects(finding.echoes)


def finding_flags(findings: Sequence[Finding], geometry: MapGeometry, notes: bool = False) -> Flags:
    """Return the worst severity of each node and link with a finding, and the suspects."""
    severities: dict[str | LinkKey, Severity] = {}
    overlay = geometry.overlay
    for finding in reversed(worst_first(findings)):
        # A note that sums up many cables would put a mark on half of a real fabric.
        if finding.severity == "note" and (not notes or len(finding.place.links) > 1):
            continue
        places: Sequence[str | LinkKey] = finding.place.links or finding.place.nodes
        if finding.code in _LOSSES:
            # What is dead has a mark of its own, and so have its cables.
            places = [] if overlay.node_marks or overlay.link_marks else places
        severities |= dict.fromkeys(places, finding.severity)
    flags = Flags.of(geometry, severities, _suspects(findings))
    return _with_more_links(flags, findings, geometry) if any(each.more_links for each in findings) else flags


def _with_more_links(flags: Flags, findings: Sequence[Finding], geometry: MapGeometry) -> Flags:
    """Add the links that the findings are about but do not list. Each link keeps only its worst severity."""
    marked, free = dict(flags.marked), np.ones(len(geometry.links), dtype=bool)
    for severity in SEVERITIES:
        nodes, links = marked.pop(severity, (_sorted([]), _sorted([])))
        chosen = np.zeros_like(free)
        chosen[links] = True
        for finding in findings:
            if finding.more_links and finding.severity == severity:
                chosen[geometry.link_indices(finding.more_links)] = True
        if len(links := np.flatnonzero(chosen & free)) or len(nodes):
            marked[severity] = nodes, links
        free &= ~chosen
    return Flags(marked, flags.absent)
