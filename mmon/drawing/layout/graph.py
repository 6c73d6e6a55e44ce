"""Reduces a fabric to a graph of switches, each with the hosts that are drawn with it."""

from collections import deque
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace

from mmon.model.fabric import Fabric
from mmon.text import natural

Graph = Mapping[str, Collection[str]]


@dataclass(frozen=True)
class LayoutGraph:
    neighbours: Mapping[str, Collection[str]]
    """The other switches that each switch is cabled to. Its order is the order to draw them in."""
    hosts: Mapping[str, list[str]]
    """By switch, in port order. Routers count as hosts here."""
    unattached: list[str]
    """Hosts with no cable to a switch. Those cabled to each other are adjacent."""


def distances(graph: Graph, starts: Iterable[str]) -> dict[str, int]:
    """Return the hops from the nearest start, in breadth-first order."""
    found = dict.fromkeys(starts, 0)
    waiting = deque(found)
    while waiting:
        node = waiting.popleft()
        for other in graph[node]:
            if other not in found:
                found[other] = found[node] + 1
                waiting.append(other)
    return found


def components(graph: Graph) -> list[list[str]]:
    """Return the connected parts, each in the graph's order."""
    first: dict[str, str] = {}
    parts: dict[str, list[str]] = {}
    for node in graph:
        if node not in first:
            first.update(dict.fromkeys(distances(graph, [node]), node))
        parts.setdefault(first[node], []).append(node)
    return list(parts.values())


def without_nodes(fabric: Fabric, hidden: Collection[str]) -> Fabric:
    nodes = tuple(node for node in fabric.nodes if node.id not in hidden)
    links = tuple(link for link in fabric.links if link.a.node not in hidden and link.b.node not in hidden)
    return replace(fabric, nodes=nodes, links=links)


def layout_graph_of(fabric: Fabric) -> LayoutGraph:
    """Return the graph to lay out.

    Nothing here depends on the order of the records, or on what a Myrinet's switches are called.
    """
    cables: dict[str, list[tuple[int, str]]] = {node.id: [] for node in fabric.switches}
    homes: dict[str, tuple[int, str, int]] = {}
    direct: dict[str, list[str]] = {}
    for first, second, _ in fabric.links:
        a, b = first.node, second.node
        at_a, at_b = cables.get(a), cables.get(b)
        if at_a is not None and at_b is not None:
            if a != b:
                at_a.append((first.port, b))
                at_b.append((second.port, a))
        elif at_a is not None or at_b is not None:
            switch, host = (second, first) if at_a is None else (first, second)
            if host.node not in homes or host.port < homes[host.node][0]:
                homes[host.node] = (host.port, switch.node, switch.port)
        else:
            direct.setdefault(a, []).append(b)
            direct.setdefault(b, []).append(a)
    ported: dict[str, list[tuple[int, str]]] = {switch: [] for switch in cables}
    for host_id, (_, switch_id, port) in homes.items():
        ported[switch_id].append((port, host_id))
    hosts = {switch: [host for _, host in sorted(found)] for switch, found in ported.items()}
    graph = {switch: dict.fromkeys([other for _, other in sorted(found)]) for switch, found in cables.items()}

    loose = (node for node in fabric.nodes if node.kind != "switch" and node.id not in homes)
    named = dict.fromkeys(node.id for node in sorted(loose, key=lambda node: (natural(node.title), node.id)))
    pairs = components({host: [other for other in direct.get(host, ()) if other in named] for host in named})
    unattached = [host for part in pairs for host in part]
    return LayoutGraph({switch: graph[switch] for switch in _ordered(fabric, graph, hosts)}, hosts, unattached)


def _ordered(fabric: Fabric, graph: Graph, hosts: Mapping[str, list[str]]) -> list[str]:
    nodes = fabric.by_id
    leaves = sorted((s for s in graph if hosts[s]), key=lambda s: (natural(nodes[hosts[s][0]].title), hosts[s][0]))
    reached = distances(graph, leaves)
    order = [*reached, *sorted((switch for switch in graph if switch not in reached), key=natural)]
    if fabric.network == "infiniband":
        order.sort(key=lambda switch: natural(nodes[switch].name))
    return order
