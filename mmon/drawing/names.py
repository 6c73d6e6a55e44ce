"""Writes the nodes' names, wherever there is room for them."""

import numpy as np

from mmon.drawing.glyphs import has_sockets
from mmon.drawing.inks import ink_on
from mmon.drawing.nodes import Painted
from mmon.drawing.scene import Floats, Indices, Texts
from mmon.drawing.sheet import Sheet
from mmon.topology.layout.plan import SLOT_HEIGHT, SLOT_WIDTH

_LEAST_ROOM = 2.3
"""In font sizes."""
_MOST_LOOSE = 1200

Word = tuple[float, float, str, float, int]
"""Left, middle, text, width and node."""


def draw_names(sheet: Sheet, painted: Painted) -> None:
    """The layout gives each name a slot, so only those of nodes that left theirs need testing against each other."""
    chart, stage, size = sheet.chart, sheet.stage, sheet.label_size
    if chart.widths.max(initial=0) * sheet.camera.scale < _LEAST_ROOM * size:
        return
    batches: list[tuple[list[Word], str, bool]] = []
    for loose in (True, False):
        for group, fill, _ in painted:
            nodes = group[(stage.moved[group] | (group == chart.own)) == loose][: _MOST_LOOSE if loose else None]
            inside = chart.is_switch[nodes] | sheet.folded
            ink = ink_on(fill)
            for chosen, within in ((nodes[inside], True), (nodes[~inside], False)):
                if len(chosen):
                    bold = not within and chosen.tolist() == [chart.own]
                    first, second = _words(sheet, chosen, within, bold)
                    batches.append((_granted(sheet, first, loose), ink if within else sheet.theme.text, bold))
                    batches.append((_granted(sheet, second, loose), ink if within else sheet.theme.muted, False))
    sheet.named.update(word[4] for words, _, _ in batches for word in words)
    sheet.scene += [Texts([word[:3] for word in words], size, ink, bold) for words, ink, bold in batches if words]


def _granted(sheet: Sheet, words: list[Word], loose: bool) -> list[Word]:
    if not words:
        return words
    half = sheet.label_size / 2
    boxes = np.array([(x, y - half, x + width, y + half) for x, y, _, width, _ in words])
    if loose:
        granted = sheet.space.claim(boxes)
    else:
        granted = sheet.space.free(boxes)
        sheet.space.take(boxes[granted])
    return words if granted.all() else [word for word, kept in zip(words, granted.tolist(), strict=True) if kept]


def _places(sheet: Sheet, nodes: Indices, within: bool) -> tuple[Floats, Floats, Floats, Floats]:
    """For each name: its centre x, the edge or middle that its lines start from, its room, and its lines' way."""
    chart, scale, size = sheet.chart, sheet.camera.scale, sheet.label_size
    left, top, width, height = sheet.rects(nodes).T
    if within:
        lifted = chart.is_switch[nodes] & np.array([has_sockets(round(tall)) for tall in height.tolist()])
        room = np.where(height >= size, width - min(8.0, 2 + 6 * scale), 0)
        return left + width / 2, top + height * np.where(lifted, 0.38, 0.5), room, np.zeros(len(nodes))
    racked = ~np.isnan(chart.lanes[nodes])
    homes = chart.homes[nodes]
    above = sheet.stage.named_above(nodes)
    room = (
        np.where(racked & (chart.points[nodes, 0] == chart.points[homes, 0]), SLOT_WIDTH - 20, SLOT_WIDTH - 5) * scale
    )
    return left + width / 2, np.where(above, top - 1, top + height + 1), room, np.where(above, -1.0, 1.0)


def _words(sheet: Sheet, nodes: Indices, within: bool, bold: bool) -> tuple[list[Word], list[Word]]:
    size, scale = sheet.label_size, sheet.camera.scale
    line = size + 1
    height = (SLOT_HEIGHT - (16 if within else 39 - 8 * sheet.chart.layout.roomy)) * scale
    first: list[Word] = []
    second: list[Word] = []
    if height < size - 1:
        return first, second
    two_lines = height >= 2 * line
    xs, ys, rooms, ways = _places(sheet, nodes, within)
    shown = rooms >= _LEAST_ROOM * size
    fitted, caption = sheet.ruler.fitted, sheet.stage.caption
    rooms = rooms * (1.3 if bold else 1.0) / size
    for node, x, y, room, way in zip(*(column[shown].tolist() for column in (nodes, xs, ys, rooms, ways)), strict=True):
        name, adapter = caption(node)
        text, width = fitted(name, room, bold)
        if not text:
            continue
        more, more_width = fitted(adapter, room) if adapter and two_lines else ("", 0.0)
        y += way * line / 2 + (way - 1) * line / 2 * bool(more)
        first.append((x - width * size / 2, y, text, width * size, node))
        if more:
            second.append((x - more_width * size / 2, y + line, more, more_width * size, node))
    return first, second
