"""A compare in the ids of the map that is on screen, so that turning Compare on moves nothing."""

from collections.abc import Mapping
from dataclasses import replace

from mmon.model.fabric import End, Fabric, Link, LinkKey
from mmon.model.overlay import Overlay, Place
from mmon.topology.compare import compare
from mmon.topology.match import match


def superimpose(
    baseline: Fabric, current: Fabric, tracked: Overlay, labels: Mapping[str, str]
) -> tuple[Overlay, Mapping[str, str]]:
    """The compare, with the baseline's names and port numbers, and the id that each baseline node has in it.

    `tracked` is `current` with the dead nodes that are still drawn; a missing node takes the place of its dead self.
    `labels` are by the ids on screen.
    """
    compared = compare(baseline, current, new_labels=labels)
    ids = dict(compared.new_ids)
    if gone := [node.id for node in compared.fabric.nodes if node.id not in ids]:
        pairs = match(baseline, tracked.fabric).pairs if tracked.node_marks else {}
        for node in gone:
            dead = pairs.get(node)
            ids[node] = dead if dead and dead not in current.by_id else _unused(node, tracked.fabric)
        if of_gone := {node: labels[ids[node]] for node in gone if ids[node] in labels}:
            compared = compare(baseline, current, of_gone, labels)
    if all(old == new for old, new in ids.items()):
        return compared, ids
    return _with_ids(compared, ids), ids


def _unused(node: str, fabric: Fabric) -> str:
    return f"{node} (baseline)" if node in fabric.by_id else node


def _with_ids(overlay: Overlay, ids: Mapping[str, str]) -> Overlay:
    def end(old: End) -> End:
        return End(ids[old.node], old.port)

    def key(link: LinkKey) -> LinkKey:
        return Link(end(link[0]), end(link[1])).key

    def place(old: Place) -> Place:
        return Place(tuple(ids[node] for node in old.nodes), tuple(map(key, old.links)))

    union = overlay.fabric
    return Overlay(
        replace(
            union,
            nodes=tuple(node._replace(id=ids[node.id], name=node.title) for node in union.nodes),
            links=tuple(Link(end(a), end(b), rate) for a, b, rate in union.links),
            own=union.own and ids[union.own],
        ),
        {new: new for new in overlay.ids},
        overlay.offsets,
        {ids[node]: mark for node, mark in overlay.node_marks.items()},
        {key(link): mark for link, mark in overlay.link_marks.items()},
        tuple(replace(change, place=place(change.place)) for change in overlay.changes),
    )
