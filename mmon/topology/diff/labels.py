"""Carries labels and positions from one map to another, and keeps those of nodes that are not on it."""

from collections.abc import Iterable
from dataclasses import replace

from mmon.model.fabric import AbsentNode, Arrangement, Fabric, Node
from mmon.topology.diff.identity import pair_by_keys
from mmon.topology.diff.match import match
from mmon.topology.diff.pairing import Pairing


def limited_to(fabric: Fabric, arrangement: Arrangement, others: Iterable[Node]) -> Arrangement:
    """Return an arrangement for a fabric, in which any of `others` that it lacks are absent nodes."""
    present = replace(arrangement.under({node.id: node.id for node in fabric.nodes}), absent=())
    return present.over(returned(fabric, with_absent(fabric, arrangement, others).absent))


def with_absent(fabric: Fabric, arrangement: Arrangement, others: Iterable[Node]) -> Arrangement:
    """Return an arrangement that also lists as absent those of `others` that it has and a fabric lacks."""
    gone = {node.id: node for node in others if node.id not in fabric.by_id}
    return replace(arrangement, absent=(*absent_nodes(gone.values(), arrangement), *arrangement.absent))


def carried_over(old: Fabric, arrangement: Arrangement, new: Fabric) -> Arrangement:
    """Return an old map's arrangement for a new map. It is empty if they have no node in common."""
    if old.network != new.network or not (arrangement.labels or arrangement.positions or arrangement.absent):
        return Arrangement()
    if not _pairs_by_key(old.nodes, new):
        return Arrangement()
    pairs = match(old, new).pairs
    absent = (*absent_nodes((node for node in old.nodes if node.id not in pairs), arrangement), *arrangement.absent)
    return replace(arrangement.under(pairs), absent=()).over(returned(new, absent))


def returned(fabric: Fabric, absent: Iterable[AbsentNode]) -> Arrangement:
    """Return the labels and positions of the absent nodes that a fabric has again. The rest stay absent."""
    numbered = {str(number): each for number, each in enumerate(distinct(absent))}
    pairs = _pairs_by_key([each.node._replace(id=id) for id, each in numbered.items()], fabric) if numbered else {}
    return Arrangement(
        {pairs[id]: each.label for id, each in numbered.items() if id in pairs and each.label is not None},
        {pairs[id]: each.position for id, each in numbered.items() if id in pairs and each.position is not None},
        tuple(each for id, each in numbered.items() if id not in pairs),
    )


def distinct(absent: Iterable[AbsentNode]) -> list[AbsentNode]:
    """Return the first entry for each device."""
    first: dict[object, AbsentNode] = {}
    for each in absent:
        first.setdefault(each.node.guid or each.node.address or (each.node.id, each.node.name), each)
    return list(first.values())


def absent_nodes(nodes: Iterable[Node], arrangement: Arrangement) -> list[AbsentNode]:
    """Return an entry for each of these nodes that has a label or a position."""
    labels, positions = arrangement.labels, arrangement.positions
    arranged = (node for node in nodes if node.id in labels or node.id in positions)
    return [AbsentNode(node, labels.get(node.id), positions.get(node.id)) for node in arranged]


def _pairs_by_key(nodes: Iterable[Node], fabric: Fabric) -> dict[str, str]:
    """Pair nodes with a fabric's by GUID, address or name alone, without their cables."""
    pairing = Pairing(Fabric(tuple(nodes), (), fabric.network), fabric)
    pair_by_keys(pairing)
    return dict(pairing.pairs)
