"""Draws the boxes round the pods and the core, each with a count of the trouble in it."""

from collections import Counter
from itertools import compress

import numpy as np

from mmon.drawing.inks import mix
from mmon.drawing.marks import FINDINGS, GONE, colour_of, marked, unexplained
from mmon.drawing.scene import Boxes, Texts
from mmon.drawing.sheet import Sheet


def _troubles(sheet: Sheet) -> dict[int, tuple[str, str]]:
    """For each frame with trouble in it, the worst look and a few words. A node's cables count with the node."""
    chart = sheet.chart
    troubles: dict[int, tuple[str, str]] = {}
    for look, (nodes, links) in marked(sheet).items():
        first, second = chart.frames[chart.ends[unexplained(sheet, nodes, links)]].T
        counts = Counter(np.concatenate([chart.frames[nodes], first, second[second != first]]).tolist())
        for frame, count in counts.items():
            word = "down" if look == "dead" else look + "s" * (look in FINDINGS and count > 1)
            if look != "note":
                troubles.setdefault(frame, (look, f"{count} {word}"))
    return troubles


def draw_frames(sheet: Sheet) -> None:
    if not sheet.stage.frames:
        return
    camera, inks, theme = sheet.camera, sheet.inks, sheet.theme
    frames = sheet.chart.layout.frames
    corners = camera.snapped(camera.to_screen(np.array([frame.box for frame in frames]).reshape(-1, 2, 2)))
    troubles = _troubles(sheet)
    rects: dict[str, list[tuple[float, ...]]] = {}
    titles: list[tuple[float, float, str, float, int, str, bool]] = []
    for index in sheet.stage.frames:
        (left, top), (right, bottom) = corners[index].tolist()
        if right < 0 or bottom < 0 or left > camera.width or top > camera.height:
            continue
        look, words = troubles.get(index, ("", ""))
        rects.setdefault(look, []).append((left, top, right - left, bottom - top))
        header = frames[index].header * camera.scale
        size = min(sheet.font_size + (2 if header > 40 else -1), int(header - 1))
        x, y = max(left, 0) + 5, top + min(header / 2 + 0.5, 14)
        parts = [(frames[index].title, theme.muted, False)] * (size >= 8)
        parts += [(words, colour_of(sheet, look), True)] if parts and look else []
        if sum(sheet.ruler.width(text, bold) * size + 6 for text, _, bold in parts) > right - x:
            parts = parts[-1:]
        for text, colour, bold in parts:
            width = sheet.ruler.width(text, bold) * size
            if x + width < right:
                titles.append((x, y, text, width, size, colour, bold))
            x += width + 6
    for look, found in rects.items():
        fill, edge = inks.frame, inks.frame_edge
        if look:
            fill = mix(inks.paper, colour_of(sheet, look), 0.11 if look in GONE else 0.08)
            edge = mix(inks.paper, colour_of(sheet, look), 0.5)
        sheet.scene.append(Boxes(np.array(found), fill, min(10.0, 3 + 12 * camera.scale), edge))
    boxes = np.array([(x, y - size / 2, x + width, y + size / 2) for x, y, _, width, size, _, _ in titles])
    batches: dict[tuple[int, str, bool], list[tuple[float, float, str]]] = {}
    for title in compress(titles, sheet.space.claim(boxes.reshape(-1, 4))):
        batches.setdefault(title[4:], []).append(title[:3])
    sheet.scene += [Texts(items, *style) for style, items in batches.items()]
