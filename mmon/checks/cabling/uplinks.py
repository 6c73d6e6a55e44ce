"""Finds the switches that have fewer uplinks than the others that are cabled like them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from statistics import median

from mmon.checks.cabling.pattern import AGREEMENT, cable_text, family_of, majority
from mmon.model.fabric import Fabric
from mmon.model.finding import Cable, Finding, Severity, cable_end
from mmon.model.names import Namer
from mmon.model.overlay import Selection
from mmon.text import counted, listed, natural
from mmon.topology.groups import Tiers, groups_by_switches

_FIX = (
    "Look at both ends: the cable is dead, unplugged, or was never laid; a map cannot tell which. "
    "Reseat or replace it. If the gap is intended, ignore that switch."
)
_FEWEST_TO_COUNT = 4
"""With fewer switches than this and no mesh, a different count is as likely to be the design."""

Uplinks = Mapping[str, Mapping[str, int]]


def missing_uplinks(fabric: Fabric, names: Namer) -> list[Finding]:
    """Return a finding for each short switch, tier by tier from the leaves. A fabric that is no tree has none."""
    tiers = Tiers(fabric)
    levels: dict[int, list[str]] = {}
    for switch, tier in tiers.tier.items():
        levels.setdefault(tier, []).append(switch)
    if not levels or not _is_tree(tiers, levels[0]):
        return []
    found = []
    for switches in levels.values():
        uplinks = {switch: cables for switch in switches if (cables := tiers.uplinks(switch))}
        # Where only a few switches of a tier lead further, what lies beyond them is no tier.
        if len(uplinks) >= AGREEMENT * len(switches):
            findings = _Tier(fabric, names, tiers, uplinks).findings()
            found += sorted(findings, key=lambda finding: natural(finding.headline))
    return found


def _is_tree(tiers: Tiers, leaves: Sequence[str]) -> bool:
    """Return whether the hosts are on leaves that are not cabled to each other, unlike in a torus or a dragonfly."""
    on_leaves = sum(len(tiers.hosts[leaf]) for leaf in leaves)
    far_tiers = [tiers.tier[far] for leaf in leaves for far in tiers.trunks[leaf]]
    all_hosts = sum(map(len, tiers.hosts.values()))
    return on_leaves >= AGREEMENT * all_hosts and far_tiers.count(1) >= AGREEMENT * len(far_tiers)


class _Tier:
    def __init__(self, fabric: Fabric, names: Namer, tiers: Tiers, uplinks: Uplinks) -> None:
        self._fabric, self._names, self._tiers, self._uplinks = fabric, names, tiers, uplinks
        self._totals = {switch: sum(cables.values()) for switch, cables in uplinks.items()}
        self._downlinks = {switch: tiers.downlinks(switch) for switch in uplinks}

    def findings(self) -> Iterator[Finding]:
        meshes: list[tuple[list[str], dict[str, int]]] = []
        ungrouped: list[str] = []
        for _, members in groups_by_switches(self._uplinks):
            if mesh := self._mesh(members):
                meshes.append((members, mesh))
                yield from self._gaps_in_mesh(members, mesh)
            elif len(members) >= _FEWEST_TO_COUNT:
                yield from self._short_counts(members, members)
            else:
                ungrouped += members
        yield from self._short_counts(ungrouped, list(self._uplinks))
        yield from self._missing_spines(meshes)

    def _mesh(self, members: Sequence[str]) -> dict[str, int]:
        """Return how many cables each member should have to each switch above, or nothing if they do not agree."""
        columns: defaultdict[str, dict[int, int]] = defaultdict(dict)
        pairs = Counter(chain.from_iterable(self._uplinks[member].items() for member in members))
        for (upper, count), votes in pairs.items():
            columns[upper][count] = votes
        mesh, agreeing = {}, 0
        for upper, counts in columns.items():
            if 2 * sum(counts.values()) >= len(members):
                votes, mesh[upper] = max((votes, count) for count, votes in counts.items())
                agreeing += votes
        # Where uplinks are dealt round the spines unevenly, no switch has the usual count to all of them.
        whole = sum(self._uplinks[member] == mesh for member in members)
        enough = len(members) > 1 and whole >= min(2, len(members) - 1)
        return mesh if enough and agreeing >= AGREEMENT * len(members) * len(mesh) else {}

    def _gaps_in_mesh(self, members: Sequence[str], mesh: Mapping[str, int]) -> Iterator[Finding]:
        usual = sum(mesh.values())
        for switch in members:
            has = self._uplinks[switch]
            gaps = {upper: count - has.get(upper, 0) for upper, count in mesh.items() if has.get(upper, 0) < count}
            if not gaps or not (severity := self._severity(switch, members, sum(gaps.values()), usual)):
                continue
            if len(gaps) == len(mesh) > 1 and has.keys() == mesh.keys() and len(set(has.values())) == 1:
                severity = "note"
            uppers = sorted(gaps, key=lambda upper: natural(self._names.node(upper)))
            cables = [cable for upper in uppers for cable in self._cables(switch, upper, gaps[upper], members, mesh)]
            lacks = listed(
                f"{f'{has[upper]} of {mesh[upper]}' if upper in has else 'none'} to {self._names.node(upper)}"
                for upper in uppers
            )
            detail = f"It has {lacks}."
            if extra := [self._names.node(upper) for upper, count in has.items() if count > mesh.get(upper, 0)]:
                detail += f" It has more than they do to {listed(extra)}, so a cable may be in the wrong switch."
            if ports := [cable_text(self._names, cable) for cable in cables if cable.a and cable.a.port is not None]:
                detail += f" By their pattern, look at {listed(ports, 4)}."
            yield self._finding(switch, usual, severity, detail, cables)

    def _cables(
        self, switch: str, upper: str, count: int, members: Sequence[str], mesh: Mapping[str, int]
    ) -> list[Cable]:
        """Return the absent cables between two switches, with the ports that their neighbours use for the same."""
        near, far = self._usual_ports(switch, members, upper, count), self._usual_ports(upper, [*mesh], switch, count)
        fabric = self._fabric
        return [
            Cable(cable_end(fabric, switch, a), cable_end(fabric, upper, b)) for a, b in zip(near, far, strict=True)
        ]

    def _usual_ports(self, switch: str, peers: Sequence[str], target: str, count: int) -> Sequence[int | None]:
        cabled = self._fabric.peers
        usual = majority(
            frozenset(port for port, far in cabled[peer].items() if far.node == target)
            for peer in peers
            if peer != switch
        )
        free = sorted(port for port in usual or () if port not in cabled[switch])
        # A Myrinet map's port numbers are relative, so they cannot be compared between switches.
        return free if len(free) == count and self._fabric.network == "infiniband" else [None] * count

    def _severity(self, switch: str, peers: Sequence[str], short: int, usual: int) -> Severity | None:
        """Return how much a gap matters, or None for a switch that is built for another job than its peers."""
        downlinks, has_all = self._downlinks[switch], self._totals[switch] >= usual
        # A spine with a few hosts passes for a leaf while the other leaves under it are empty.
        tiers = self._tiers
        beside = (far for far in tiers.trunks[switch] if tiers.tier[far] == tiers.tier[switch] == 0)
        if any(2 * len(tiers.hosts[far]) < downlinks for far in beside):
            return None
        if short > 1 and 4 * short >= usual:
            if has_all or downlinks < AGREEMENT * median(self._downlinks[peer] for peer in peers):
                return None
            families = self._families([switch])
            if families and families.isdisjoint(self._families([peer for peer in peers if peer != switch])):
                return "note"
        return "note" if has_all or not downlinks else "warning"

    def _families(self, switches: Sequence[str]) -> set[str]:
        by_id = self._fabric.by_id
        return {family_of(by_id[host].host) for switch in switches for host in self._tiers.hosts[switch]}

    def _short_counts(self, switches: Sequence[str], peers: Sequence[str]) -> Iterator[Finding]:
        """Yield the switches with fewer uplinks than nearly all their peers, where no mesh shows the far end."""
        totals = Counter(self._totals[peer] for peer in peers)
        if len(peers) < _FEWEST_TO_COUNT:
            return
        usual, votes = totals.most_common(1)[0]
        if votes < AGREEMENT * (len(peers) - 1):
            return
        for switch in switches:
            short = usual - self._totals[switch]
            if short > 0 and (severity := self._severity(switch, peers, short, usual)):
                cables = [Cable(cable_end(self._fabric, switch, None), None)] * short
                yield self._finding(switch, usual, severity, "The pattern does not show the far end.", cables)

    def _missing_spines(self, meshes: Sequence[tuple[list[str], dict[str, int]]]) -> Iterator[Finding]:
        """Yield the meshes that have a switch or a few fewer above them than most other meshes of the tier."""
        usual = majority(tuple(sorted(mesh.values())) for _, mesh in meshes)
        if usual is None or len(usual) < 3:
            return
        peers = list(self._uplinks)
        for members, mesh in meshes:
            lost = len(usual) - len(mesh)
            if not 0 < 3 * lost <= len(usual) or tuple(sorted(mesh.values())) != usual[lost:]:
                continue
            if median(self._downlinks[each] for each in members) < median(self._downlinks[each] for each in peers):
                continue
            members = sorted(members, key=lambda member: natural(self._names.node(member)))
            yield Finding(
                "uplink-missing",
                "warning",
                f"{listed(map(self._names.node, members), 4)} are cabled to {len(mesh)} switches above them, where "
                f"other such groups have {len(usual)}. "
                f"That points to {counted(lost, 'missing switch', 'missing switches')} there.",
                "Follow the unlit uplinks of one of these switches, and check the power of the switch that they reach.",
                tuple(self._fabric.by_id[member].title for member in members),
                place=Selection(tuple(members)),
                cables=tuple(Cable(cable_end(self._fabric, member, None), None) for member in members),
                suspect=True,
                headline=f"A switch above {self._names.node(members[0])} is missing",
            )

    def _finding(self, switch: str, usual: int, severity: Severity, detail: str, cables: Sequence[Cable]) -> Finding:
        name, total = self._names.node(switch), self._totals[switch]
        ids = tuple(dict.fromkeys([switch, *(cable.b.id for cable in cables if cable.b)]))
        finding = Finding(
            "uplink-missing",
            severity,
            f"{name} has {counted(total, 'uplink')}, where the switches like it have {usual}. {detail}",
            _FIX,
            tuple(self._fabric.by_id[id].title for id in ids),
            place=Selection(ids),
            cables=tuple(cables),
            suspect=True,
            headline=f"{name} lacks {counted(len(cables), 'uplink')}",
        )
        if total < usual:
            return finding
        return replace(
            finding,
            text=f"{name} has all its uplinks, but not to the same switches as the others like it. {detail}",
            fix="Move the cable, unless this is intended.",
            headline=f"{name} has an uplink out of place",
        )
