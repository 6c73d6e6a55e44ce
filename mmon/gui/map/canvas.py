"""Shows a map in a widget: what is drawn, which part is in view, and the image cached between paints."""

import os
from dataclasses import replace
from typing import Any

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QPointF, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from mmon.drawing.arranged import ArrangedMap
from mmon.drawing.camera import CLOSEST, Camera
from mmon.drawing.colours import map_colours
from mmon.drawing.composing import Dragged, draw_top, top_context
from mmon.drawing.context import Highlights, RenderContext
from mmon.drawing.flags import Flags
from mmon.drawing.geometry import MapGeometry
from mmon.drawing.heat import Heat
from mmon.drawing.legend import legend_box
from mmon.drawing.picking import link_at, node_at
from mmon.files.errors import MmonError
from mmon.gui.map.base_layer import BaseImage, BaseLayer
from mmon.gui.map.notice import paint_notice
from mmon.gui.map.painting import Typeface, area_of, paint_scene
from mmon.gui.map.picture import save_picture
from mmon.gui.map.whole_image import WholeImage
from mmon.gui.theme import current
from mmon.model.fabric import Arrangement
from mmon.model.overlay import Selection

ZOOM_STEP = 1.4
_MANY_NODES = 2000
"""A larger map is drawn in slices whenever it moves or its marks change."""
_SLOW_SECONDS = 0.01
"""So is a smaller one that moves, if it took this long to draw."""
_RESTYLING = (QEvent.Type.PaletteChange, QEvent.Type.FontChange, QEvent.Type.StyleChange)


def _same_size(a: Camera, b: Camera) -> bool:
    return (a.width, a.height, a.ratio) == (b.width, b.height, b.ratio)


