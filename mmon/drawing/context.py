"""Holds everything that decides what one picture of the map shows, and the scene drawn so far."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from mmon.drawing.arranged import ArrangedMap
from mmon.drawing.camera import Camera
from mmon.drawing.colours import MapColours, map_colours
from mmon.drawing.flags import Flags
from mmon.drawing.geometry import MapGeometry
from mmon.drawing.heat import Heat
from mmon.drawing.scene import Floats, Indices, Scene
from mmon.drawing.text_fitting import LabelSpace, TextMeasurer
from mmon.drawing.theme import Theme
from mmon.model.overlay import Selection

# The scales below which hosts fold into cells.
_FOLD_ROOMY = 0.24
_FOLD_RINGS = 0.36
_FOLD_RACKS = 0.7
PORT_SCALE = 1.5
"""From here on, cables show their port numbers."""


@dataclass(frozen=True)
class Highlights:
    """What is drawn over the network."""

    flags: Flags = field(default_factory=Flags)
    heat: Heat | None = None
    route: Selection | None = None
    selection: Selection = Selection()
    hover: Selection = Selection()


@dataclass
class RenderContext:
    arranged: ArrangedMap
    camera: Camera
    given_theme: Theme
    measurer: TextMeasurer
    highlights: Highlights = field(default_factory=Highlights)
    space: LabelSpace = field(default_factory=LabelSpace)
    named: list[tuple[Indices, Floats]] = field(default_factory=list)
    """Batches of nodes whose names are written, with each name's left, top, right and bottom."""
    called_out: set[int] = field(default_factory=set)
    drawn_links: list[Indices] = field(default_factory=list)
    """Batches of links that are drawn one by one."""
    numbered: set[int] = field(default_factory=set)
    """The links whose port numbers are written."""
    scene: Scene = field(default_factory=list)
    titles: Scene = field(default_factory=list)
    """Of the frames. They go over the marked cables."""
    raised: Scene = field(default_factory=list)
    """The badges and tags, which go over the selection too."""
    floating: Scene = field(default_factory=list)
    """Tags, which join the scene last so that no line crosses them."""

    @property
    def geometry(self) -> MapGeometry:
        return self.arranged.geometry

    @cached_property
    def colours(self) -> MapColours:
        return map_colours(self.given_theme)

    @property
    def theme(self) -> Theme:
        return self.colours.theme

    @property
    def folded(self) -> bool:
        """Whether hosts are cells rather than icons."""
        large = _FOLD_RACKS if self.geometry.has_racks else _FOLD_RINGS
        return self.camera.scale < (_FOLD_ROOMY if self.geometry.layout.roomy else large)

    @property
    def font_size(self) -> int:
        """The font's size in pixels."""
        return max(6, round(self.theme.map_font_size * 4 / 3))

    @property
    def label_size(self) -> int:
        """The size of names, which shrink a little with the map before they are hidden, and grow a little with it."""
        share = 0.8 if self.folded else min(1.2, max(0.8, 0.55 + 0.47 * self.camera.scale))
        return max(6, round(self.font_size * share))

    def half_sizes(self, nodes: Indices) -> Floats:
        """Return half the width and height of each node, in the map's units."""
        return self.arranged.half_sizes(nodes, self.folded, self.camera.widening)

    def rects(self, nodes: Indices, margin: float = 0.0) -> Floats:
        """Return each node's left, top, width and height on the screen."""
        half = self.half_sizes(nodes) * self.camera.scales + margin
        return np.hstack([self.camera.to_screen(self.arranged.points[nodes]) - half, 2 * half])

    def name_boxes(self, nodes: Indices) -> Floats:
        """Return where each node's name is written, or NaN."""
        boxes = np.full((len(nodes), 4), np.nan)
        for named, written in self.named:
            _, wanted, found = np.intersect1d(nodes, named, return_indices=True)
            boxes[wanted] = written[found]
        return boxes

    def in_view(self, nodes: Indices) -> Indices:
        camera, (x, y) = self.camera, self.arranged.points.T
        reach = (camera.width / 2 + 20) / camera.scale_across
        across = np.abs(x[nodes] - camera.x) - self.geometry.widths[nodes] / 2 < reach
        down = np.abs(y[nodes] - camera.y) - 40 < (camera.height / 2 + 20) / camera.scale
        return nodes.compress(across & down)

    def indices(self, selection: Selection) -> tuple[Indices, Indices]:
        return self.arranged.indices(selection)
