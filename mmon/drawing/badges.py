"""Places a badge on each marked node and link, clear of the names and titles."""

import numpy as np

from mmon.drawing import glyphs
from mmon.drawing.cables import links_in_view
from mmon.drawing.context import RenderContext
from mmon.drawing.emphasis import draw_rings
from mmon.drawing.geometry import LinkPath, Marked
from mmon.drawing.link_paths import link_points
from mmon.drawing.marks import FINDINGS, absent_segments, colour_of, marked, with_cable_ends
from mmon.drawing.scene import Floats, Indices, Mask, Stamps
from mmon.drawing.tags import draw_callouts
from mmon.drawing.text_fitting import LabelSpace

_MOST_BADGES = 120
"""Of one style in view. More would hide the map, so the coloured cells and the pods' counts then tell of the rest."""
_MOST_CALLED_OUT = 12
_STEPS = np.array([(0, 0), (0, 0.6), (0, -0.6), (0, 1.2), (-1, 0), (1, 0), (-2, 0), (2, 0), (0, 2), (0, -2), (0, 4)])
"""Where a badge may go if its place is taken, in radii."""


def badge_radius(context: RenderContext) -> float:
    return 6.0 if context.camera.scale < 0.3 else 7.5


def badged_nodes(context: RenderContext) -> tuple[Mask, Mask]:
    """Return the nodes that have a badge inside their cell, and those whose badge gives way to their name."""
    badged, stays = np.zeros((2, len(context.geometry.nodes)), dtype=bool)
    for style, found in marked(context).items() if context.folded else ():
        shown = with_cable_ends(context, style, *found)[0]
        badged |= shown
        stays |= shown & (style not in FINDINGS)
    return badged, badged & ~stays & ~context.geometry.is_switch


def draw_badges(context: RenderContext, marks: Marked, absent: bool = True) -> None:
    """Draw a badge for each marked node, and for each marked link that a mark on its end does not explain."""
    geometry, radius = context.geometry, badge_radius(context)
    stamps, callouts = [], []
    for style, found in marks.items():
        shown, links = with_cable_ends(context, style, *found)
        if context.folded and len(found[0]):
            # Zoomed out, a switch's badge stands for its hosts that have the same mark.
            shown &= ~((geometry.homes >= 0) & shown.take(geometry.homes))
        nodes, links = context.in_view(np.flatnonzero(shown)), links_in_view(context, links)
        colour = colour_of(context, style)
        if context.folded and len(links):
            draw_rings(context, np.flatnonzero(geometry.node_mask(geometry.ends.take(links, axis=0))), colour, 1.5)
        if len(nodes) + len(links) > _MOST_BADGES:
            nodes, links = _thinned(context, nodes, links)
        elif style not in ("note", "suspect"):
            few = nodes if len(nodes) <= _MOST_CALLED_OUT else nodes[geometry.is_switch[nodes]][:_MOST_CALLED_OUT]
            callouts.append((few, colour))
        if not len(nodes) + len(links) and style != "suspect":
            continue
        on_nodes = _on_nodes(context, nodes, radius)
        if context.folded and style in FINDINGS and len(nodes):
            # A narrow cell has room for its name or its badge, and its colour already shows the mark.
            on_nodes = on_nodes[~(context.name_boxes(nodes)[:, 0] < on_nodes[:, 0]) | geometry.is_switch[nodes]]
        centres = [on_nodes, _on_links(context, links)]
        if style == "suspect" and absent and context.highlights.flags.absent:
            centres.append(_on_absent(context))
        if len(places := _clear_of_labels(context, np.concatenate(centres), radius)):
            stamps.append(Stamps(glyphs.badge(style, radius, colour, context.colours.background), places))
    context.raised += reversed(stamps)
    for nodes, colour in callouts:
        draw_callouts(context, nodes, colour)


