"""Composes the map's scene in layers, so that a window can keep the slow ones."""

from dataclasses import replace

import numpy as np

from mmon.drawing.cables import draw_bundles, draw_cables, draw_hottest
from mmon.drawing.frames import draw_frames
from mmon.drawing.highlights import draw_badges, draw_focus, draw_machines, draw_marked_links, draw_route
from mmon.drawing.legend import draw_legend, legend_box
from mmon.drawing.lettering import Space
from mmon.drawing.names import draw_names
from mmon.drawing.nodes import draw_nodes, draw_own_from_afar, paints
from mmon.drawing.scene import Mask, Scene
from mmon.drawing.sheet import PORT_SCALE, Accents, Sheet
from mmon.drawing.stage import Stage
from mmon.drawing.tags import draw_ports


def draw_ground(sheet: Sheet, lifted: Mask | None = None) -> None:
    """The network itself, without the nodes that are `lifted` for dragging and their cables."""
    sheet.space.take(legend_box(sheet)[None])
    draw_frames(sheet)
    draw_bundles(sheet)
    if lifted is None:
        draw_machines(sheet)
        _draw_network(sheet, np.ones(len(sheet.chart.nodes), dtype=bool), np.ones(len(sheet.chart.links), dtype=bool))
    else:
        _draw_network(sheet, ~lifted, ~_touching(sheet, lifted))


def over(ground: Sheet, stage: Stage, accents: Accents) -> Sheet:
    """A clear sheet to lay over a drawn one, which knows where that one's labels are."""
    space = Space(ground.space.taken)
    return replace(
        ground, stage=stage, accents=accents, space=space, named=list(ground.named), called_out=set(), scene=[]
    )


def draw_top(sheet: Sheet, lifted: Mask | None = None) -> None:
    if lifted is not None:
        _draw_network(sheet, lifted, _touching(sheet, lifted))
    draw_own_from_afar(sheet)
    draw_marked_links(sheet)
    draw_route(sheet)
    draw_focus(sheet, sheet.accents.selection, strong=True)
    if sheet.accents.hover != sheet.accents.selection:
        draw_focus(sheet, sheet.accents.hover, strong=False)
    draw_badges(sheet)
    draw_legend(sheet)


def whole_scene(sheet: Sheet) -> Scene:
    draw_ground(sheet)
    draw_top(sheet)
    return sheet.scene


def _touching(sheet: Sheet, nodes: Mask) -> Mask:
    return nodes[sheet.chart.ends[:, 0]] | nodes[sheet.chart.ends[:, 1]]


def _draw_network(sheet: Sheet, nodes: Mask, links: Mask) -> None:
    drawn = draw_cables(sheet, links)
    painted = paints(sheet, sheet.in_view(np.flatnonzero(nodes)))
    draw_nodes(sheet, painted)
    draw_hottest(sheet, links, drawn)
    draw_names(sheet, painted)
    if sheet.camera.scale >= PORT_SCALE:
        # The cables of a big tree leave a switch too close together for a number each until much later.
        crowded = sheet.chart.switch_links > 4 * sheet.chart.is_switch.sum() and sheet.camera.scale < 2.4 * PORT_SCALE
        draw_ports(sheet, drawn[sheet.chart.to_host[drawn]] if crowded else drawn, sheet.theme.live_link)
