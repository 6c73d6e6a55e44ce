"""Learns which adapters the hosts should have, and which leaf each of them should be on."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from mmon.checks.cabling.pattern import AGREEMENT, family_of, majority
from mmon.model.fabric import End, Fabric, Link, LinkKey
from mmon.text import natural
from mmon.topology.groups import groups_by_switches

Slots = frozenset[str]
"""A slot is an adapter's name within its host, as `mlx5_3`, or `mlx5_3/2` for a second port."""
_FEWEST_HOSTS = 3
"""Of two hosts that differ, neither is the pattern."""
_MOST_SETS = 32
"""Only the commonest sets of slots can be a pattern, which bounds the search."""


class HostCable(NamedTuple):
    adapter: End
    switch: End

    @property
    def key(self) -> LinkKey:
        return Link(self.adapter, self.switch).key


@dataclass(frozen=True)
class RailGroup:
    """Hosts of one kind that share their leaves."""

    hosts: list[str]
    leaves: Mapping[str, str]
    """By slot, the leaf that most of the hosts have it on."""


class Rails:
    """The pattern of a fabric's hosts. `groups` is empty where they are not cabled in rails."""

    def __init__(self, fabric: Fabric) -> None:
        self.cables = _host_cables(fabric) if _any_host_has_several(fabric) else {}
        """By host and slot. Empty where each host has one cable, as then there is no pattern."""
        self.expected = _expected_slots(self.cables)
        """By host, the slots that the hosts like it have."""
        kinds: dict[Slots, list[str]] = {}
        for host, slots in self.expected.items():
            if len(slots) > 1:
                kinds.setdefault(slots, []).append(host)
        self.groups: list[RailGroup] = []
        for hosts in kinds.values():
            groups = list(self._rail_groups(hosts))
            if any(len(set(group.leaves.values())) > 1 for group in groups):
                self.groups += groups
        self.rail_of_leaf: dict[str, str] = {}
        for group in sorted(self.groups, key=lambda group: -len(group.hosts)):
            for slot in sorted(group.leaves, key=natural):
                self.rail_of_leaf.setdefault(group.leaves[slot], slot)

    def _rail_groups(self, hosts: list[str]) -> Iterator[RailGroup]:
        leaves_of = {host: [cable.switch.node for cable in self.cables[host].values()] for host in hosts}
        for _, members in groups_by_switches(leaves_of):
            if len(members) < _FEWEST_HOSTS:
                continue
            found: dict[str, list[str]] = {}
            for host in members:
                for slot, cable in self.cables[host].items():
                    found.setdefault(slot, []).append(cable.switch.node)
            leaves = {
                slot: leaf for slot, each in found.items() if 2 * len(each) > len(members) and (leaf := majority(each))
            }
            agreeing = sum(found[slot].count(leaf) for slot, leaf in leaves.items())
            # One crossed pair is allowed for, so that it can be found in a small group.
            regular = agreeing >= AGREEMENT * (sum(map(len, found.values())) - 2)
            # Of two rails, one is left when a leaf is off.
            if regular and (len(set(leaves.values())) > 1 or len(found) == len(leaves) == 1):
                yield RailGroup(sorted(members, key=natural), leaves)


def _any_host_has_several(fabric: Fabric) -> bool:
    hosts = {node.id: node.host for node in fabric.nodes if node.host}
    cabled = [hosts[node] for a, b, _ in fabric.links for node in (a.node, b.node) if node in hosts]
    return len(set(cabled)) < len(cabled)


def _host_cables(fabric: Fabric) -> dict[str, dict[str, HostCable]]:
    """Return each named host's cables to switches. A host with two adapters of one name is left out."""
    cables: dict[str, dict[str, HostCable]] = {}
    unclear = set()
    by_id = fabric.by_id
    for a, b, _ in fabric.links:
        near, far = (b, a) if by_id[a.node].kind == "switch" else (a, b)
        node = by_id[near.node]
        if node.host and by_id[far.node].kind == "switch":
            slot = node.name.strip().removeprefix(node.host).strip() + (f"/{near.port}" if near.port > 1 else "")
            slots = cables.setdefault(node.host, {})
            if slot in slots:
                unclear.add(node.host)
            slots[slot] = HostCable(near, far)
    return {host: slots for host, slots in cables.items() if host not in unclear}


def _expected_slots(cables: Mapping[str, Mapping[str, HostCable]]) -> dict[str, Slots]:
    """Return for each host its own slots, or those of the commoner kind of host that it is a part of."""
    has = {host: (family_of(host), frozenset(slots)) for host, slots in cables.items()}
    kinds, everywhere = Counter(has.values()), Counter(slots for _, slots in has.values())
    families: dict[str, Counter[Slots]] = {}
    for (family, slots), count in kinds.items():
        families.setdefault(family, Counter())[slots] = count
    common = {family: counts.most_common(_MOST_SETS) for family, counts in families.items()}
    common_anywhere = everywhere.most_common(_MOST_SETS)

    def expected(family: str, slots: Slots) -> Slots:
        own = kinds[family, slots]
        for full, count in common[family]:
            # Many hosts with half the adapters or fewer are another model.
            rare = own == 1 or count >= 3 * own
            if slots < full and count >= max(own, _FEWEST_HOSTS) and (rare or 2 * len(slots) > len(full)):
                return full
        # Where names form no families, only a host that has nearly all of a common set is taken for one of its kind.
        if families[family].total() == 1:
            for full, count in common_anywhere:
                if slots < full and len(slots) >= AGREEMENT * len(full) and count > max(everywhere[slots], 2):
                    return full
        return slots

    answers = {kind: expected(*kind) for kind in kinds}
    return {host: answers[kind] for host, kind in has.items()}


def link_rails(fabric: Fabric) -> dict[LinkKey, str]:
    """Return the rail, such as `mlx5_3`, of each host's cable and each leaf's uplink. It is empty without rails.

    A host's cable has the rail of its adapter, so a crossed one differs from the others on its leaf.
    """
    rails = Rails(fabric)
    found: dict[LinkKey, str] = {}
    for leaf, rail in rails.rail_of_leaf.items():
        for port, far in fabric.peers[leaf].items():
            if fabric.by_id[far.node].kind == "switch":
                found[Link(End(leaf, port), far).key] = rail
    for group in rails.groups:
        for host in group.hosts:
            for slot, cable in rails.cables[host].items():
                if slot in group.leaves:
                    found[cable.key] = rails.rail_of_leaf[group.leaves[slot]]
    return found