def _thinned(context: RenderContext, nodes: Indices, links: Indices) -> tuple[Indices, Indices]:
    """Return those of too many nodes and links that still get a badge."""
    geometry = context.geometry
    if context.folded and context.arranged.frames:
        # A few badges among many marks would seem to single those out.
        nodes = nodes.compress((geometry.frames.take(nodes) < 0) | context.arranged.moved.take(nodes) | _named(context))
        links = links[:0]
    elif not context.folded:
        links = links.compress(geometry.to_host.take(links) | (len(links) <= _MOST_BADGES))
    most = 4 * _MOST_BADGES
    return nodes[:: len(nodes) // most + 1], links[:: len(links) // most + 1]


def _named(context: RenderContext) -> bool:
    """Return whether cells are large enough to hold their names, and so their badges."""
    return any(not context.geometry.is_switch[nodes].all() for nodes, _ in context.named)


def _on_nodes(context: RenderContext, nodes: Indices, radius: float) -> Floats:
    rects = context.rects(nodes)
    small = rects[:, 2:3] < (4 if context.folded else 2) * radius
    # A cell's corner belongs as much to three others, so its badge goes inside, before its name.
    beside = rects[:, :2] + (rects[:, 2:] * (0, 0.5) + (radius - 2, 0) if context.folded else rects[:, 2:] * (1, 0))
    return np.where(small, rects[:, :2] + rects[:, 2:] / 2, beside)


def _on_links(context: RenderContext, links: Indices) -> Floats:
    """Return where each link's badge goes: by its host or its pod, or else off its middle, where a tree's all cross."""
    if not len(links):
        return np.empty((0, 2))
    geometry, points = context.geometry, link_points(context, links)
    upwards = np.where((points[:, 0, 1] > points[:, 4, 1])[:, None, None], points, points[:, ::-1])
    way = upwards[:, 1] - upwards[:, 0]
    by_pod = upwards[:, 0] + way * np.minimum(2, 34 / np.maximum(1e-6, np.hypot(way[:, :1], way[:, 1:])))
    by_host = (points[:, 3] + points[:, 4]) / 2
    cases = [geometry.bundled[links, None], geometry.paths[links, None] == LinkPath.RACK]
    places: Floats = np.select(cases, [by_pod, by_host], upwards[:, 2] * 0.7 + upwards[:, 1] * 0.3)
    if len(links) <= _MOST_BADGES:
        crowded = ~LabelSpace(context.space.taken).claim(np.hstack([places - 8, places + 8]))
        crowded &= ~np.hstack(cases).any(axis=1)
        places[crowded] = upwards[crowded, 2] * 0.4 + upwards[crowded, 3] * 0.6
    return places


def _on_absent(context: RenderContext) -> Floats:
    """Return the free end of each stub, and a point near the lower end of each longer line that has room for one."""
    segments, reach = absent_segments(context), 3 * badge_radius(context)
    is_stub = np.array([second < 0 for _, second in context.highlights.flags.absent[: len(segments)]], dtype=bool)
    segments = np.where(segments[:, 1:2] > segments[:, 3:], segments, segments[:, [2, 3, 0, 1]])
    lower, way = segments[:, :2], segments[:, 2:] - segments[:, :2]
    length = np.maximum(np.hypot(*way.T), 1e-6)
    places: Floats = lower + way * np.where(is_stub, 0, reach / length)[:, None]
    return places.compress(is_stub | (length > 1.6 * reach), axis=0)


def _clear_of_labels(context: RenderContext, centres: Floats, radius: float) -> Floats:
    """Return each badge in view at the nearest free place, and take those. One with no such place is left out."""
    camera, space, placed = context.camera, context.space, [centres[:0]]
    waiting = centres[((centres > -radius) & (centres < (camera.width + radius, camera.height + radius))).all(axis=1)]
    for step in _STEPS * radius:
        if not len(waiting):
            break
        tried = waiting + step
        free = space.free(np.hstack([tried - radius + 1, tried + radius - 1]))
        placed.append(tried[free])
        waiting = waiting[~free]
    places = np.concatenate(placed)
    space.take(np.hstack([places - radius, places + radius]))
    return places
