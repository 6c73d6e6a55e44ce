"""Draws the small labels over the map: port numbers, and the names of nodes too small to hold theirs."""

import numpy as np

from mmon.drawing.colours import text_colour_on
from mmon.drawing.context import RenderContext
from mmon.drawing.geometry import LinkPath
from mmon.drawing.link_paths import link_points
from mmon.drawing.scene import Boxes, Floats, Indices, Lines, Texts

_MOST_PORTS = 400
_MOST_NAMES = 40
_LONGEST_NAME = 22
"""In font sizes."""


def _draw_tags(
    context: RenderContext, texts: list[str], places: list[Floats], size: int, fill: str, text_colour: str, edge: str
) -> Floats:
    """Draw each text at the first of its places that is free and in view, and return their middles, or NaN."""
    camera = context.camera
    widths = np.array([context.measurer.width(text, False) for text in texts]) * size
    pad = 0.36 * size if fill == context.colours.background else 0.62 * size
    half = np.column_stack([np.maximum(widths + 2 * pad, size + pad), np.full(len(texts), size + pad)]) / 2
    waiting = np.arange(len(texts))
    rects, items, chosen = [], [], np.full((len(texts), 2), np.nan)
    for centres in places:
        if not len(waiting):
            break
        boxes = camera.snapped(np.hstack([centres - half, centres + half]))
        inside = (boxes.min(axis=1) >= 0) & (boxes[:, 2] <= camera.width) & (boxes[:, 3] <= camera.height)
        tried = waiting[inside[waiting]]
        granted = tried[context.space.claim(boxes[tried])]
        rects.append(np.hstack([boxes[granted, :2], boxes[granted, 2:] - boxes[granted, :2]]))
        middles = (boxes[:, :2] + boxes[:, 2:]) / 2
        items += [(middles[n, 0] - widths[n] / 2, middles[n, 1], texts[n]) for n in granted.tolist()]
        chosen[granted] = middles[granted]
        waiting = np.setdiff1d(waiting, granted, assume_unique=True)
    context.floating += [Boxes(np.concatenate(rects), fill, 4.0, edge), Texts(items, size, text_colour)]
    return chosen


def draw_ports(context: RenderContext, links: Indices, colour: str) -> None:
    """Draw a number at each end that is on a switch, and at a host's end where the host has several ports."""
    geometry, camera = context.geometry, context.camera
    links = links[[link not in context.numbered for link in links.tolist()]]
    if not len(links):
        return
    context.numbered.update(links.tolist())
    points = link_points(context, links)
    # In a rack the cables share a lane at the switch, so the switch's port is written beside the host.
    racked = (geometry.paths[links] == LinkPath.RACK) & ~context.arranged.placed[geometry.ends[links, 1]]
    points[racked] = points[racked, ::-1]
    far = ~geometry.to_host[links] | (~racked & (geometry.ports[links, 1] > 1))
    points = np.concatenate([points, points[far, ::-1]])
    ports = np.concatenate([geometry.ports[links, 0], geometry.ports[links[far], 1]])
    owners = np.concatenate([geometry.ends[links, racked.astype(np.intp)], geometry.ends[links[far], 1]])
    # Where many cables leave one switch, their numbers stand further out, where the cables have spread.
    crowds = np.bincount(owners)[owners]
    starts = np.where(crowds > 6, 4.5 * crowds, 0)
    seen = ((points[:, 0] > 0) & (points[:, 0] < (camera.width, camera.height))).all(axis=1)
    points, ports, starts = (column[seen][:_MOST_PORTS] for column in (points, ports, starts[:, None]))
    if not len(points):
        return
    way = points[:, 1] - points[:, 0]
    length = np.maximum(np.hypot(way[:, :1], way[:, 1:]), 1e-6)
    places = [points[:, 0] + way / length * np.minimum(starts + reach, 1.8 * length + 10) for reach in (12, 28, 46, 66)]
    size = max(6, context.font_size - 2)
    _draw_tags(
        context,
        [str(port) for port in ports.tolist()],
        places,
        size,
        context.colours.background,
        context.theme.text,
        colour,
    )


def _room_in_frames(context: RenderContext, nodes: Indices, half: Floats) -> tuple[Floats, Floats]:
    """Return the leftmost and rightmost middle of each node's tag that keep it within the node's frame."""
    corners = np.append(context.geometry.frame_corners, [[(-np.inf, 0), (np.inf, 0)]], axis=0)
    left, right = context.camera.to_screen(corners[context.geometry.frames[nodes]])[..., 0].T
    return left + half[:, 0], right - half[:, 0]


def draw_callouts(context: RenderContext, nodes: Indices, colour: str) -> None:
    """Draw the names of a few nodes, where the map has not written them or has cut them short in a cell."""
    if not len(nodes):
        return
    nodes = context.in_view(nodes)
    if len(nodes) > _MOST_NAMES:
        return
    left, _, right, _ = context.name_boxes(nodes).T
    whole = np.array([context.measurer.width(context.arranged.caption(node)[0], False) for node in nodes.tolist()])
    written = right - left >= (0.75 * whole * context.label_size if context.folded else 0)
    nodes = nodes[~written & ~np.isin(nodes, list(context.called_out))]
    if not len(nodes):
        return
    size = max(6, context.font_size - 1)
    texts = [
        context.measurer.fitted(" ".join(context.arranged.caption(n)).strip(), _LONGEST_NAME, False)[0]
        for n in nodes.tolist()
    ]
    rects = context.rects(nodes)
    half_text = np.array([(context.measurer.width(text, False) / 2 + 0.6, 0.6) for text in texts]) * size
    reach = np.maximum(rects[:, 2:] / 2, 7) + half_text + (3, 5)
    centres = rects[:, :2] + rects[:, 2:] / 2
    ways = ((1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (0, 2.1), (0, 3.2))
    places = np.array([centres + reach * way for way in ways])
    # A tag over the next pod would seem to name something in that.
    least, most = _room_in_frames(context, nodes, half_text)
    places[2:, :, 0] = np.where(least <= most, np.clip(places[2:, :, 0], least, most), places[2:, :, 0])
    order = np.argsort((places[..., 0] < least) | (places[..., 0] > most), axis=0, kind="stable")
    places = np.take_along_axis(places, order[..., None], axis=0)
    tags = _draw_tags(context, texts, list(places), size, colour, text_colour_on(colour), context.colours.background)
    context.scene.append(Lines(np.hstack([centres, tags])[~np.isnan(tags[:, 0])], colour, 2.0))
    context.called_out.update(nodes.tolist())
