"""The route to a host that has left the network, as far as it still goes."""

from dataclasses import replace

from mmon.model.fabric import End, Fabric, Link, Node
from mmon.model.routes import Trace, walk
from mmon.topology.routing import ComputedRoutes


def severed_route(
    fabric: Fabric, gone: list[Node], cut: list[Link], source: str, destination: str, known: Trace | None
) -> tuple[Fabric, Trace]:
    """The trace, and `fabric` with the nodes that it has lost standing uncabled, so that they can be named.

    It follows `known`, the route from before the loss. Without one, a route is computed as if nothing were `cut`.
    """
    present = replace(fabric, nodes=(*fabric.nodes, *gone))
    known = known or ComputedRoutes(_mended(present, cut)).trace(source, destination)

    def choose_exit(entry: End, crossed: int) -> int | str:
        if crossed < len(known.hops) and known.hops[crossed].node == entry.node:
            return known.hops[crossed].exit
        return f"nothing leads on from {present.by_id[entry.node].title}"

    trace = walk(present, source, destination, known.origin, choose_exit)
    lost = f"{present.by_id[destination].title} is no longer on the network"
    return present, replace(trace, problem=f"{trace.problem}; {lost}")


def _mended(fabric: Fabric, cut: list[Link]) -> Fabric:
    """A port that has another cable by now keeps it."""
    links, taken = list(fabric.links), set(fabric.link_at)
    for link in cut:
        if taken.isdisjoint(link.key):
            taken.update(link.key)
            links.append(link)
    return replace(fabric, links=tuple(links))
