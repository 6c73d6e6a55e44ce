"""Lays out a whole fabric, whatever its shape."""

from math import ceil, sqrt

from mmon.model.fabric import Fabric
from mmon.topology.layout.blocks import Block, best_lines, column, flattened, row
from mmon.topology.layout.mesh import lay_out_mesh
from mmon.topology.layout.plan import SLOT_HEIGHT, SLOT_WIDTH, Box, Frame, Layout, Spot
from mmon.topology.layout.pods import find_pods
from mmon.topology.layout.steady import extended, shifted_onto
from mmon.topology.layout.tiers import find_tiers
from mmon.topology.layout.tree import lay_out_tree
from mmon.topology.layout.wiring import Wiring, components, wiring_of

_MOST_ROOMY_NODES = 200
_MOST_GROWTH = 4


def lay_out(fabric: Fabric, earlier: Layout | None = None) -> Layout:
    """Nodes that are in `earlier` keep their places.

    The exception is an earlier map that was a mere corner of this one, as when our own cable was out. Only our own
    host then stays, and the network is laid out afresh round it.
    """
    kept = {node.id: earlier.spots[node.id] for node in fabric.nodes if node.id in earlier.spots} if earlier else {}
    if earlier and len(kept) == len(fabric.nodes):
        return Layout(kept, earlier.frames, earlier.roomy)
    wiring = wiring_of(fabric)
    fresh = _afresh(wiring, len(fabric.nodes) <= _MOST_ROOMY_NODES)
    if not earlier or not kept:
        return fresh
    if len(kept) == 1 or len(kept) * _MOST_GROWTH < len(fabric.nodes):
        anchor = fabric.own if fabric.own in kept else min(kept)
        return shifted_onto(fresh, anchor, kept[anchor])
    return extended(earlier, fresh, wiring)


def _afresh(wiring: Wiring, roomy: bool) -> Layout:
    blocks = []
    for part in components(wiring.neighbours):
        graph = {switch: wiring.neighbours[switch] for switch in part}
        tiers = find_tiers(graph, {switch: len(wiring.hosts[switch]) for switch in part})
        if tiers:
            blocks.append(lay_out_tree(find_pods(graph, tiers), wiring.hosts, roomy))
        else:
            blocks.append(lay_out_mesh(graph, wiring.hosts, roomy))
    # Parts of about one size keep the order of their names.
    blocks.sort(key=lambda block: -(int(block.width * block.height).bit_length() // 2))
    if wiring.strays:
        blocks.append(_strays(wiring.strays, framed=bool(blocks)))
    if not blocks:
        return Layout({})
    gap = max(SLOT_WIDTH, 0.03 * blocks[0].width)
    return flattened(column([row(line, gap) for line in best_lines(blocks, gap)], gap), roomy)


def _strays(hosts: list[str], framed: bool) -> Block:
    columns = min(len(hosts), 2 * ceil(sqrt(len(hosts)) / 2))
    across, down, header = 1.4 * SLOT_WIDTH, 1.2 * SLOT_HEIGHT, 30.0
    spots = [
        (host, Spot((index % columns + 0.5) * across, header + (index // columns + 0.4) * down))
        for index, host in enumerate(hosts)
    ]
    width, height = columns * across, header + ceil(len(hosts) / columns) * down
    return Block(
        width, height, spots, Frame("No switch", "other", Box(0, 0, width, height), header) if framed else None
    )
