"""Lays out a whole fabric, whatever its shape."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace
from math import ceil, sqrt

from mmon.drawing.layout.blocks import Block, best_lines, column, flattened, row
from mmon.drawing.layout.graph import LayoutGraph, components, layout_graph_of, without_nodes
from mmon.drawing.layout.incremental import Outgrown, extended
from mmon.drawing.layout.mesh import lay_out_mesh
from mmon.drawing.layout.plan import BODY_HEIGHT, CHIP_SIZE, SLOT_HEIGHT, SLOT_WIDTH, Box, Frame, Layout, Spot
from mmon.drawing.layout.pods import find_pods
from mmon.drawing.layout.tiers import find_tiers
from mmon.drawing.layout.tree import lay_out_tree
from mmon.model.fabric import Fabric

_MOST_ROOMY_NODES = 200
_MOST_GROWTH = 4


def lay_out(fabric: Fabric, earlier: Layout | None = None) -> Layout:
    """Return a layout of the fabric. Nodes that are in `earlier`, or were before it, keep their places.

    The exception is a network that has outgrown the earlier map, as when our own cable was out, or a cluster boots. It
    gets the layout that it would have had from the start, which is also the one that saved positions refer to.
    """
    chips = _chips(fabric)
    layout = _without_chips(without_nodes(fabric, chips) if chips else fabric, earlier)
    if not chips:
        return layout
    spots, carried = dict(layout.spots), Counter[str]()
    for chip, switch in chips.items():
        home = spots[switch]
        x = home.x + home.width / 2 - (carried[switch] + 0.7) * (CHIP_SIZE + 4)
        spots[chip] = Spot(x, home.y - BODY_HEIGHT / 2 - CHIP_SIZE / 2 - 3, CHIP_SIZE, switch, frame=home.frame)
        carried[switch] += 1
    return replace(layout, spots=spots)


def _chips(fabric: Fabric) -> dict[str, str]:
    """Return the switch of each aggregation node. It is a part of that switch, so it sits on it and takes no slot."""
    aggregators = fabric.aggregator_ids
    ends = (pair for a, b, _ in (fabric.links if aggregators else ()) for pair in ((a.node, b.node), (b.node, a.node)))
    return {node: other for node, other in ends if node in aggregators and fabric.by_id[other].kind == "switch"}


def _without_chips(fabric: Fabric, earlier: Layout | None) -> Layout:
    known = {**earlier.vacant, **earlier.spots} if earlier else {}
    kept = {node.id: known.pop(node.id) for node in fabric.nodes if node.id in known}
    if earlier:
        earlier = replace(earlier, spots=kept, vacant={node: at for node, at in known.items() if at.width != CHIP_SIZE})
        if len(kept) == len(fabric.nodes):
            return earlier
    layout_graph = layout_graph_of(fabric)
    fresh = _fresh_layout(layout_graph, len(fabric.nodes) <= _MOST_ROOMY_NODES)
    if earlier and len(kept) > 1 and len(kept) * _MOST_GROWTH >= len(fabric.nodes):
        with suppress(Outgrown):
            return extended(earlier, fresh, layout_graph)
    return fresh


def _fresh_layout(layout_graph: LayoutGraph, roomy: bool) -> Layout:
    blocks = []
    for part in components(layout_graph.neighbours):
        graph = {switch: layout_graph.neighbours[switch] for switch in part}
        tiers = find_tiers(graph, {switch: len(layout_graph.hosts[switch]) for switch in part})
        if tiers:
            blocks.append(lay_out_tree(find_pods(graph, tiers), layout_graph.hosts, roomy))
        else:
            blocks.append(lay_out_mesh(graph, layout_graph.hosts, roomy))
    # Parts of about one size keep the order of their names.
    blocks.sort(key=lambda block: -(int(block.width * block.height).bit_length() // 2))
    if layout_graph.unattached:
        blocks.append(_unattached_block(layout_graph.unattached, framed=bool(blocks)))
    if not blocks:
        return Layout({})
    gap = max(SLOT_WIDTH, 0.03 * blocks[0].width)
    return flattened(column([row(line, gap) for line in best_lines(blocks, gap)], gap), roomy)


def _unattached_block(hosts: list[str], framed: bool) -> Block:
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
