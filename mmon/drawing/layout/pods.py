"""Divides a tree into pods, which are leaves with the switches that they share, and a core above them."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from math import ceil

from mmon.drawing.layout.graph import Graph, components

_MOST_STRAY_LINKS = 0.15
_LONGEST_ROW = 72
_SPLIT_ROW = 24


@dataclass(frozen=True)
class Pod:
    leaves: list[str]
    uppers: list[str]


@dataclass(frozen=True)
class Tree:
    pods: list[Pod]
    core: list[list[list[str]]]
    """Tiers from the bottom up, each as groups of switches that are cabled alike."""


def find_pods(graph: Graph, tiers: Mapping[str, int]) -> Tree:
    rows: list[list[str]] = [[] for _ in range(max(tiers.values()) + 1)]
    for switch in graph:
        rows[tiers[switch]].append(switch)
    pods = _clusters(graph, rows[0], rows[1])
    core = [
        [group.leaves for group in _clusters(graph, rows[tier], rows[tier - 1]) if group.leaves]
        for tier in range(2, len(rows))
    ]
    if not core and (hub := _hub(graph, pods)):
        return Tree([Pod(pod.leaves, []) if pod is hub else pod for pod in pods], [[hub.uppers]])
    if len(pods) == 1 and len(leaves := pods[0].leaves) > _LONGEST_ROW:
        step = ceil(len(leaves) / ceil(len(leaves) / _SPLIT_ROW))
        parts = [Pod(leaves[start : start + step], []) for start in range(0, len(leaves), step)]
        return Tree(parts, [[pods[0].uppers], *core])
    return Tree(pods, core)


def _hub(graph: Graph, pods: list[Pod]) -> Pod | None:
    """Return the pod whose upper switches join all the others, as in a director with hosts on some line cards."""
    pod_of = {upper: index for index, pod in enumerate(pods) for upper in pod.uppers}
    ends = Counter(pod for upper, pod in pod_of.items() for other in graph[upper] if pod_of.get(other, pod) != pod)
    if not ends:
        return None
    busiest, count = ends.most_common(1)[0]
    return pods[busiest] if count * 2 == ends.total() and count > len(pods[busiest].uppers) else None


def _majority(votes: list[int]) -> tuple[int, int]:
    """Return the commonest vote, and its count."""
    winner = max(dict.fromkeys(votes), key=votes.count, default=-1)
    return winner, votes.count(winner)


def _clusters(graph: Graph, members: list[str], shared: list[str]) -> list[Pod]:
    """Group `members` by which of `shared` they are cabled to. Votes keep a wrong cable from joining two groups."""
    allowed = set(shared)
    up = {member: [other for other in graph[member] if other in allowed] for member in members}
    down: dict[str, list[str]] = {other: [] for other in shared}
    group: dict[str, int] = {}
    for index, member in enumerate(members):
        best, votes = _majority([group[other] for other in up[member] if other in group])
        group[member] = best if votes and votes * 2 >= len(up[member]) else index
        for other in up[member]:
            group.setdefault(other, group[member])
            down[other].append(member)
    for side in (down, up):
        for switch, others in side.items():
            if others:
                group[switch] = _majority([group[other] for other in others])[0]
    stray = [group[member] != group[other] for member in members for other in up[member]]
    if sum(stray) > _MOST_STRAY_LINKS * len(stray):
        group = {switch: index for index, part in enumerate(components(up | down)) for switch in part}
    pods: dict[int, Pod] = {}
    for member in members:
        pods.setdefault(group[member], Pod([], [])).leaves.append(member)
    for other in shared:
        pods.setdefault(group.get(other, -1), Pod([], [])).uppers.append(other)
    return list(pods.values())
