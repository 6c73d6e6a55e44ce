"""Composes the map's scene in layers, so that a window can keep the slow ones."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from mmon.drawing.arranged import ArrangedMap
from mmon.drawing.badges import draw_badges
from mmon.drawing.cables import draw_bundles, draw_cables, draw_hottest, links_in_view
from mmon.drawing.chassis import draw_chassis
from mmon.drawing.context import PORT_SCALE, Highlights, RenderContext
from mmon.drawing.emphasis import MANY_LINKS
from mmon.drawing.flags import Flags
from mmon.drawing.frames import draw_frames
from mmon.drawing.geometry import Marked
from mmon.drawing.highlights import draw_focus, draw_host_arcs, draw_route
from mmon.drawing.legend import draw_legend, legend_box
from mmon.drawing.marks import draw_absent_suspects, draw_marked_links, marked
from mmon.drawing.names import draw_names
from mmon.drawing.nodes import draw_nodes, draw_own_zoomed_out, paints
from mmon.drawing.scene import Indices, Mask, Scene
from mmon.drawing.tags import draw_ports
from mmon.drawing.text_fitting import LabelSpace


class Dragged:
    """The nodes that are being dragged, and their cables. All the rest can be painted once for the whole drag."""

    def __init__(self, arranged: ArrangedMap, nodes: Mask) -> None:
        self.node_mask = nodes
        self.link_mask: Mask = nodes[arranged.geometry.ends[:, 0]] | nodes[arranged.geometry.ends[:, 1]]
        self.nodes, self.links = np.flatnonzero(nodes), np.flatnonzero(self.link_mask)
        self._flags: tuple[Flags, Flags] | None = None

    def own_flags(self, flags: Flags) -> Flags:
        """Return the flags that are on dragged nodes and links. Each step of the drag then looks at only those."""
        if self._flags is None or self._flags[0] is not flags:
            self._flags = flags, Flags(self.marks_where(flags.marked, True))
        return self._flags[1]

    def marks_where(self, marks: Marked, dragged: bool) -> Marked:
        """Return the marks that are on dragged nodes and links, or those that are not."""
        kept = {
            style: (
                nodes.compress(self.node_mask.take(nodes) == dragged),
                links.compress(self.link_mask.take(links) == dragged),
            )
            for style, (nodes, links) in marks.items()
        }
        return {style: (nodes, links) for style, (nodes, links) in kept.items() if len(nodes) + len(links)}


def draw_base(context: RenderContext, dragged: Dragged | None = None) -> None:
    """Draw the base layer: the network, its route and its marks. During a drag it has only what stands still."""
    for _ in base_steps(context, dragged):
        pass


def base_steps(context: RenderContext, dragged: Dragged | None = None) -> Iterator[None]:
    """Draw the base layer, and yield after each part, so that a window can answer the user in between."""
    context.space.take(legend_box(context)[None])
    draw_frames(context)
    yield
    draw_bundles(context)
    draw_chassis(context)
    marks = marked(context)
    if dragged is None:
        draw_host_arcs(context)
        yield from _network_steps(
            context, np.arange(len(context.geometry.nodes)), np.arange(len(context.geometry.links))
        )
        draw_route(context)
        draw_absent_suspects(context)
    else:
        yield from _network_steps(context, np.flatnonzero(~dragged.node_mask), np.flatnonzero(~dragged.link_mask))
        marks = dragged.marks_where(marks, False)
    draw_marked_links(context, marks)
    yield
    draw_badges(context, marks, absent=dragged is None)
    yield
    _number_ports(context)
    context.scene += context.titles
    context.raised += context.floating
    context.floating.clear()
    if dragged:
        context.scene += context.raised
        context.raised.clear()
        draw_legend(context)


def top_context(base: RenderContext, arranged: ArrangedMap, highlights: Highlights) -> RenderContext:
    """Return an empty context to draw over the base layer, which knows where that layer's labels are."""
    return RenderContext(
        arranged,
        base.camera,
        base.given_theme,
        base.measurer,
        highlights,
        space=LabelSpace(base.space.taken),
        named=list(base.named),
        called_out=set(base.called_out),
        numbered=set(base.numbered),
        raised=list(base.raised),
    )


def draw_top(context: RenderContext, dragged: Dragged | None = None) -> None:
    """Draw the top layer: what is dragged, selected or pointed at, and over that the badges and tags."""
    highlights = context.highlights
    if dragged:
        crowded = [style for style, (_, links) in marked(context).items() if len(links) > MANY_LINKS]
        context.highlights = replace(highlights, flags=dragged.own_flags(highlights.flags))
        marks = dragged.marks_where(marked(context), True)
        for _ in _network_steps(context, dragged.nodes, dragged.links):
            pass
        draw_route(context)
        draw_marked_links(context, marks, crowded if context.folded else ())
        on_nodes = {style: (nodes, links[:0]) for style, (nodes, links) in marks.items() if len(nodes)}
        draw_badges(context, on_nodes, absent=False)
        context.highlights = highlights
    draw_focus(context, highlights.selection, strong=True)
    if highlights.hover != highlights.selection:
        draw_focus(context, highlights.hover, strong=False)
    context.scene += context.raised + context.floating


def _number_ports(context: RenderContext) -> None:
    geometry = context.geometry
    if context.drawn_links and context.camera.scale >= PORT_SCALE:
        marked_links = links_in_view(context, np.flatnonzero(geometry.has_mark))
        links = np.concatenate([marked_links, *context.drawn_links])
        # The cables of a big tree leave a switch too close together for a number each until much later.
        crowded = geometry.cables_per_switch > 4 and context.camera.scale < 2.4 * PORT_SCALE
        draw_ports(context, links[geometry.to_host[links]] if crowded else links, context.theme.live_link)


def whole_scene(context: RenderContext) -> Scene:
    draw_base(context)
    draw_top(context)
    draw_legend(context)
    return context.scene


def _network_steps(context: RenderContext, nodes: Indices, links: Indices) -> Iterator[None]:
    geometry = context.geometry
    drawn = draw_cables(context, links)
    yield
    nodes = context.in_view(nodes)
    painted = paints(context, nodes)
    draw_nodes(context, painted)
    if geometry.own in nodes:
        draw_own_zoomed_out(context)
    draw_hottest(context, links, drawn)
    yield
    draw_names(context, painted)
    context.drawn_links.append(drawn)
    yield
