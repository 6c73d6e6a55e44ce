"""Which part of the map is in view, and how large."""

from dataclasses import dataclass, replace

import numpy as np

from mmon.drawing.scene import Floats
from mmon.topology.layout.plan import Box

CLOSEST = 6.0
_CLOSEST_FIT = 1.3
_MARGIN = 12.0
LEGEND_ROOM = 26.0


@dataclass(frozen=True)
class Camera:
    width: float
    height: float
    x: float = 0.0
    y: float = 0.0
    """The point of the map that is in the middle of the view."""
    scale: float = 1.0
    ratio: float = 1.0
    """Device pixels per pixel."""

    def to_screen(self, points: Floats) -> Floats:
        return (points - (self.x, self.y)) * self.scale + (self.width / 2, self.height / 2)

    def to_map(self, x: float, y: float) -> tuple[float, float]:
        return self.x + (x - self.width / 2) / self.scale, self.y + (y - self.height / 2) / self.scale

    def snapped(self, pixels: Floats) -> Floats:
        return np.rint(pixels * self.ratio) / self.ratio

    def panned(self, x: float, y: float) -> "Camera":
        return replace(self, x=self.x - x / self.scale, y=self.y - y / self.scale)

    def zoomed(self, scale: float, x: float, y: float) -> "Camera":
        """At another scale, with the same point of the map under the pixel x, y."""
        map_x, map_y = self.to_map(x, y)
        return replace(
            self, scale=scale, x=map_x - (x - self.width / 2) / scale, y=map_y - (y - self.height / 2) / scale
        )

    def fitted(self, box: Box, closest: float = _CLOSEST_FIT, legend: float = LEGEND_ROOM) -> "Camera":
        across = max(1.0, self.width - 2 * _MARGIN) / max(1.0, box.right - box.left)
        down = max(1.0, self.height - 2 * _MARGIN - legend) / max(1.0, box.bottom - box.top)
        scale = min(closest, across, down)
        return replace(self, scale=scale, x=(box.left + box.right) / 2, y=(box.top + box.bottom + legend / scale) / 2)


def picture_camera(bounds: Box, roomy: bool) -> Camera:
    """For a picture of the whole map with no window: a small network at full size, and a large one as on a screen."""
    width, height = bounds.right - bounds.left, bounds.bottom - bounds.top
    scale = min(1.0, (3000 if roomy else 1576) / width, (2000 if roomy else 1200) / height)
    size = max(480, round(width * scale + 2 * _MARGIN)), round(height * scale + 2 * _MARGIN + 2 * LEGEND_ROOM)
    return Camera(*size).fitted(bounds, closest=1.0, legend=2 * LEGEND_ROOM)
