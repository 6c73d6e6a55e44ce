"""Draws the healthy cables: one by one where they are few, and faint or bundled where they are many."""

import numpy as np

from mmon.drawing.colours import mix
from mmon.drawing.context import RenderContext
from mmon.drawing.heat import heat_steps
from mmon.drawing.link_paths import link_points, segments, shared_lanes
from mmon.drawing.scene import Boxes, Floats, Indices, Lines

_BAND_SCALE = 0.26
"""Below this, a band stands for the cables inside a pod."""
_FEW = 150
_GOLDEN_RATIO = 0x9E3779B9
"""As a share of 2**32."""
_MOST_LINE_PIXELS = 700_000
"""Pixels of line in one picture. More would take longer than a frame, and show nothing but grey."""
_MOST_OVERHANG = 150
"""How far a cable may stray from the box round its ends."""


def draw_lines(
    context: RenderContext,
    links: Indices,
    colour: str,
    width: float,
    dash: tuple[float, ...] = (),
    opacity: float = 1.0,
) -> None:
    if len(links):
        rows, owners = segments(context.camera, link_points(context, links), links, width)
        context.scene.append(Lines(rows, colour, width, dash, opacity, owners))


def links_in_view(context: RenderContext, links: Indices) -> Indices:
    if len(links) <= _FEW:
        return links
    camera = context.camera
    (x1, y1), (x2, y2) = camera.to_map(0, 0), camera.to_map(camera.width, camera.height)
    left, top, right, bottom = context.arranged.spans
    shown = (
        (right > x1 - _MOST_OVERHANG)
        & (left < x2 + _MOST_OVERHANG)
        & (bottom > y1 - _MOST_OVERHANG)
        & (top < y2 + _MOST_OVERHANG)
    )
    return links.compress(shown.take(links))


def line_lengths(context: RenderContext, links: Indices) -> Floats:
    """Return about how many pixels each link's line has."""
    arranged = context.arranged
    if len(links) > _FEW:
        return arranged.lengths.take(links) * context.camera.scale
    # Each step of a drag has a new arrangement, and needs the lengths of only a few links.
    first, second = arranged.points.take(context.geometry.ends.take(links, axis=0).T, axis=0)
    return np.asarray(np.abs(first - second).max(axis=1) * context.camera.scale)


def even_share(links: Indices, share: float) -> Indices:
    """Return so large a share of the links, picked without a pattern that the cabling could have too."""
    if share >= 1:
        return links
    return links.compress((links.astype(np.uint32) * np.uint32(_GOLDEN_RATIO)) < share * 2**32)


def draw_cables(context: RenderContext, links: Indices) -> Indices:
    """Draw what the level of detail allows of these links, and return those that got a line."""
    geometry, arranged = context.geometry, context.arranged
    hidden = geometry.bundled[links]
    if context.camera.scale < _BAND_SCALE:
        hidden |= geometry.banded[links]
    if context.folded:
        hidden |= geometry.racked[links]
    if arranged.arrangement.positions:
        # Nothing stands for the cables of a node that has left its place.
        (a, b), placed = geometry.ends.take(links, axis=0).T, arranged.placed
        hidden &= ~(placed[b] | (placed[a] & ~geometry.to_host[links]))
    links = links_in_view(context, links[~(hidden | geometry.has_mark[links])])
    _draw_plain(context, links[geometry.to_host[links]], thin=False)
    _draw_plain(context, links[~geometry.to_host[links]], thin=True)
    return links


def draw_hottest(context: RenderContext, links: Indices, drawn: Indices) -> None:
    """Draw the hottest cables between switches, even where they are part of a bundle."""
    if (heat := context.highlights.heat) and len(heat.hottest):
        hot = heat.hottest[np.isin(heat.hottest, links, kind="table")]
        _draw_heat(context, np.setdiff1d(hot, drawn) if len(drawn) <= _FEW else hot, 1.2, 1.0)


