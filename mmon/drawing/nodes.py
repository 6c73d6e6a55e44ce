"""Draws the nodes: as cells when zoomed out, and as icons when zoomed in."""

import numpy as np

from mmon.drawing import glyphs
from mmon.drawing.arranged import ICON_WIDTH, OWN_SIZE, ROW_GAP
from mmon.drawing.colours import mix
from mmon.drawing.context import RenderContext
from mmon.drawing.geometry import KINDS
from mmon.drawing.heat import heat_steps
from mmon.drawing.layout.plan import BODY_WIDTH, CELL_GAP
from mmon.drawing.marks import GONE, colour_of, marked, with_cable_ends
from mmon.drawing.scene import Boxes, Floats, Indices, Stamps

_ICONS = {"host": glyphs.host, "router": glyphs.router, "aggregator": glyphs.aggregator}
_ROUNDED_CELL = 46
"""The width in pixels from which cells get round corners, which cost more to draw."""
_SMALLEST_OWN = 16

Painted = list[tuple[Indices, str, str]]
"""Groups of nodes, each with its fill and the colour of its icon's outline."""


def paints(context: RenderContext, nodes: Indices) -> Painted:
    geometry, theme, colours, heat = context.geometry, context.theme, context.colours, context.highlights.heat
    screen = colours.cell if context.folded else mix(colours.background, theme.host, 0.16)
    table = [(screen, theme.host), (theme.switch, theme.switch), (theme.host if context.folded else screen, theme.host)]
    is_switch = geometry.is_switch[nodes]
    choice = is_switch + 2 * geometry.is_chip[nodes]
    if geometry.own >= 0:
        choice[nodes == geometry.own] = len(table)
        table.append((mix(colours.background, theme.accent, 0.18), theme.accent))
    if heat:
        scale, values = heat.scale(theme), heat.nodes[nodes]
        coloured = ~is_switch | (not geometry.layout.roomy if heat.rails is None else ~np.isnan(values))
        choice = np.where(coloured, len(table) + 1 + heat_steps(values, len(scale)), choice)
        table += [(colour, theme.muted) for colour in (colours.unknown, *scale)]
    for style, (found, links) in reversed(marked(context).items()):
        if style in GONE or style == "added" or (context.folded and style != "note"):
            colour = colour_of(context, style)
            # A cell that is coloured by load or rail keeps that colour when only its cable is marked.
            shown = geometry.node_mask(found) if heat else with_cable_ends(context, style, found, links)[0]
            choice = np.where(shown[nodes], len(table) + is_switch, choice)
            table += [(colour if context.folded else mix(colours.background, colour, 0.14), colour), (colour, colour)]
    return [(nodes.compress(choice == index), *table[index]) for index in np.flatnonzero(np.bincount(choice))]


def draw_nodes(context: RenderContext, painted: Painted) -> None:
    geometry, camera = context.geometry, context.camera
    for nodes, fill, outline in painted:
        if context.folded and camera.scale * BODY_WIDTH < _ROUNDED_CELL:
            context.scene.append(Boxes(_cells(context, nodes), fill))
            continue
        sizes = np.rint(context.half_sizes(nodes) * 2 * camera.scales).astype(np.intp)
        shapes = (sizes[:, 0] * 4096 + sizes[:, 1]) * len(KINDS) + geometry.kinds[nodes]
        for first in np.unique(shapes, return_index=True)[1]:
            width, height = sizes[first].tolist()
            kind = KINDS[geometry.kinds[nodes[first]]]
            if kind == "switch":
                glyph = glyphs.switch(width, height, fill)
            else:
                glyph = glyphs.cell(width, height, fill) if context.folded else _ICONS[kind](width, outline, fill)
            context.scene.append(
                Stamps(glyph, camera.to_screen(context.arranged.points[nodes[shapes == shapes[first]]]))
            )


def draw_own_zoomed_out(context: RenderContext) -> None:
    """Draw our own host as the largest icon when the others are cells. Hovering gives its name."""
    own, theme = context.geometry.own, context.theme
    if context.folded:
        width = max(_SMALLEST_OWN, round(ICON_WIDTH * OWN_SIZE * 1.3 * context.camera.scale))
        _, _, cell_width, cell_height = context.rects(np.array([own]))[0].tolist()
        backing = glyphs.cell(
            round(max(width + 4, cell_width + 3)), round(max(width * 0.87 + 4, cell_height)), context.colours.background
        )
        glyph = backing + glyphs.host(width, theme.accent, mix(context.colours.background, theme.accent, 0.18))
        context.scene.append(Stamps(glyph, context.camera.to_screen(context.arranged.points[[own]])))


def _cells(context: RenderContext, nodes: Indices) -> Floats:
    """Return the cells in whole pixels, with one gap everywhere: uneven gaps show more than uneven cells."""
    camera, geometry = context.camera, context.geometry
    rects = np.empty((4, len(nodes)))
    sizes = (geometry.widths.take(nodes), context.arranged.cell_heights(nodes))
    for axis, (spare, middle, view) in enumerate(
        [(CELL_GAP, camera.x, camera.width), (ROW_GAP, camera.y, camera.height)]
    ):
        scale = camera.scales[axis] * camera.ratio
        gap = max(1, round(spare * scale)) if CELL_GAP * camera.scale * camera.ratio > 0.4 else 0
        centres = (context.arranged.points[nodes, axis] - middle) * scale + (view * camera.ratio + gap) / 2
        half = (sizes[axis] + spare) * (scale / 2)
        rects[axis] = np.rint(centres - half)
        rects[axis + 2] = np.maximum(np.rint(centres + half) - rects[axis] - gap, 1)
    return (rects / camera.ratio).T
