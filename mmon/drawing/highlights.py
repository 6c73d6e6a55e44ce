"""Draws what must show at any zoom: faults, changes, findings, the route, the selection and the hovered thing."""

import numpy as np

from mmon.drawing import glyphs
from mmon.drawing.cables import draw_lines, links_in_view
from mmon.drawing.chart import Course
from mmon.drawing.courses import courses
from mmon.drawing.lettering import Space
from mmon.drawing.marks import FINDINGS, LOOKS, colour_of, marked
from mmon.drawing.scene import Boxes, Floats, Indices, Lines, Shape, Stamps
from mmon.drawing.sheet import Sheet
from mmon.drawing.tags import draw_callouts, draw_ports
from mmon.model.overlay import Place

_MANY_LINKS = 80
"""Beyond this, lines are thin: wide smooth ones cost a dozen times as much."""
_MANY_BADGES = 600
_MOST_FOCUSED = 4
_MOST_STANDING_TIES = 12


def _cased(sheet: Sheet, links: Indices, colour: str, width: float, dash: tuple[float, ...] = ()) -> None:
    """A line with a margin of paper, which lifts it off a crowded map."""
    if len(links) > _MANY_LINKS:
        draw_lines(sheet, links, colour, 0.0, tuple(2 * length for length in dash))
        return
    if len(links) <= _MANY_LINKS // 4:
        draw_lines(sheet, links, sheet.inks.paper, width + 2, opacity=0.75)
    draw_lines(sheet, links, colour, width, dash)


def _rings(sheet: Sheet, nodes: Indices, colour: str, width: float) -> None:
    nodes = sheet.in_view(nodes)
    if len(nodes) > _MANY_BADGES:
        sheet.scene.append(Boxes(sheet.camera.snapped(sheet.rects(nodes, 0.5)), "", 0.0, colour))
    elif len(nodes):
        margin = width + (0 if sheet.folded else 2)
        rects = sheet.rects(nodes, margin)
        corners = np.hstack([rects[:, :2], rects[:, :2] + rects[:, 2:]])
        names = sheet.name_boxes(nodes)
        names[sheet.chart.is_switch[nodes] | sheet.folded] = np.nan
        corners[:, :2] = np.fmin(corners[:, :2], names[:, :2] - margin)
        corners[:, 2:] = np.fmax(corners[:, 2:], names[:, 2:] + margin)
        corners = sheet.camera.snapped(corners)
        rects = np.hstack([corners[:, :2], corners[:, 2:] - corners[:, :2]])
        sheet.scene.append(Boxes(rects, "", min(8.0, 1.5 + 8 * sheet.camera.scale), colour, width))


def draw_marked_links(sheet: Sheet) -> None:
    for look, (_, found) in reversed(marked(sheet).items()):
        links, colour = links_in_view(sheet, np.array(found, dtype=np.intp)), colour_of(sheet, look)
        width = sheet.theme.dead_link_width
        if look in FINDINGS and len(links) <= _MANY_LINKS:
            draw_lines(sheet, links, colour, 7.0, opacity=0.22)
            draw_lines(sheet, links, colour, 1.5)
        else:
            _cased(sheet, links, colour, width * (1.4 if look in ("added", "changed") else 1), LOOKS[look].dash)


