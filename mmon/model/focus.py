"""The ports whose counters belong to a selection on the map."""

from collections.abc import Mapping
from dataclasses import dataclass

from mmon.model.fabric import End, Fabric
from mmon.model.history import History
from mmon.model.overlay import Place
from mmon.model.units import counted

_ENDS_APART = 4
# They are added up on the GUI thread, with every sample.
_MOST_ENDS = 1000


@dataclass(frozen=True)
class Focus:
    title: str = ""
    ends: tuple[End, ...] = ()
    """The ports whose traffic is meant. For a link it is one end, since the other sees the same bytes."""
    groups: tuple[tuple[str, tuple[End, ...]], ...] = ()
    """Titled sets of ports to show counters for: each end of a link, or a whole switch."""
    capacity: float | None = None
    """Bytes per second each way; None if any rate is unknown."""
    refusal: str = ""
    """Why there are no `ends`, though the selection has counters."""


def focus_on(history: History, place: Place, labels: Mapping[str, str]) -> Focus:
    """With nothing selected, it is the host that the fabric was seen from, or else every port."""
    counters, fabric = history.ports.latest, history.latest.fabric if history.latest else None
    if counters is None:
        return Focus()

    def name(node: str) -> str:
        known = fabric.by_id.get(node) if fabric else None
        return labels.get(node) or (known.title if known else counters.titles.get(node) or node)

    def apart(ends: tuple[End, ...]) -> tuple[tuple[str, tuple[End, ...]], ...]:
        if len(ends) > _ENDS_APART:
            return ((f"Sum of {counted(len(ends), 'port')}", ends),)
        return tuple((f"{name(end.node)}/{end.port}", (end,)) for end in ends)

    if place.links:
        groups = apart(place.links[0])
        near = place.links[0][:1]
        return Focus(f"{groups[0][0]} to {groups[1][0]}", near, groups, _capacity(fabric, near))
    nodes = place.nodes or ((fabric.own,) if fabric and fabric.own and history.ports.ends_of(fabric.own) else ())
    ends = tuple(end for node in nodes for end in history.ports.ends_of(node)) if nodes else counters.ends
    title = "All ports" if not nodes else name(nodes[0]) if len(nodes) == 1 else counted(len(nodes), "node")
    if len(ends) > _MOST_ENDS:
        advice = "Select a host, switch or link on the map." if fabric else "`mmon counters` lists each of them."
        return Focus(title, refusal=f"{len(ends):,} ports are too many to add up. {advice}")
    return Focus(title, ends, apart(ends), _capacity(fabric, ends))


def _capacity(fabric: Fabric | None, ends: tuple[End, ...]) -> float | None:
    links = [fabric.link_at[end] for end in ends if end in fabric.link_at] if fabric else []
    rates = [link.rate.bits for link in links if link.rate and link.rate.bits]
    return sum(rates) / 8 if rates and len(rates) == len(links) else None
