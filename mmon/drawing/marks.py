"""Draws the lines of faults, changes, findings and suspects, which must show at any zoom."""

from collections.abc import Container, Mapping
from typing import NamedTuple

import numpy as np

from mmon.drawing.cables import draw_lines, links_in_view
from mmon.drawing.context import RenderContext
from mmon.drawing.emphasis import MANY_LINKS, draw_cased, draw_thin
from mmon.drawing.geometry import Marked
from mmon.drawing.scene import Floats, Indices, Lines, Mask


class MarkStyle(NamedTuple):
    title: str
    theme_field: str
    """A field of the theme."""
    dash: tuple[float, ...] = ()


# Worst first. Each has a badge of the same name, so no two differ by colour alone.
MARK_STYLES: Mapping[str, MarkStyle] = {
    "dead": MarkStyle("Dead", "dead_link", (3, 2)),
    "missing": MarkStyle("Missing", "dead_link", (3, 2)),
    "error": MarkStyle("Error", "error"),
    "moved": MarkStyle("Moved", "moved", (5, 1.6, 1, 1.6)),
    "changed": MarkStyle("Changed", "warning", (1, 1.4)),
    "warning": MarkStyle("Warning", "warning"),
    "suspect": MarkStyle("Suspected cable", "suspect", (4, 1.2, 1, 1.2, 1, 1.2)),
    "added": MarkStyle("Added", "good"),
    "note": MarkStyle("Note", "muted"),
}
GONE = ("dead", "missing")
FINDINGS = ("error", "warning", "note")
_NONE = np.empty(0, dtype=np.intp)
_MOST_ABSENT = 200
_STUB = (13.0, 15.0)
"""In pixels, where the line of a cable with one known end stops, from that end."""


def colour_of(context: RenderContext, style: str) -> str:
    return str(getattr(context.theme, MARK_STYLES[style].theme_field))


def marked(context: RenderContext) -> Marked:
    """Return the nodes and links that have each mark style, worst first, for the styles in use."""
    found = {**context.geometry.marked, **context.highlights.flags.marked}
    return {style: found[style] for style in MARK_STYLES if style in found}


def unexplained(context: RenderContext, style: str, nodes: Indices, links: Indices) -> Indices:
    """Return the links that end on none of the nodes. A host that moved also explains the cable that it left."""
    geometry = context.geometry
    moved = geometry.marked.get("moved", (_NONE,))[0] if style == "missing" else _NONE
    if not len(nodes) + len(moved):
        return links
    clear = ~geometry.node_mask(nodes)
    clear[moved] &= geometry.is_switch[moved]
    a, b = geometry.ends.take(links, axis=0).T
    return links.compress(clear.take(a) & clear.take(b))


def with_cable_ends(context: RenderContext, style: str, nodes: Indices, links: Indices) -> tuple[Mask, Indices]:
    """Return the nodes and the links that show a style. Zoomed out, a host's cell stands for its cable."""
    geometry, links = context.geometry, unexplained(context, style, nodes, links)
    shown = geometry.node_mask(nodes)
    if context.folded:
        by_host = geometry.to_host.take(links)
        shown[geometry.ends[links.compress(by_host), 1]] = True
        links = links.compress(~by_host)
    return shown, links


def absent_segments(context: RenderContext) -> Floats:
    """Return a line for each suspected cable that is not on the map: between its ends, or a stub from its only one."""
    ends = np.array(context.highlights.flags.absent[:_MOST_ABSENT], dtype=np.intp).reshape(-1, 2)
    is_stub = ends[:, 1:] < 0
    one, other = (context.rects(nodes) for nodes in ends.T)
    start, end = one[:, :2] + one[:, 2:] / 2, other[:, :2] + other[:, 2:] / 2
    # Lines meet a node at its top or bottom edge, so that they do not cross its name.
    down = np.where(is_stub[:, 0] | (end[:, 1] >= start[:, 1]), 0.5, -0.5)
    start[:, 1] += down * one[:, 3]
    end[:, 1] -= down * other[:, 3]
    return np.hstack([start, np.where(is_stub, start + _STUB, end)])


def draw_absent_suspects(context: RenderContext) -> None:
    if context.highlights.flags.absent:
        segments = absent_segments(context)
        width = 1.5 if len(segments) <= MANY_LINKS else 0.0
        context.scene.append(Lines(segments, context.theme.suspect, width, MARK_STYLES["suspect"].dash))


def draw_marked_links(context: RenderContext, marks: Marked, thin: Container[str] = ()) -> None:
    """Draw the marked links. Findings are thin if they are many, or if their style is in `thin`."""
    # A suspect often has a finding's glow too, and its dashes must show over that.
    uppermost_first = sorted(marks, key=lambda style: (style not in GONE, style != "suspect"))
    for style in reversed(uppermost_first):
        links, colour = links_in_view(context, marks[style][1]), colour_of(context, style)
        if not len(links):
            continue
        if style in FINDINGS and (len(links) > MANY_LINKS or style in thin):
            # An old fabric can have hundreds of warnings, which must not hide the map or its errors.
            draw_thin(context, links, colour, opacity=0.6 if style == "error" else 0.4)
        elif style in FINDINGS:
            draw_lines(context, links, colour, 7.0, opacity=0.22)
            draw_lines(context, links, colour, 1.5)
        else:
            width = context.theme.dead_link_width * (1.4 if style in ("added", "changed") else 1)
            draw_cased(context, links, colour, width, MARK_STYLES[style].dash)