def draw_badges(sheet: Sheet) -> None:
    """One for each marked node, and one for each marked link that is not explained by a mark on its end."""
    chart, camera = sheet.chart, sheet.camera
    radius = 6.0 if camera.scale < 0.3 else 7.5
    stamps, callouts = [], []
    taken: set[tuple[int, int]] = set()
    for look, (found, found_links) in marked(sheet).items():
        nodes, links = np.array(found, dtype=np.intp), np.array(found_links, dtype=np.intp)
        links = links[~np.isin(chart.ends[links], nodes).any(axis=1)]
        # From afar a host's cell stands for its cable too.
        by_host = chart.to_host[links] & sheet.folded
        nodes = sheet.in_view(np.unique(np.concatenate([nodes, chart.ends[links[by_host], 1]])))
        links = links_in_view(sheet, links[~by_host])
        rects = sheet.rects(nodes)
        small = rects[:, 2:3] < (4 if sheet.folded else 2) * radius
        centres = rects[:, :2] + rects[:, 2:] * np.where(small, (0.5, 0.5), (1.0, 0.0))
        centres = np.concatenate([centres, _middles(sheet, links)])
        if len(centres) > _MANY_BADGES:
            centres = centres[np.unique(centres // (5 * radius) @ (1, 1 << 16), return_index=True)[1]]
        # A second badge on the same thing stands beside the first.
        spots = [(x, y) for x, y in centres.astype(int).tolist()]
        centres[:, 0] -= 2 * radius * np.array([spot in taken for spot in spots], dtype=float)
        taken.update(spots)
        colour = colour_of(sheet, look)
        stamps.append(Stamps(glyphs.badge(look, radius, colour, sheet.inks.paper), centres))
        sheet.space.take(np.hstack([centres - radius, centres + radius]))
        if sheet.folded:
            _rings(sheet, np.unique(chart.ends[links]), colour, 1.5)
        if look != "note":
            switches = nodes[chart.is_switch[nodes]]
            callouts.append((nodes if len(nodes) <= 12 else switches[:12], colour))
    sheet.scene += reversed(stamps)
    for nodes, colour in callouts:
        draw_callouts(sheet, nodes, colour)


def _middles(sheet: Sheet, links: Indices) -> Floats:
    """Where each link's badge goes: by its host or its pod, or else off its middle, where a tree's cables all cross."""
    chart, points = sheet.chart, courses(sheet, links)
    upwards = np.where((points[:, 0, 1] > points[:, 4, 1])[:, None, None], points, points[:, ::-1])
    way = upwards[:, 1] - upwards[:, 0]
    by_pod = upwards[:, 0] + way * np.minimum(2, 34 / np.maximum(1e-6, np.hypot(way[:, :1], way[:, 1:])))
    by_host = (points[:, 3] + points[:, 4]) / 2
    cases = [chart.bundled[links, None], chart.courses[links, None] == Course.RACK]
    places = np.select(cases, [by_pod, by_host], upwards[:, 2] * 0.7 + upwards[:, 1] * 0.3)
    if len(links) <= _MANY_LINKS:
        crowded = ~Space(sheet.space.taken).claim(np.hstack([places - 8, places + 8])) & ~np.hstack(cases).any(axis=1)
        places[crowded] = upwards[crowded, 2] * 0.4 + upwards[crowded, 3] * 0.6
    return places


def draw_route(sheet: Sheet) -> None:
    if not sheet.accents.route:
        return
    chart, theme = sheet.chart, sheet.theme
    nodes, links = sheet.indices(sheet.accents.route)
    _cased(sheet, links, theme.route_link, theme.route_link_width)
    at = int(nodes[0]) if len(nodes) else -1
    for (a, b), points in zip(chart.ends[links].tolist(), courses(sheet, links), strict=True):
        points, at = (points[::-1], a) if at == b else (points, b)
        _arrow(sheet, points, 3.5 + theme.route_link_width, theme.route_link)
    crossed = np.unique(np.concatenate([nodes, chart.ends[links].ravel()]))
    _rings(sheet, crossed, theme.route_link, 2.0)
    if len(nodes) > 1 and at != nodes[-1]:
        left, top, width, _ = sheet.rects(np.array([at]))[0].tolist()
        stop = glyphs.badge("error", 7.5, theme.error, sheet.inks.paper)
        sheet.scene.append(Stamps(stop, np.array([[left + width + 2, top - 2]])))
    draw_callouts(sheet, crossed, theme.route_link)
    if not sheet.folded:
        draw_ports(sheet, links, theme.route_link)


def _arrow(sheet: Sheet, points: Floats, size: float, colour: str) -> None:
    """An arrowhead on the course's longest leg."""
    legs = np.diff(points, axis=0)
    lengths = np.hypot(*legs.T)
    leg = 2 if np.ptp(lengths) < 0.3 * lengths.max() else int(lengths.argmax())
    if lengths.sum() > 6 * size:
        x, y = (legs[leg] / lengths[leg] * size).round(1).tolist()
        head = Shape((x, y, -x - 0.8 * y, -y + 0.8 * x, -x + 0.8 * y, -y - 0.8 * x, x, y), fill=colour)
        sheet.scene.append(Stamps((head,), points[leg : leg + 1] + legs[leg] / 2))


def _ties(sheet: Sheet, adapters: list[int], colour: str, opacity: float) -> None:
    """Dotted arcs that join the adapters of one host."""
    rects = sheet.rects(np.array(adapters))
    tops = rects[:, :2] + rects[:, 2:] * (0.5, 0)
    tops = tops[np.lexsort(tops.T[::-1])]
    start, way = tops[:-1, None], np.diff(tops, axis=0)[:, None]
    t = np.linspace(0, 1, 13)[:, None]
    bulge = np.minimum(0.6, 120 * sheet.camera.scale / np.maximum(np.hypot(way[..., :1], way[..., 1:]), 1))
    points = start + way * t + way[..., ::-1] * (1, -1) * bulge * (t - t**2)
    rows = np.dstack([points[:, :-1], points[:, 1:]]).reshape(-1, 4)
    sheet.scene.append(Lines(rows, colour, 1.6, (1, 2), opacity))


def draw_machines(sheet: Sheet) -> None:
    """Where only a few hosts have several adapters, they are always tied together."""
    if (
        sheet.chart.layout.roomy
        and sum(len(found) - 1 for found in sheet.chart.machines.values()) <= _MOST_STANDING_TIES
    ):
        for adapters in sheet.chart.machines.values():
            _ties(sheet, adapters, sheet.theme.host, 0.9)


def draw_focus(sheet: Sheet, place: Place, strong: bool) -> None:
    """The selection or the hovered thing, with its cables, their ports, and its host's other adapters."""
    if not place:
        return
    chart, colour = sheet.chart, sheet.theme.accent
    nodes, links = sheet.indices(place)
    own_links = links[:0]
    siblings: list[int] = []
    if 0 < len(nodes) <= _MOST_FOCUSED and not (strong and sheet.accents.route):
        own_links = chart.links_of(nodes)
        if sheet.folded:
            own_links = own_links[~chart.to_host[own_links] | np.isin(chart.ends[own_links, 1], nodes)]
        healthy = own_links[~np.isin(own_links, list(chart.link_marks))]
        draw_lines(sheet, healthy, colour, 1.6 if len(healthy) <= 16 else 1.0)
        for host in {chart.nodes[node].host for node in nodes.tolist()} & chart.machines.keys():
            siblings += chart.machines[host]
            _ties(sheet, chart.machines[host], colour, 1.0)
    if len(links) <= _MANY_LINKS:
        draw_lines(sheet, links, colour, 9.0 if strong else 7.0, opacity=0.28)
    draw_lines(sheet, links[~np.isin(links, list(chart.link_marks))], colour, 2.0 if len(links) <= _MANY_LINKS else 0.0)
    _rings(sheet, np.array(siblings, dtype=np.intp), colour, 1.0)
    _rings(sheet, nodes, colour, 2.5 if strong else 1.5)
    few = links if len(links) <= _MOST_FOCUSED else links[:0]
    draw_callouts(sheet, np.unique(np.concatenate([nodes, chart.ends[few].ravel()])), colour)
    draw_ports(sheet, few if sheet.camera.scale < 0.3 else np.concatenate([few, own_links]), colour)
