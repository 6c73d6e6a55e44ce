"""Times the map's frames in the real main window, beside a scene with an item for each node and link."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import count

import numpy as np
from PySide6.QtCore import QCoreApplication, QEvent, QEventLoop, QPoint, QPointF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPen, QWheelEvent
from PySide6.QtWidgets import QGraphicsScene, QGraphicsView, QWidget

from benchmarks.figure import Figure
from benchmarks.map_window import SIZE
from mmon.drawing.geometry import MapGeometry
from mmon.gui.map.view import MapView

_SECONDS_EACH = 2.0
_ROUNDS = 3
"""Each kind of frame is timed this often, with the others between, since a machine's speed changes by the second."""
_ZOOM_STEPS = 14
"""Notches of the wheel from the whole map to its icons. The zoom goes in and out over this range."""
_NAMES_STEPS = 7
"""Notches to where the tree's cells have names, and the map takes longest to draw."""
_NOTCH = 1.25

Times = Mapping[str, list[float]]
"""The milliseconds of each frame, by its kind."""


def _zooming_in(frame: int) -> bool:
    return frame // _ZOOM_STEPS % 2 == 0


def _mouse(widget: QWidget, kind: QEvent.Type, point: QPoint, button: Qt.MouseButton) -> None:
    none = Qt.MouseButton.NoButton
    changed = none if kind == QEvent.Type.MouseMove else button
    held = none if kind == QEvent.Type.MouseButtonRelease else button
    event = QMouseEvent(kind, point, widget.mapToGlobal(point), changed, held, Qt.KeyboardModifier.NoModifier)
    QCoreApplication.sendEvent(widget, event)


def _frame_ms(frame: Callable[[int], None], seconds: float = _SECONDS_EACH, cycle: int = 2) -> list[float]:
    """A frame is the change, and all that the event loop then does, the paint included. Only whole cycles are run."""
    times: list[float] = []
    end = time.perf_counter() + seconds
    for number in count():
        start = time.perf_counter()
        if start > end and number % cycle == 0:
            break
        frame(number)
        QCoreApplication.processEvents()
        times.append(1000 * (time.perf_counter() - start))
    return times


def _come_to_rest(view: MapView) -> None:
    view.fit()
    _frame_ms(lambda _: time.sleep(0.005), 0.15)


def middle_leaf(geometry: MapGeometry) -> int:
    hosts = np.flatnonzero(geometry.homes >= 0)
    return int(geometry.homes[hosts[int(0.37 * len(hosts))]])


def _key_presses(view: MapView, press: Callable[[int], None], cycle: int) -> tuple[list[float], list[float]]:
    """Return the milliseconds from each press, made at rest, to its first frame, and to the redrawn map."""
    first: list[float] = []

    def until_sharp(number: int) -> None:
        start = time.perf_counter()
        press(number)
        QCoreApplication.processEvents()
        first.append(1000 * (time.perf_counter() - start))
        while not view.is_sharp:
            QCoreApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)

    return first, _frame_ms(until_sharp, cycle=cycle)


def _pooled(rounds: Sequence[Times]) -> Times:
    return {kind: [taken for times in rounds for taken in times[kind]] for kind in rounds[0]}


def our_frames(view: MapView) -> tuple[Times, Times]:
    """Return the times of the frames, and for single key presses the times until all of the map is redrawn."""
    frames, redraws = zip(*[_our_round(view) for _ in range(_ROUNDS)], strict=True)
    return _pooled(frames), _pooled(redraws)


