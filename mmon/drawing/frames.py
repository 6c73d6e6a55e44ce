"""Draws the boxes round the pods and the core, each with its title and a count of the problems in it."""

from itertools import compress, product
from typing import NamedTuple

import numpy as np

from mmon.drawing import glyphs
from mmon.drawing.colours import mix
from mmon.drawing.context import RenderContext
from mmon.drawing.layout.plan import Box
from mmon.drawing.marks import FINDINGS, GONE, colour_of, marked, unexplained
from mmon.drawing.scene import Boxes, Stamps, Texts

_SMALLEST_TITLE = 9
"""In pixels. Where the header is lower than that, the title rises over the frame's edge."""
_BADGE_RADIUS = 4.5
_GAP = 6


class _Problems(NamedTuple):
    style: str = ""
    """The worst."""
    number: int = 0

    @property
    def text(self) -> str:
        if self.style in FINDINGS:
            # It counts nodes and cables, and one finding can mark many.
            return f"{self.number:,} with {self.style}s"
        word = "down" if self.style == "dead" else self.style
        return f"{self.number:,} {word}{'s' if self.number > 1 and self.style == 'suspect' else ''}"


class _Word(NamedTuple):
    x: float
    y: float
    text: str
    width: float
    size: int
    style: str
    """The mark style of the worst problem in its frame, if any."""
    is_count: bool
    badge_width: float = 0.0
    """The room before it for the badge that stands for a count's word."""


def _problems(context: RenderContext) -> dict[int, _Problems]:
    """Return the problems of each frame that has some. A node's cables count with the node."""
    geometry = context.geometry
    problems: dict[int, _Problems] = {}
    for style, (nodes, links) in marked(context).items():
        first, second = geometry.link_frames.take(unexplained(context, style, nodes, links), axis=1)
        frames = np.concatenate([geometry.frames.take(nodes), first, second.compress(second != first)])
        counts = np.bincount(frames + 1)[1:]
        for frame in np.flatnonzero(counts).tolist() if style != "note" else ():
            problems.setdefault(frame, _Problems(style, int(counts[frame])))
    return problems


def _title(context: RenderContext, index: int, box: Box, problems: _Problems) -> list[_Word]:
    """Return the longest form of a frame's title that fits beside its count of problems. They stay in view."""
    header, width_of = context.geometry.layout.frames[index].header * context.camera.scale, context.measurer.width
    size = min(context.font_size + (2 if header > 40 else -1), max(_SMALLEST_TITLE, int(header - 1)))
    if header < size / 2:
        return []
    x = max(box.left, 0) + 4
    y = min(max(box.top, 0) + min(header / 2, 14), box.top + header - size / 2 - 1)
    room = min(box.right, context.camera.width) - x - 2
    counts = [(problems.text, 0.0), (f"{problems.number:,}", 2 * _BADGE_RADIUS + 3)] if problems.style else [("", 0.0)]
    titles = (*context.geometry.titles[index], "")
    own = [title for title in titles[:-2] if title not in context.geometry.common_titles]
    # To tell which pod this is matters more than the count, since its colour shows that it has problems.
    for forms, its_counts in ((own, counts), (own, [("", 0.0)]), (titles, counts)):
        for title, (count, badge) in product(forms, its_counts):
            width = width_of(title, False) * size
            start, more = width + _GAP + badge if title else badge, width_of(count, True) * size
            if (start + more if count else width) <= room:
                words = [
                    _Word(x, y, title, width, size, problems.style, False),
                    _Word(x + start, y, count, more, size, problems.style, True, badge),
                ]
                return [word for word in words if word.text]
    return []


def _fill(context: RenderContext, style: str) -> str:
    return (
        mix(context.colours.background, colour_of(context, style), 0.11 if style in GONE else 0.08)
        if style
        else context.colours.frame
    )


def draw_frames(context: RenderContext) -> None:
    if not context.arranged.frames:
        return
    camera = context.camera
    corners = camera.to_screen(context.geometry.frame_corners).reshape(-1, 4)
    boxes = camera.snapped(corners).tolist()
    problems = _problems(context)
    rects: dict[str, list[tuple[float, ...]]] = {}
    words: list[_Word] = []
    for index in context.arranged.frames:
        left, top, right, bottom = boxes[index]
        if right > 0 and bottom > 0 and left < camera.width and top < camera.height:
            found = problems.get(index, _Problems())
            rects.setdefault(found.style, []).append((left, top, right - left, bottom - top))
            # In whole pixels equal frames differ in width, and their titles would differ in form.
            words += _title(context, index, Box(*corners[index].tolist()), found)
    for style, styled in rects.items():
        edge = mix(context.colours.background, colour_of(context, style), 0.5) if style else context.colours.frame_edge
        context.scene.append(Boxes(np.array(styled), _fill(context, style), min(10.0, 3 + 12 * camera.scale), edge))
    _write(context, words)


def _write(context: RenderContext, words: list[_Word]) -> None:
    boxes = np.array([(w.x - w.badge_width, w.y - w.size / 2, w.x + w.width, w.y + w.size / 2) for w in words])
    batches: dict[tuple[int, str, bool], list[_Word]] = {}
    for word in compress(words, context.space.claim(boxes.reshape(-1, 4))):
        batches.setdefault((word.size, word.style, word.is_count), []).append(word)
    for (size, style, is_count), batch in batches.items():
        colour = colour_of(context, style) if is_count else mix(context.theme.muted, context.theme.text, 0.5)
        backing = [(w.x - w.badge_width - 2, w.y - size / 2, w.width + w.badge_width + 4, size) for w in batch]
        context.titles.append(Boxes(np.array(backing), _fill(context, style)))
        context.titles.append(Texts([word[:3] for word in batch], size, colour, is_count))
        if badges := [(word.x - _BADGE_RADIUS - 3, word.y) for word in batch if word.badge_width]:
            context.titles.append(Stamps(glyphs.badge(style, _BADGE_RADIUS, colour, ""), np.array(badges)))
