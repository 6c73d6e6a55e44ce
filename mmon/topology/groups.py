"""Finds a fabric's tiers, and the hosts or switches that are cabled alike."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from mmon.model.fabric import Fabric
from mmon.text import natural


class Group(NamedTuple):
    switches: frozenset[str]
    """Those that the commonest kind of member is cabled to."""
    members: list[str]


def groups_by_switches(cabled_to: Mapping[str, Iterable[str]]) -> list[Group]:
    """Group the keys that are cabled to the same switches, or to at least half of them.

    A stray cable therefore does not join two groups, and a missing one does not split any.
    """
    alike: dict[frozenset[str], list[str]] = {}
    for member, each in cabled_to.items():
        alike.setdefault(frozenset(each), []).append(member)
    groups: list[Group] = []
    groups_at: dict[str, list[int]] = {}
    for switches, members in sorted(alike.items(), key=lambda item: (-len(item[1]), -len(item[0]), min(item[1]))):
        shared = Counter(number for switch in switches for number in groups_at.get(switch, ()))
        best = min(shared, key=lambda number: (-shared[number], number), default=None)
        if best is not None and 2 * shared[best] >= len(switches):
            groups[best].members.extend(members)
            continue
        for switch in switches:
            groups_at.setdefault(switch, []).append(len(groups))
        groups.append(Group(switches, members))
    return groups


class Tiers:
    """The switches by their distance from the leaves, which are tier 0. One that no leaf reaches has no tier."""

    def __init__(self, fabric: Fabric) -> None:
        self.trunks: dict[str, dict[str, int]] = {switch.id: {} for switch in fabric.switches}
        """For each switch, how many cables it has to each other switch."""
        self.hosts: dict[str, list[str]] = {switch: [] for switch in self.trunks}
        adapters = {host.id for host in fabric.hosts}
        for end, other, _ in fabric.links:
            a, b = end.node, other.node
            at_a, at_b = self.trunks.get(a), self.trunks.get(b)
            if at_a is not None and at_b is not None:
                if a != b:
                    at_a[b] = at_b[a] = at_a.get(b, 0) + 1
            elif at_a is not None and b in adapters:
                self.hosts[a].append(b)
            elif at_b is not None and a in adapters:
                self.hosts[b].append(a)
        leaves = self._leaves(fabric)
        self.tier = self._distances(leaves)
        if empty := self._empty_leaves(leaves):
            self.tier = self._distances([*leaves, *empty])

    def _leaves(self, fabric: Fabric) -> list[str]:
        """Return the switches with hosts, but not a spine with a few: that is cabled to fuller leaves."""
        leaves: dict[str, None] = {}
        with_hosts = [switch for switch, hosts in self.hosts.items() if hosts]
        for switch in sorted(with_hosts, key=lambda each: (-len(self.hosts[each]), natural(fabric.by_id[each].title))):
            if sum(far in leaves for far in self.trunks[switch]) < 2:
                leaves[switch] = None
        return list(leaves)

    def _distances(self, leaves: list[str]) -> dict[str, int]:
        tier, queue = dict.fromkeys(leaves, 0), list(leaves)
        for switch in queue:
            for far in self.trunks[switch]:
                if far not in tier:
                    tier[far] = tier[switch] + 1
                    queue.append(far)
        return tier

    def _empty_leaves(self, leaves: list[str]) -> list[str]:
        """Return the switches without hosts that are cabled to the spines of some leaf, and to no other switch."""
        spine_sets: dict[str, list[frozenset[str]]] = {}
        for spines in {frozenset(self.trunks[leaf]) for leaf in leaves}:
            for spine in spines:
                spine_sets.setdefault(spine, []).append(spines)
        return [
            switch
            for switch, tier in self.tier.items()
            if tier == 2
            and any(
                spines.issuperset(self.trunks[switch]) and 2 * len(self.trunks[switch]) >= len(spines)
                for spines in spine_sets.get(next(iter(self.trunks[switch])), ())
            )
        ]

    def uplinks(self, switch: str) -> dict[str, int]:
        """Return how many cables a switch has to each switch of the tier above."""
        above = self.tier[switch] + 1
        return {far: count for far, count in self.trunks[switch].items() if self.tier[far] == above}

    def downlinks(self, switch: str) -> int:
        """Return how many cables a switch has to hosts and to the tier below."""
        tier = self.tier[switch]
        return len(self.hosts[switch]) + sum(n for far, n in self.trunks[switch].items() if self.tier[far] < tier)