def _our_round(view: MapView) -> tuple[Times, Times]:
    assert view.map_geometry
    _come_to_rest(view)
    leaf = view.map_geometry.nodes[middle_leaf(view.map_geometry)].id
    grip = view.point_of(leaf)

    def zoom(frame: int) -> None:
        turn, at = QPoint(0, 120 if _zooming_in(frame) else -120), QPointF(grip)
        buttons, keys = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
        wheel = QWheelEvent(at, at, QPoint(), turn, buttons, keys, Qt.ScrollPhase.NoScrollPhase, False)
        QCoreApplication.sendEvent(view, wheel)

    def drag(button: Qt.MouseButton, notches: int = 0) -> list[float]:
        _come_to_rest(view)
        if notches:
            view.zoom_by(_NOTCH**notches, QPointF(grip))
            view.sharpen()
        _mouse(view, QEvent.Type.MouseButtonPress, grip, button)
        times = _frame_ms(lambda n: _mouse(view, QEvent.Type.MouseMove, grip + QPoint(20 + n % 50, n % 50), button))
        _mouse(view, QEvent.Type.MouseButtonRelease, grip, button)
        return times

    times, redraws = {"Repaint": _frame_ms(lambda _: view.update())}, {}
    times["Zoom"] = _frame_ms(zoom, cycle=2 * _ZOOM_STEPS)
    times["Pan"] = drag(Qt.MouseButton.MiddleButton)
    times["Pan, zoomed in"] = drag(Qt.MouseButton.MiddleButton, _NAMES_STEPS)
    times["Drag"] = drag(Qt.MouseButton.LeftButton)
    if leaf not in view.arrangement.positions:
        raise AssertionError("the drag did not move the leaf")
    view.undo_stack.undo()
    _come_to_rest(view)
    times["Pan by key"], redraws["Pan by key"] = _key_presses(view, lambda n: view.pan_by(80 if n % 2 else -80, 0), 2)
    times["Zoom by key"], redraws["Zoom by key"] = _key_presses(
        view, lambda n: view.zoom_by(_NOTCH if _zooming_in(n) else 1 / _NOTCH, QPointF(grip)), 2 * _ZOOM_STEPS
    )
    _come_to_rest(view)
    return times, redraws


def item_frames(geometry: MapGeometry) -> Times:
    """Return the baseline's times. It has the machine to itself: no panels, and no samples."""
    return _pooled([_item_round(geometry) for _ in range(_ROUNDS)])


def _item_round(geometry: MapGeometry) -> Times:
    scene = QGraphicsScene()
    scene.setItemIndexMethod(QGraphicsScene.ItemIndexMethod.NoIndex)
    pen, points, ends = QPen(QColor("grey"), 0), geometry.points.tolist(), geometry.ends.tolist()
    lines = [scene.addLine(*points[a], *points[b], pen) for a, b in ends]
    boxes = [scene.addRect(x - 48, y - 30, 96, 60, QPen(Qt.PenStyle.NoPen), QColor("teal")) for x, y in points]
    view = QGraphicsView(scene)
    view.resize(*SIZE)
    view.show()
    view.fitInView(scene.itemsBoundingRect(), Qt.AspectRatioMode.KeepAspectRatio)
    QCoreApplication.processEvents()
    leaf = middle_leaf(geometry)
    carried = {leaf, *np.flatnonzero(geometry.homes == leaf).tolist()}
    stretched = geometry.links_of(list(carried)).tolist()

    def drag(frame: int) -> None:
        step = 13 * (frame % 50 + 1)
        for node in carried:
            boxes[node].setPos(step, step)
        for link in stretched:
            lines[link].setLine(*(n + step * (node in carried) for node in ends[link] for n in points[node]))

    repaint = _frame_ms(lambda _: view.viewport().update(), 1.0)
    zoom = _frame_ms(lambda n: view.scale(*[_NOTCH if _zooming_in(n) else 1 / _NOTCH] * 2), 1.0, 2 * _ZOOM_STEPS)
    times = {"Repaint": repaint, "Zoom": zoom, "Drag": _frame_ms(drag, 1.0)}
    view.scale(*[_NOTCH**_NAMES_STEPS] * 2)
    times["Pan, zoomed in"] = _frame_ms(lambda _: view.viewport().update(), 1.0)
    view.close()
    # A pan is counted as a repaint.
    return times | {"Pan": repaint, "Pan by key": repaint, "Zoom by key": zoom}


def frame_figures(case: str, ours: Times, redraws: Times, items: Times) -> Iterator[Figure]:
    for kind, times in ours.items():
        mean, baseline = float(np.mean(times)), float(np.mean(items[kind]))
        yield Figure(f"{case}: {kind}, mean", mean, "ms", 0.1, baseline, "an item per node and link")
        yield Figure(f"{case}: {kind}, 95th percentile", float(np.percentile(times, 95)), "ms", 16)
    for kind, times in redraws.items():
        yield Figure(f"{case}: {kind}, until redrawn, mean", float(np.mean(times)), "ms", 100)
        yield Figure(f"{case}: {kind}, until redrawn, 95th percentile", float(np.percentile(times, 95)), "ms", 100)
