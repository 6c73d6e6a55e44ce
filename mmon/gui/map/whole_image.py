"""Keeps the map's layers as one image, which is stretched or shifted to stand in while the next is drawn."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QImage, QPainter

from mmon.drawing.camera import Camera
from mmon.drawing.context import RenderContext
from mmon.drawing.layout.plan import Box
from mmon.drawing.legend import draw_legend
from mmon.drawing.scene import Scene
from mmon.gui.map.painting import Typeface, area_of, paint_scene

_MOST_STRETCH = 1.6


def _on_screen(camera: Camera, box: Box) -> QRectF:
    first, second = camera.to_screen(np.array(box).reshape(2, 2)).tolist()
    return QRectF(QPointF(*first), QPointF(*second))


def _area(old: Camera, camera: Camera) -> QRectF:
    """Return where the view of an old camera lies in that of a new one."""
    return _on_screen(camera, Box(*old.to_map(0, 0), *old.to_map(old.width, old.height)))


def serves(old: Camera, camera: Camera, bounds: Box) -> bool:
    """Return whether an old picture has all of the map that is now in view, at about the right size."""
    needed = _on_screen(camera, bounds) & QRectF(0, 0, camera.width, camera.height)
    return 1 / _MOST_STRETCH < camera.scale / old.scale < _MOST_STRETCH and _area(old, camera).contains(needed)


class WholeImage:
    """Both layers of the map as one image, and its legend, which does not move, as another."""

    def __init__(self, base_image: QImage, top: RenderContext, typeface: Typeface) -> None:
        self.top = top
        camera = top.camera
        self._image = base_image.copy()
        with QPainter(self._image) as painter:
            paint_scene(painter, top.scene, typeface, camera.ratio)
        legend: Scene = []
        draw_legend(replace(top, scene=legend))
        box = area_of(legend, typeface)
        self._legend_at = QPointF(0, round(box.top() * camera.ratio) / camera.ratio)
        size = round(box.right() * camera.ratio), round((camera.height - self._legend_at.y()) * camera.ratio)
        self._legend = QImage(*size, QImage.Format.Format_ARGB32_Premultiplied)
        self._legend.setDevicePixelRatio(camera.ratio)
        self._legend.fill(0)
        with QPainter(self._legend) as painter:
            painter.translate(-self._legend_at)
            paint_scene(painter, legend, typeface, camera.ratio)

    def paint(self, painter: QPainter, camera: Camera) -> None:
        area = _area(self.top.camera, camera)
        if not area.contains(view := QRectF(0, 0, camera.width, camera.height)):
            colour = QColor(self.top.colours.background)
            covered = (area & view).toRect()
            left, top, right, bottom = covered.left(), covered.top(), covered.right(), covered.bottom()
            width, height = round(camera.width), round(camera.height)
            # Filling all of the view would take as long as the image does.
            painter.fillRect(0, 0, width, top + 1, colour)
            painter.fillRect(0, bottom, width, height - bottom, colour)
            painter.fillRect(0, top, left + 1, bottom - top, colour)
            painter.fillRect(right, top, width - right, bottom - top, colour)
        if camera.scales == self.top.camera.scales:
            painter.drawImage(area.topLeft().toPoint(), self._image)
        else:
            painter.drawImage(area, self._image)
        painter.drawImage(self._legend_at, self._legend)
