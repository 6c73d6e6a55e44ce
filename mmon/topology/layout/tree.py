"""Lays out a network with tiers: the core on top, pods under it, and hosts under their leaves."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from math import ceil, sqrt

from mmon.topology.layout.blocks import (
    SCREEN_HEIGHT,
    SCREEN_WIDTH,
    Block,
    best_lines,
    column,
    row,
    wrapped,
    zoom_to_fit,
)
from mmon.topology.layout.hosts import alone, fan, rack
from mmon.topology.layout.plan import BODY_WIDTH, SLOT_HEIGHT, SLOT_WIDTH, WIDE_BODY, Box, Frame
from mmon.topology.layout.pods import Pod, Tree

_LARGEST_USEFUL_ZOOM = 1.05
_MOST_UNBUNDLED_SWITCHES = 64
_FAN = 0
"""In place of a number of rows."""


@dataclass(frozen=True)
class _Style:
    hosts: Mapping[str, list[str]]
    roomy: bool
    rows: int
    pixel: float
    """About how many units make a pixel when the whole network is in view. Margins and titles are sized by it."""

    def leaf(self, switch: str) -> Block:
        hosts = self.hosts[switch]
        return fan(switch, hosts) if self.rows == _FAN else rack(switch, hosts, self.rows, self.roomy)

    def upper(self, switch: str, width: float) -> Block:
        hosts = self.hosts[switch]
        if not hosts:
            return alone(switch, width)
        if self.roomy and len(hosts) <= 4:
            return fan(switch, hosts, above=True)
        return rack(switch, hosts, ceil(sqrt(len(hosts) / 2)), self.roomy, above=True)

    def uppers(self, switches: Sequence[str], width: float) -> Block:
        widest = WIDE_BODY if self.roomy else 2.2 * BODY_WIDTH
        share = width / max(1, len(switches))
        body = min(widest, max(BODY_WIDTH, 0.8 * share))
        return row([self.upper(switch, body) for switch in switches], width=width)


def lay_out_tree(tree: Tree, hosts: Mapping[str, list[str]], roomy: bool) -> Block:
    sizes = sorted(len(hosts[leaf]) for pod in tree.pods for leaf in pod.leaves)
    pixel = max(1.0, sqrt(2.2 * (sum(sizes) + len(sizes)) * SLOT_WIDTH * SLOT_HEIGHT / (SCREEN_WIDTH * SCREEN_HEIGHT)))
    switches = len(sizes) + sum(len(pod.uppers) for pod in tree.pods)
    framed = len(tree.pods) > 1 and not (roomy and switches <= _MOST_UNBUNDLED_SWITCHES)
    tallest = max(1, sizes[-1] if roomy else sizes[int(0.95 * len(sizes))])
    choices = [_FAN] if roomy else []
    choices += dict.fromkeys(ceil(tallest / columns) for columns in ((2, 1, 4, 6) if roomy else (1, 2, 4)))
    best, best_zoom = Block(0, 0), 0.0
    for rows in choices:
        style = _Style(hosts, roomy, rows, pixel)
        block = _pods_and_core(tree, style) if framed else _plain_rows(tree, style)
        zoom = min(_LARGEST_USEFUL_ZOOM, zoom_to_fit(block.width, block.height))
        if zoom <= 1.1 * best_zoom and not roomy:
            break
        if zoom > 1.1 * best_zoom:
            best, best_zoom = block, zoom
    return best


def _plain_rows(tree: Tree, style: _Style) -> Block:
    """A row for each tier, with every cable drawn."""
    leaves = [row([style.leaf(leaf) for leaf in pod.leaves]) for pod in tree.pods]
    widths = [max(block.width, len(pod.uppers) * SLOT_WIDTH) for pod, block in zip(tree.pods, leaves, strict=True)]
    gap = SLOT_WIDTH / 2
    rows = [
        row([row([block], width=width) for block, width in zip(leaves, widths, strict=True)], gap),
        row([style.uppers(pod.uppers, width) for pod, width in zip(tree.pods, widths, strict=True)], gap),
    ]
    rows += [style.uppers([switch for group in tier for switch in group], rows[0].width) for tier in tree.core]
    spare = rows[0].width * SCREEN_HEIGHT / SCREEN_WIDTH - sum(block.height for block in rows)
    rise = min(0.2 * rows[0].width, max(0.11 * rows[0].width, spare / (len(rows) - 1)))
    return column(rows[::-1], max(SLOT_HEIGHT, rise - SLOT_HEIGHT / 2))


def _pod(pod: Pod, style: _Style) -> Block:
    leaves = row([style.leaf(leaf) for leaf in pod.leaves])
    if not pod.uppers:
        return leaves
    uppers = style.uppers(pod.uppers, leaves.width)
    return column([uppers, leaves], max(SLOT_HEIGHT, 0.07 * uppers.width))


def _pods_and_core(tree: Tree, style: _Style) -> Block:
    """Pods in lines under the core. Each is joined to it by a trunk that runs down the gap on its left."""
    margin, header, gap = 4 * style.pixel, 17 * style.pixel, 10 * style.pixel
    pods = [_pod(pod, style) for pod in tree.pods]
    core_area = 1.3 * SLOT_WIDTH * SLOT_HEIGHT * sum(len(group) for tier in tree.core for group in tier)
    boxes = [Block(pod.width + 2 * margin, pod.height + header + margin, parts=[(margin, header, pod)]) for pod in pods]
    lines = _evened(best_lines(boxes, gap, core_area))
    whole = Block(max(sum(box.width + gap for box in line) for line in lines), 0)
    if tree.core:
        core = _core(tree, style, whole.width - 2 * margin)
        whole.width = max(whole.width, core.width + 2 * margin)
        whole.height = core.height + header + margin
        frame = Frame("Core", "core", Box(0, 0, whole.width, whole.height), header)
        inside = [((whole.width - core.width) / 2, header, core)]
        whole.parts.append((0, 0, Block(whole.width, whole.height, frame=frame, parts=inside)))
    core_bottom = whole.height
    numbers = count()
    for line in lines:
        x, y, height = gap, whole.height + gap, max(box.height for box in line)
        for box in line:
            number = next(numbers)
            inner_x, inner_y, inner = box.parts[0]
            band, bus = None, inner_y + inner.axis - SLOT_HEIGHT / 2
            if tree.pods[number].uppers:
                (_, _, uppers), (_, leaves_y, _) = inner.parts
                bus = inner_y + uppers.axis - SLOT_HEIGHT / 2
                if tree.pods[number].leaves:
                    band = Box(inner_x, bus + SLOT_HEIGHT, inner_x + inner.width, inner_y + leaves_y)
            trunk = ((-gap / 2, core_bottom - y), (-gap / 2, bus), (box.width - margin - SLOT_WIDTH / 2, bus))
            box.frame = Frame(
                f"Pod {number + 1}", "pod", Box(0, 0, box.width, height), header, band, trunk if tree.core else ()
            )
            whole.parts.append((x, y, box))
            x += box.width + gap
        whole.height = y + height
    return whole


def _evened(lines: list[list[Block]]) -> list[list[Block]]:
    """Widens the boxes to a grid, so that a trunk to a lower line passes between the pods above it."""
    widths = [max(line[place].width for line in lines if place < len(line)) for place in range(max(map(len, lines)))]
    for line in lines:
        for box, width in zip(line, widths, strict=False):
            x, y, inner = box.parts[0]
            box.parts[0] = (x + (width - box.width) / 2, y, inner)
            box.width = width
    return lines


def _core(tree: Tree, style: _Style, width: float) -> Block:
    """Each group of core switches is a small grid, as low as lets all of its tier's groups stand side by side."""
    gap = SLOT_WIDTH * 0.4
    tiers = []
    for groups in reversed(tree.core):
        units = [[style.upper(switch, BODY_WIDTH) for switch in group] for group in groups]
        for depth in range(1, max(map(len, units)) + 1):
            steps = [ceil(len(group) / depth) for group in units]
            if sum(step * SLOT_WIDTH + gap for step in steps) <= width:
                break
        grids = [
            column([row(group[start : start + step]) for start in range(0, len(group), step)], centred=False)
            for group, step in zip(units, steps, strict=True)
        ]
        tiers += [row(line, gap, width) for line in wrapped(grids, gap, width)]
    return column(tiers, SLOT_HEIGHT / 2)