class Canvas(QWidget):
    """Paints the map. Every setter does nothing if it is given what it already has."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._arranged: ArrangedMap | None = None
        self._arrangement = Arrangement()
        self._highlights = Highlights()
        self._camera = Camera(self.width(), self.height())
        self._message = ""
        self._fitted = True
        self._held = False
        self._fit: tuple[tuple[object, ...], Camera] | None = None
        self._dragged: Dragged | None = None
        self._moving = False
        self._base = BaseLayer(self)
        self._base.renewed.connect(self.update)
        self._layers: tuple[BaseImage, RenderContext] | None = None
        self._whole: WholeImage | None = None
        self._last_map: WholeImage | None = None
        self._drag_area = QRect()
        self._covered = QRect()
        self._typeface = Typeface(self.font(), current.theme())
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMinimumSize(200, 140)

    def sizeHint(self) -> QSize:
        return QSize(800, 560)

    @property
    def map_geometry(self) -> MapGeometry | None:
        return self._arranged.geometry if self._arranged else None

    @property
    def arrangement(self) -> Arrangement:
        return self._arrangement

    @property
    def selection(self) -> Selection:
        return self._highlights.selection

    @property
    def is_sharp(self) -> bool:
        """Whether what is painted is the map as it is now, and not the last picture standing in for it."""
        return not ((context := self._context()) and (self._stand_in(context) or self._earlier_map(context)))

    def sharpen(self) -> None:
        """Finish at once a picture that is being drawn in slices."""
        if context := self._context():
            self._base_layer(context)
            self.update()

    @property
    def camera(self) -> Camera:
        """The view. Until the user pans or zooms, it follows the window's size and the map's."""
        camera = replace(self._camera, width=self.width(), height=self.height(), ratio=self.devicePixelRatioF())
        if self._fitted and self._arranged:
            return self._fitted_camera(self._arranged, camera)
        return camera

    def _fitted_camera(self, arranged: ArrangedMap, camera: Camera) -> Camera:
        highlights = replace(self._highlights, selection=Selection(), hover=Selection())
        inputs = (arranged, camera.width, camera.height, camera.ratio, current.theme(), self._typeface, highlights)
        if self._fit is None or self._fit[0] != inputs:
            top = legend_box(RenderContext(arranged, camera, current.theme(), self._typeface.measurer, highlights))[1]
            self._fit = (inputs, camera.filled(arranged.bounds, legend=camera.height - top - 4))
        return self._fit[1]

    def show_geometry(self, geometry: MapGeometry | None) -> None:
        """Show a map. Flags and heat are for one geometry, so they are dropped."""
        if geometry is self.map_geometry:
            return
        self._arranged = ArrangedMap(geometry, self._arrangement) if geometry and geometry.nodes else None
        self._fitted |= self._arranged is None
        self._highlights = replace(self._highlights, flags=Flags(), heat=None)
        shown = self._whole
        self._redraw()
        self._last_map = shown

    def _arrange(self, arrangement: Arrangement) -> None:
        self._arrangement = arrangement
        if self._arranged:
            self._arranged = ArrangedMap(self._arranged.geometry, arrangement)
        self._redraw()

    def set_route(self, route: Selection | None) -> None:
        self._highlight(route=route)

    def set_selection(self, selection: Selection) -> None:
        self._highlight(selection=selection)

    def set_flags(self, flags: Flags) -> None:
        self._highlight(flags=flags)

    def set_heat(self, heat: Heat | None) -> None:
        self._highlight(heat=heat)

    def _highlight(self, **changes: Any) -> None:
        if any(getattr(self._highlights, name) != value for name, value in changes.items()):
            self._highlights = replace(self._highlights, **changes)
            self.update()

    def _redraw(self) -> None:
        self._base.clear()
        self._layers = self._whole = self._last_map = None
        self.update()

    def fit(self) -> None:
        self._fitted, self._moving = True, False
        self.update()

    def _stop_fitting(self) -> None:
        """Stop fitting the map until the next resize, so that it does not slide from under a dragged node."""
        self._camera, self._fitted, self._held = self.camera, False, self._held or self._fitted

    def zoom_in(self) -> None:
        self.zoom_by(ZOOM_STEP)

    def zoom_out(self) -> None:
        self.zoom_by(1 / ZOOM_STEP)

    def zoom_by(self, factor: float, about: QPointF | None = None) -> None:
        if self._arranged:
            camera = self.camera
            farthest = min(camera.scale, self._fitted_camera(self._arranged, camera).scale / 2)
            scale = min(CLOSEST, max(farthest, camera.scale * factor))
            about = QRectF(self.rect()).center() if about is None else about
            self._set_camera(camera.zoomed(scale, about.x(), about.y()), moving=True)

    def pan_by(self, x: float, y: float) -> None:
        self._set_camera(self.camera.panned(x, y), moving=True)

    def zoom_to(self, selection: Selection) -> None:
        """Bring a selection into view, near enough to read its names if it is small."""
        if not (context := self._context()):
            return
        nodes, links = context.indices(selection)
        nodes = np.concatenate([nodes, context.geometry.ends[links].ravel()])
        if len(nodes):
            whole = self._fitted_camera(context.arranged, context.camera)
            camera = whole.fitted(context.arranged.box_round(nodes), closest=1.15)
            if camera.scale * 0.85 <= whole.scale * 1.2:
                self.fit()
            else:
                self._set_camera(replace(camera, scale=camera.scale * 0.85))

    def _set_camera(self, camera: Camera, moving: bool = False) -> None:
        """Use this camera, kept over the map so that the map cannot be lost. `moving` is a step, and not a jump."""
        if self._arranged:
            left, top, right, bottom = self._arranged.bounds
            slack_x, slack_y = 0.4 * camera.width / camera.scale_across, 0.4 * camera.height / camera.scale
            x, y = (
                min(max(camera.x, left - slack_x), right + slack_x),
                min(max(camera.y, top - slack_y), bottom + slack_y),
            )
            self._camera, self._fitted, self._held = replace(camera, x=x, y=y), False, False
            self._moving = moving
            self.update()

    def point_of(self, node: str) -> QPoint:
        """Return where a node's centre is in the widget. It raises KeyError for one that is not on the map."""
        if self._arranged is None:
            raise KeyError(node)
        x, y = self.camera.to_screen(self._arranged.points[self._arranged.geometry.node_index[node]]).tolist()
        return QPoint(*(round(min(max(value, -1e9), 1e9)) for value in (x, y)))

    def place_at(self, point: QPointF | QPoint) -> Selection:
        """Return the node at a point of the widget, or else the cable."""
        if not (context := self._context()):
            return Selection()
        if (node := node_at(context, point.x(), point.y())) is not None:
            return Selection(nodes=(context.geometry.nodes[node].id,))
        if not self.is_sharp:
            self.update()
        base = self._base_layer(context)
        link = link_at(base.context.scene + self._top_layer(base, context.arranged).scene, point.x(), point.y())
        return Selection() if link is None else Selection(links=(context.geometry.links[link].key,))

    def export_picture(self, path: str | os.PathLike[str]) -> None:
        if not (context := self._context()):
            raise MmonError("there is no map to export; turn Mapping on, or open a map")
        save_picture(path, replace(context, highlights=replace(context.highlights, hover=Selection())), self._typeface)

    def _context(self) -> RenderContext | None:
        if self._arranged is None:
            return None
        return RenderContext(self._arranged, self.camera, current.theme(), self._typeface.measurer, self._highlights)

    def _base_layer(self, context: RenderContext) -> BaseImage:
        """Return the base layer of the present view, drawn now if need be."""
        self._moving = False
        self._base.cancel()
        kept = self._base.kept
        return kept if kept and kept.shows(context) else self._base.draw_now(context, self._dragged, self._typeface)

    def _stand_in(self, context: RenderContext) -> BaseImage | None:
        """Return the last base layer, if it is out of date but must do while the next is drawn in slices."""
        kept, camera = self._base.kept, context.camera
        if kept is None or kept.shows(context):
            return None
        old = kept.context.camera
        is_slow = len(context.geometry.nodes) > _MANY_NODES or (self._moving and kept.took > _SLOW_SECONDS)
        usable = old == camera or (_same_size(old, camera) and self._moving and not self._dragged)
        return kept if is_slow and usable else None

    def _earlier_map(self, context: RenderContext) -> WholeImage | None:
        """Return the picture of the map before this one, if it must do while this one is first drawn in slices."""
        last = self._last_map
        is_slow = self._base.kept is None and len(context.geometry.nodes) > _MANY_NODES
        return last if last and is_slow and _same_size(last.top.camera, context.camera) else None

    def _drag_to(self, arranged: ArrangedMap) -> None:
        """Show one step of a drag. Only where the top layer was, and where it will be, is painted again."""
        self._arranged = arranged
        if (kept := self._base.kept) is None or kept.context.camera != self.camera:
            self.update()
            return
        self._top_layer(kept, arranged)
        self.update(self._covered | self._drag_area)

    def _top_layer(self, base: BaseImage, arranged: ArrangedMap) -> RenderContext:
        """Return the top layer as last drawn, or draw it again. During a drag it is measured too."""
        drawn_over, top = self._layers or (None, None)
        if top and drawn_over is base and top.arranged is arranged and top.highlights is self._highlights:
            return top
        top = top_context(base.context, arranged, self._highlights)
        draw_top(top, self._dragged)
        if self._dragged:
            self._drag_area = area_of(top.scene, self._typeface)
        self._layers = (base, top)
        return top

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if not (context := self._context()):
                painter.fillRect(self.rect(), QColor(map_colours(current.theme()).background))
                paint_notice(painter, self, self._message)
                return
            if earlier := self._earlier_map(context):
                self._base.draw_later(context, self._dragged, self._typeface)
                earlier.paint(painter, earlier.top.camera)
                return
            self._last_map = None
            if base := self._stand_in(context):
                self._base.draw_later(context, self._dragged, self._typeface)
            else:
                base = self._base_layer(context)
            top = self._top_layer(base, context.arranged)
            if self._dragged:
                painter.drawImage(0, 0, base.image)
                paint_scene(painter, top.scene, self._typeface, context.camera.ratio)
                self._covered = self._drag_area
            else:
                if self._whole is None or self._whole.top is not top:
                    self._whole = WholeImage(base.image, top, self._typeface)
                self._whole.paint(painter, context.camera)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fitted |= self._held and self._dragged is None

    def changeEvent(self, event: QEvent) -> None:
        if event.type() in _RESTYLING:
            self._typeface = Typeface(self.font(), current.theme())
            self._redraw()
        super().changeEvent(event)
