"""The track of the time bar: events, errors, gaps, the span and the moment, which the pointer and the keys move."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QBrush,
    QColor,
    QFont,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QPixmap,
    QWheelEvent,
)
from PySide6.QtWidgets import QSizePolicy, QToolTip, QWidget

from mmon.gui.state.overview import Activity, Overview, Span
from mmon.gui.theme import current
from mmon.gui.timeline.marks import COLOURS, Scale, error_heights, rank, worst_events
from mmon.gui.timeline.ticks import clock_ticks
from mmon.gui.widgets import tooltip
from mmon.gui.wording import for_window
from mmon.model.event import Event
from mmon.storage.recording.times import clock_text, span_text

_MARGIN, _MARKS_HEIGHT, _STRIP_HEIGHT = 7, 11, 15
_NEAR = 5
_MOST_TOLD, _LONGEST_TOLD = 4, 160
_ZOOM_STEP, _SHORTEST_VIEW = 1.4, 5.0
_HINT = "Drag to move in time. Shift-drag to choose a span. The wheel zooms."
_KEYS: dict[int, str] = {
    Qt.Key.Key_Left: "previous-sample",
    Qt.Key.Key_Right: "next-sample",
    Qt.Key.Key_PageUp: "previous-event",
    Qt.Key.Key_PageDown: "next-event",
    Qt.Key.Key_Space: "play",
    Qt.Key.Key_End: "now",
    Qt.Key.Key_Escape: "clear-span",
}


class Track(QWidget):
    sought = Signal(float)
    event_chosen = Signal(object)
    span_chosen = Signal(object)
    """With a Span, or None."""
    commanded = Signal(str)
    """With the name of the action that a key stands for."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Time")
        self.setAccessibleDescription(_HINT)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self._overview: Overview | None = None
        self._events: Sequence[Event] = ()
        self._scope_activity: Activity | None = None
        self._moment: float | None = None
        self._span: Span | None = None
        self._message = ""
        self._zoomed: Span | None = None
        self._pressed_scale: Scale | None = None
        """A growing recording must not slide beneath the pointer."""
        self._dragged: Span | None = None
        self._backdrop: tuple[tuple[object, ...], QPixmap] | None = None

    def sizeHint(self) -> QSize:
        return QSize(300, _MARKS_HEIGHT + _STRIP_HEIGHT + self.fontMetrics().height())

    def minimumSizeHint(self) -> QSize:
        return QSize(60, self.sizeHint().height())

    def show_recording(self, overview: Overview | None, events: Sequence[Event], message: str) -> None:
        if overview is not self._overview or events is not self._events or message != self._message:
            self._overview, self._events, self._message, self._backdrop = overview, events, message, None
            self.update()

    def show_scope_activity(self, activity: Activity | None) -> None:
        """Draw only these errors, those of a host list. With None, draw all."""
        if activity != self._scope_activity:
            self._scope_activity, self._backdrop = activity, None
            self.update()

    @property
    def activity(self) -> Activity:
        """The errors that are drawn."""
        if self._scope_activity is not None:
            return self._scope_activity
        return self._overview.activity if self._overview else ()

    def show_position(self, moment: float | None, span: Span | None) -> None:
        """Move the cursor; None is the end. A zoomed track follows it."""
        if (moment, span) == (self._moment, self._span):
            return
        if self._zoomed and not self._pressed_scale and moment != self._moment:
            start, end = self._zoomed
            if moment is None:
                self._zoomed = None
            elif not start <= moment <= end:
                self._zoom_to(moment - (end - start) / 2, end - start)
        self._moment, self._span = moment, span
        self.update()

    @property
    def scale(self) -> Scale:
        start, end = self._zoomed or ((self._overview.start, self._overview.end) if self._overview else (0, 1))
        return self._pressed_scale or Scale(min(start, end - 0.001), end, _MARGIN, max(self.width() - 2 * _MARGIN, 1))

    def _zoom_to(self, start: float, length: float) -> None:
        assert self._overview
        first, last = self._overview.start, self._overview.end
        start = min(max(start, first), last - length)
        self._zoomed = (start, start + length) if length < last - first else None
        self.update()

    def _events_near(self, x: float) -> list[Event]:
        """Return the events whose marks are at a column, the nearest and worst first."""
        scale = self.scale
        early, late = scale.time_at(x - _NEAR), scale.time_at(x + _NEAR)
        near = [event for event in self._events if early <= event.time <= late]
        return sorted(near, key=lambda event: (abs(round(scale.x_of(event.time)) - x), -rank(event)))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._overview is None or self._pressed_scale:
            return
        x, shifted = event.position().x(), event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        self._pressed_scale = scale = self.scale
        if shifted or event.button() == Qt.MouseButton.RightButton:
            self._dragged = (scale.time_at(x),) * 2
        elif event.position().y() <= _MARKS_HEIGHT and (near := self._events_near(x)):
            self.event_chosen.emit(near[0])
        else:
            self.sought.emit(scale.time_at(x))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        time = self.scale.time_at(event.position().x())
        if self._dragged:
            self._dragged = self._dragged[0], time
            self.update()
        elif self._pressed_scale:
            self.sought.emit(time)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        scale, dragged = self.scale, self._dragged
        self._pressed_scale = self._dragged = None
        if dragged:
            start, end = sorted(dragged)
            self.span_chosen.emit((start, end) if scale.x_of(end) - scale.x_of(start) > 2 else None)
        self.update()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self._overview and not self._pressed_scale:
            scale = self.scale
            time, old = scale.time_at(event.position().x()), scale.end - scale.start
            length = max(old / _ZOOM_STEP ** (event.angleDelta().y() / 120), _SHORTEST_VIEW)
            self._zoom_to(time - (time - scale.start) * length / old, length)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _KEYS:
            self.commanded.emit(_KEYS[event.key()])
        elif event.key() == Qt.Key.Key_Home and self._overview:
            self.sought.emit(self._overview.start)
        else:
            super().keyPressEvent(event)

    def describe(self, x: float) -> str:
        """Return the tooltip for a column."""
        if self._overview is None:
            return self._message
        time, near = self.scale.time_at(x), self._events_near(x)
        told = ((clock_text(each.time)[11:], for_window(each.text)) for each in near[:_MOST_TOLD])
        lines = [f"{when}  {text[:_LONGEST_TOLD]}{'…' if text[_LONGEST_TOLD:] else ''}" for when, text in told]
        if near[_MOST_TOLD:]:
            lines.append(f"and {len(near) - _MOST_TOLD:,} more")
        lines += [f"Nothing was recorded {span_text(*gap)}." for gap in self._overview.gaps if gap[0] < time < gap[1]]
        where = "anywhere on the network" if self._scope_activity is None else "on the cables of the host list"
        legend = f"Marks are events; bars are errors {where}."
        return "\n".join(filter(None, [self._message, *(lines or [clock_text(time), legend, _HINT])]))

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            QToolTip.showText(event.globalPos(), tooltip(self.describe(event.pos().x())), self)
            return True
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        scale, theme, ratio = self.scale, current.theme(), self.devicePixelRatioF()
        inputs = (scale, theme, ratio, self.size(), self.hasFocus())
        if self._backdrop is None or self._backdrop[0] != inputs:
            pixmap = QPixmap(self.size() * ratio)
            pixmap.setDevicePixelRatio(ratio)
            pixmap.fill(Qt.GlobalColor.transparent)
            with QPainter(pixmap) as painter:
                self._paint_backdrop(painter, scale)
            self._backdrop = inputs, pixmap
        accent, bottom = QColor(theme.accent), _MARKS_HEIGHT + _STRIP_HEIGHT
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._backdrop[1])
            if self._overview is None:
                return
            if span := self._dragged or self._span:
                left, right = sorted(min(max(scale.x_of(time), -2), self.width() + 2) for time in span)
                painter.setPen(accent)
                painter.setBrush(QColor(accent.red(), accent.green(), accent.blue(), 50))
                painter.drawRect(QRectF(round(left), 0, round(right - left), bottom))
            moment = self._overview.end if self._moment is None else self._moment
            x = scale.x_of(min(moment, scale.end) if self._pressed_scale else moment)
            if 0 <= x <= self.width():
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.fillRect(QRectF(round(x) - 1, 0, 2, bottom + 2), accent)
                painter.setPen(QPen(QColor(current.surfaces().base), 1.5))
                painter.setBrush(accent)
                painter.drawEllipse(QPointF(round(x), bottom - _STRIP_HEIGHT / 2), 5.5, 5.5)

    def _paint_backdrop(self, painter: QPainter, scale: Scale) -> None:
        theme, overview = current.theme(), self._overview
        strip = QRectF(scale.left, _MARKS_HEIGHT, scale.width, _STRIP_HEIGHT)
        painter.fillRect(strip, QColor(current.surfaces().base))
        if overview:
            for x, height in error_heights(self.activity, overview.times, scale):
                tall = max(round(height * (_STRIP_HEIGHT - 2)), 2)
                painter.fillRect(QRectF(x, strip.bottom() - tall, 1, tall), QColor(theme.error))
            for stopped, started in overview.gaps:
                gap = QRectF(QPointF(scale.x_of(stopped), 0), QPointF(scale.x_of(started) + 1, self.height()))
                painter.fillRect(gap & strip, QBrush(QColor(theme.muted), Qt.BrushStyle.BDiagPattern))
        painter.setPen(QColor(theme.accent if self.hasFocus() else current.surfaces().outline))
        painter.drawRect(strip)
        self._paint_labels(painter, scale, QRectF(0, strip.bottom() + 2, self.width(), self.fontMetrics().height()))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        for worst, x in worst_events(self._events, scale) if overview else ():
            painter.setBrush(QColor(getattr(theme, COLOURS[worst])))
            if worst:
                painter.drawPolygon([QPointF(x - 4, 2), QPointF(x + 4, 2), QPointF(x, _MARKS_HEIGHT - 1)])
            else:
                painter.drawEllipse(QPointF(x, 6), 2.8, 2.8)

    def _paint_labels(self, painter: QPainter, scale: Scale, row: QRectF) -> None:
        font = QFont(self.font())
        font.setPointSizeF(max(font.pointSizeF() * 0.85, 6))
        painter.setFont(font)
        metrics, theme = painter.fontMetrics(), current.theme()
        painter.setPen(QColor(theme.error if self._overview and self._message else theme.muted))
        if self._message or self._overview is None:
            text = metrics.elidedText(self._message, Qt.TextElideMode.ElideRight, scale.width)
            painter.drawText(row.adjusted(scale.left, 0, 0, 0), text)
            return
        for time, text in clock_ticks(scale.start, scale.end, scale.width // metrics.horizontalAdvance("00:00:00 00")):
            x, width = round(scale.x_of(time)), metrics.horizontalAdvance(text)
            painter.drawLine(QPointF(x, row.top() - 2), QPointF(x, row.top()))
            painter.drawText(row.translated(min(max(x - width / 2, 0), self.width() - width), 0), text)