def _draw_plain(context: RenderContext, links: Indices, thin: bool) -> None:
    if not len(links):
        return
    geometry, camera, theme = context.geometry, context.camera, context.theme
    pixels = np.minimum(line_lengths(context, links), camera.width / 2 if thin else 40)
    links = even_share(links, _MOST_LINE_PIXELS / max(1.0, pixels.sum()))
    few = len(links) <= _FEW and pixels.sum() < 40_000
    width = theme.live_link_width * (1.25 if geometry.layout.roomy and camera.scale > 0.75 else 1.0) if few else 0.0
    opacity = 0.55 if context.folded and not thin else 1.0
    if thin and not few:
        density = min(pixels.sum(), _MOST_LINE_PIXELS) / (camera.width * camera.height)
        faintest = min(0.7, max(0.24, 55 / len(links)))
        crowding = max(1.0, geometry.cables_per_switch)
        opacity = float(np.clip(min(0.2 / max(density, 0.01), 3.2 / crowding) * camera.ratio**0.7, faintest, 0.8))
    if context.highlights.heat:
        unknown = np.isnan(context.highlights.heat.links[links])
        draw_lines(context, links[unknown], theme.live_link, 0.0, opacity=0.5 * opacity)
        _draw_heat(context, links[~unknown], 1.6 * width, min(1.0, 1.5 * opacity))
    else:
        points = link_points(context, links) if thin else shared_lanes(context, links)
        rows, owners = segments(camera, points, links, width)
        context.scene.append(Lines(rows, theme.live_link, width, (), opacity, owners))


def _draw_heat(context: RenderContext, links: Indices, width: float, opacity: float) -> None:
    if (heat := context.highlights.heat) and len(links):
        scale = heat.scale(context.theme)
        rows, owners = segments(context.camera, link_points(context, links), links, width)
        steps = heat_steps(heat.links[owners], len(scale))
        for step, colour in enumerate(scale):
            wider, shown = width, colour
            if heat.rails is None:
                wider = width * (1 + step / len(scale)) if width > 1 else width
                # The coolest colours are near the background, which suits a cell but would hide a line.
                shown = mix(colour, context.theme.live_link, max(0.0, 0.4 - 0.25 * step))
            context.scene.append(Lines(rows[steps == step], shown, wider, (), opacity, owners[steps == step]))


def _draw_bands(context: RenderContext, rects: Floats) -> None:
    """Draw a tint with a lattice on it, which suggests many cables and stands for no one of them."""
    context.scene.append(Boxes(rects, mix(context.colours.frame, context.theme.live_link, 0.13)))
    if len(rects) and rects[:, 3].min() >= 8:
        fractions = np.linspace(0, 1, int(np.clip(rects[:, 2].mean() / 30, 4, 8)))
        upper, lower = (grid.ravel() for grid in np.meshgrid(fractions, fractions))
        left, top, width, height = rects.T[:, :, None]
        ends = np.broadcast_arrays(left + width * upper, top, left + width * lower, top + height)
        slanted = np.stack(ends, axis=2)[:, upper != lower].reshape(-1, 4)
        context.scene.append(Lines(slanted, context.theme.live_link, 0.0, opacity=0.36))


def draw_bundles(context: RenderContext) -> None:
    """Draw the trunk from each pod to the core and, when zoomed out, the band between a pod's rows."""
    geometry, camera = context.geometry, context.camera
    frames = [geometry.layout.frames[index] for index in context.arranged.frames]
    colour = mix(context.colours.background, context.theme.live_link, 0.8)
    if camera.scale < _BAND_SCALE and (bands := [frame.band for frame in frames if frame.band]):
        inset = np.array([[10, -12], [-10, 12]])
        corners = camera.snapped(camera.to_screen(np.array(bands).reshape(-1, 2, 2) + inset))
        rects = np.hstack([corners[:, 0], corners[:, 1] - corners[:, 0]])
        _draw_bands(
            context,
            rects[(corners[:, 1] > 0).all(axis=1) & (corners[:, 0] < (camera.width, camera.height)).all(axis=1)],
        )
    if not (trunks := [frame.trunk for frame in frames if frame.trunk]):
        return
    width = float(np.clip(round(camera.scale * 9), 1, 5))
    points = camera.snapped(camera.to_screen(np.array(trunks)))
    starts, ends = points[:, :-1].reshape(-1, 2), points[:, 1:].reshape(-1, 2)
    context.scene.append(Boxes(np.hstack([starts - width // 2, ends - starts + width]), colour))
    if camera.scale >= _BAND_SCALE:
        joined = np.zeros(len(geometry.nodes), dtype=bool)
        joined[geometry.ends[geometry.bundled].ravel()] = True
        switches = context.in_view(np.flatnonzero(joined & ~context.arranged.moved))
        levels = np.array([frame.trunk[-1][1] if frame.trunk else np.nan for frame in geometry.layout.frames])
        tops = np.column_stack([geometry.points[switches, 0], levels[geometry.frames[switches]]])
        tops, bottoms = (camera.snapped(camera.to_screen(ends)) for ends in (tops, geometry.points[switches]))
        stubs = np.hstack([tops - (width // 2, 0), bottoms - tops + (width, 0)])
        context.scene.append(Boxes(stubs[stubs[:, 3] > 0], colour))
