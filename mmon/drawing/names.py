"""Writes the nodes' names, wherever there is room for them."""

from collections.abc import Iterable

import numpy as np

from mmon.drawing.badges import badge_radius, badged_nodes
from mmon.drawing.colours import text_colour_on
from mmon.drawing.context import RenderContext
from mmon.drawing.glyphs import SOCKETS_HEIGHT
from mmon.drawing.layout.plan import CELL_GAP, SLOT_HEIGHT, SLOT_WIDTH
from mmon.drawing.nodes import Painted
from mmon.drawing.scene import Floats, Indices, Mask, Texts

_LEAST_ROOM, _LEAST_BESIDE_BADGE = 2.3, 3.4
"""In font sizes."""
_MOST_LOOSE = 1200
_MOST_NAMED = 1100
"""In a view of 1600x1000. With more nodes than this in it, only the switches are named."""


def draw_names(context: RenderContext, painted: Painted) -> None:
    """Draw the names of the nodes.

    The layout gives each name a slot, so only those of nodes that left theirs need testing against each other.
    """
    geometry, arranged = context.geometry, context.arranged
    if (SLOT_HEIGHT - 16) * context.camera.scale < context.label_size - 1:
        return
    if sum(len(group) for group, _, _ in painted) > _MOST_NAMED * max(
        1, context.camera.width * context.camera.height / 1.6e6
    ):
        painted = [(group[geometry.is_switch[group]], fill, outline) for group, fill, outline in painted]
    badges = badged_nodes(context)
    for loose in (True, False):
        for group, fill, _ in painted:
            nodes = group[(arranged.moved[group] | (group == geometry.own)) == loose][: _MOST_LOOSE if loose else None]
            nodes = nodes[~geometry.is_chip[nodes] & ((nodes != geometry.own) | (not context.folded))]
            inside = geometry.is_switch[nodes] | context.folded
            if inside.any():
                _name_inside(context, nodes[inside], badges, text_colour_on(fill), loose)
            if not inside.all():
                _name_beside(context, nodes[~inside], loose)


def _name_inside(
    context: RenderContext, nodes: Indices, badges: tuple[Mask, Mask], text_colour: str, loose: bool
) -> None:
    size, (badged, gives_way) = context.label_size, badges
    left, top, width, height = context.rects(nodes).T
    indent = badged[nodes] * (2 * badge_radius(context) - 3)
    indent[gives_way[nodes] & (width - indent < _LEAST_BESIDE_BADGE * size)] = 0
    left, width = left + indent, width - indent
    has_sockets = context.geometry.is_switch[nodes] & (np.rint(height) >= SOCKETS_HEIGHT)
    room = np.where(height >= size, width - min(8.0, 2 + 6 * context.camera.scale), 0)
    places = np.column_stack(
        [left + width / 2, top + height * np.where(has_sockets, 0.4, 0.5), room, np.zeros(len(nodes))]
    )
    _write(context, nodes, places, height.min() >= 2 * size + 6, (text_colour, text_colour), loose, bold=False)


def _name_beside(context: RenderContext, nodes: Indices, loose: bool) -> None:
    geometry, scale, size = context.geometry, context.camera.scale, context.label_size
    between_rows = (SLOT_HEIGHT - (31 if geometry.layout.roomy else 39)) * scale
    if between_rows < size - 1:
        return
    left, top, width, height = context.rects(nodes).T
    own = nodes.tolist() == [geometry.own]
    lane_at_side = np.abs(geometry.lanes[nodes]) > np.abs(
        geometry.points[nodes, 0] - geometry.points[geometry.homes[nodes], 0]
    )
    slots = np.maximum(SLOT_WIDTH, geometry.widths[nodes] + CELL_GAP)
    room = (slots - np.where(lane_at_side, 22, 6)) * context.camera.scale_across
    above = context.arranged.named_above(nodes)
    start = np.where(above, top - 1, top + height + 1)
    places = np.column_stack([left + width / 2, start, room * (1.15 if own else 1), np.where(above, -1.0, 1.0)])
    _write(context, nodes, places, between_rows >= 2 * size + 4, (context.theme.text, context.theme.muted), loose, own)


def _write(
    context: RenderContext,
    nodes: Indices,
    places: Floats,
    two_lines: bool,
    colours: tuple[str, str],
    loose: bool,
    bold: bool,
) -> None:
    """Draw the names that fit.

    A place is the name's centre x, the y that it starts from, its room, and whether it goes up (-1) or down.
    """
    size = context.label_size
    roomy = places[:, 2] >= _LEAST_ROOM * size
    if not roomy.any():
        return
    nodes, (x, y, room, way) = nodes[roomy], places[roomy].T
    rooms = (np.floor(room / size * 4) / 4).tolist()
    names, adapters = zip(*map(context.arranged.caption, nodes.tolist()), strict=True)
    if (switches := context.geometry.is_switch[nodes]).any():
        # A chip has its sockets in place of a second line, and the box round it names its chassis.
        adapters = tuple("" if switch else text for switch, text in zip(switches.tolist(), adapters, strict=True))

    def fit(texts: Iterable[str], bold: bool) -> tuple[tuple[str, ...], Floats]:
        fitted, widths = zip(*map(context.measurer.fitted, texts, rooms, [bold] * len(rooms)), strict=True)
        return fitted, np.array(widths) * size

    names, widths = fit(names, bold)
    adapters, more = fit(adapters, False) if two_lines and any(adapters) else (adapters, np.zeros(len(nodes)))
    line = size + 1
    y = y + way * line / 2 + (way - 1) * line / 2 * (more > 0)
    half = np.maximum(widths, more) / 2
    boxes = np.column_stack([x - half, y - size / 2, x + half, y + size / 2 + line * (more > 0)])
    shown = np.flatnonzero(widths)
    if loose:
        shown = shown[context.space.claim(boxes[shown])]
    else:
        shown = shown[context.space.free(boxes[shown])]
        context.space.take(boxes[shown])
    context.named.append((nodes[shown], boxes[shown]))
    for row, (texts, across, chosen) in enumerate([(names, widths, shown), (adapters, more, shown[more[shown] > 0])]):
        if len(chosen):
            lefts, middles = (x - across / 2)[chosen].tolist(), (y + row * line)[chosen].tolist()
            items = list(zip(lefts, middles, [texts[index] for index in chosen.tolist()], strict=True))
            context.scene.append(Texts(items, size, colours[row], bold and not row))
