"""Keeps the map's base layer as an image, and draws the next one at once or in slices between the user's events."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from time import perf_counter

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtGui import QImage, QPainter

from mmon.drawing.composing import Dragged, base_steps
from mmon.drawing.context import RenderContext
from mmon.gui.map.painting import Typeface, paint_scene
from mmon.gui.map.picture import blank_image
from mmon.gui.map.whole_image import serves

_SLICE_SECONDS = 0.0015
_IDLE_MS = 2
"""After a frame, the next one has this long to come before a slice is drawn."""
_PATIENCE = 0.1
"""Seconds for which frames that leave no idle time go first. After that, a slice is drawn with each."""


@dataclass(frozen=True, eq=False)
class BaseImage:
    context: RenderContext
    """With the layer's scene, and where its labels are."""
    image: QImage
    took: float = 0.0
    """Seconds to draw it."""

    def shows(self, context: RenderContext) -> bool:
        """Return whether it has the view and the marks of a context."""
        old, new = self.context.highlights, context.highlights
        same_marks = old.flags is new.flags and old.heat is new.heat and old.route is new.route
        return same_marks and (self.context.camera, self.context.given_theme) == (context.camera, context.given_theme)

    def serves(self, context: RenderContext) -> bool:
        """Return whether, shifted or stretched, it has the marks of a context and all that is in its view."""
        old = self.context.camera
        return self.shows(replace(context, camera=old)) and serves(old, context.camera, context.arranged.bounds)


def _drawing_steps(context: RenderContext, dragged: Dragged | None, typeface: Typeface) -> Iterator[BaseImage | None]:
    """Yield None after each part of the work, and the image after the last."""
    yield from base_steps(context, dragged)
    image = blank_image(context)
    for layer in context.scene:
        yield None
        with QPainter(image) as painter:
            paint_scene(painter, [layer], typeface, context.camera.ratio)
    yield BaseImage(context, image)


class BaseLayer(QObject):
    """The owner must call `clear` when the map, its arrangement, what is dragged or the typeface changes."""

    renewed = Signal()
    """An image that was drawn in slices is ready."""

    def __init__(self, parent: QObject | None) -> None:
        super().__init__(parent)
        self.kept: BaseImage | None = None
        self._wanted: Iterator[BaseImage | None] | None = None
        self._begun: Iterator[BaseImage | None] | None = None
        self._wanted_since = self._took = 0.0
        self._timer = QTimer(self, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._draw_slice)

    @property
    def busy(self) -> bool:
        return self._timer.isActive()

    def clear(self) -> None:
        self.cancel()
        self.kept = None

    def cancel(self) -> None:
        """Stop drawing in slices."""
        self._timer.stop()
        self._wanted = self._begun = None

    def draw_now(self, context: RenderContext, dragged: Dragged | None, typeface: Typeface) -> BaseImage:
        self.cancel()
        start = perf_counter()
        drawn = next(filter(None, _drawing_steps(context, dragged, typeface)))
        self.kept = replace(drawn, took=perf_counter() - start)
        return self.kept

    def draw_later(self, context: RenderContext, dragged: Dragged | None, typeface: Typeface) -> None:
        """Draw in slices. An image that is begun is finished first, and its owner then asks again."""
        if not self.busy:
            self._wanted_since = perf_counter()
        self._wanted = _drawing_steps(context, dragged, typeface)
        overdue = perf_counter() - self._wanted_since > _PATIENCE and not (self.kept and self.kept.serves(context))
        self._timer.start(0 if overdue else _IDLE_MS)

    def _draw_slice(self) -> None:
        if self._begun is None:
            self._begun, self._took = self._wanted, 0.0
        start = perf_counter()
        for drawn in self._begun or ():
            took = perf_counter() - start
            if drawn:
                self.cancel()
                self.kept = replace(drawn, took=self._took + took)
                self.renewed.emit()
            elif took > _SLICE_SECONDS:
                self._took += took
                self._timer.start(0)
                return
