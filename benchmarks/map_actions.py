"""Times the longest that each of a user's actions holds the GUI thread."""

import time
from collections.abc import Callable, Iterator
from functools import partial

from PySide6.QtCore import QCoreApplication, Qt
from PySide6.QtTest import QTest

from benchmarks.map_frames import middle_leaf
from mmon.gui.workspace.workspace import Workspace
from mmon.model.overlay import Selection
from tests.busy_subnet import BusySubnet, with_faults

_SECONDS_AFTER = 0.15


def _longest_turn_ms(action: Callable[[], object], effect: Callable[[], object]) -> float:
    """Return the longest of an action and the turns of the event loop after it. A wait for Python's lock counts."""
    before, start = effect(), time.perf_counter()
    action()
    end = time.perf_counter()
    longest, last = end - start, end
    while last < end + _SECONDS_AFTER or effect() is before:
        time.sleep(0.001)
        QCoreApplication.processEvents()
        now = time.perf_counter()
        longest, last = max(longest, now - last), now
    return 1000 * longest


def actions(
    workspace: Workspace, source: BusySubnet
) -> Iterator[tuple[str, Callable[[], object], Callable[[], object]]]:
    """Yield each action's name, the action, and what gives another object once the action has had its effect."""
    view, store, commands = workspace.map, workspace.store, workspace.window.commands
    geometry = view.map_geometry
    assert geometry
    leaf = Selection((geometry.nodes[middle_leaf(geometry)].id,))
    widest = max((finding.place for finding in workspace.state.findings), key=lambda place: len(place.links))
    at_once = object

    def assessment() -> object:
        return workspace.state.assessment

    def lose_cables() -> None:
        source.later = with_faults(source.later)

    yield "Take a sample", lambda: None, assessment
    yield "Select a switch", partial(store.go_to, leaf), at_once
    yield "Show its tooltip", partial(view.describe, leaf), at_once
    yield "Move it by key", partial(QTest.keyClick, view, Qt.Key.Key_Down, Qt.KeyboardModifier.ShiftModifier), at_once
    yield "Undo that", view.undo_stack.undo, at_once
    yield "Select a cable", partial(store.go_to, Selection(links=(geometry.links[100].key,))), at_once
    yield "Go to the widest finding", partial(store.go_to, widest), at_once
    yield "Select nothing", partial(store.change, selection=Selection()), at_once
    yield "Open the find bar", commands["find"].trigger, at_once
    for text in ("n", "node[00100-09000]"):
        yield f"Find “{text}”", partial(view.find_bar.field.setText, text), at_once
    yield "Go to the first match", partial(QTest.keyClick, view.find_bar.field, Qt.Key.Key_Return), at_once
    yield "Find nothing", view.find_bar.field.clear, at_once
    yield "Fit", commands["fit"].trigger, at_once
    for colours in ("errors", "load", "rails", "plain"):
        yield f"Colour by {colours}", commands[f"colour-{colours}"].trigger, assessment
    for panel in ("events", "details", "cables"):
        yield f"Bring up {panel}", partial(workspace.panels.show_only, ("findings", "counters", panel)), at_once
    yield "Lose six more cables", lose_cables, lambda: view.map_geometry
    yield "Record that", lambda: None, lambda: workspace.state.recording


def action_times(workspace: Workspace, source: BusySubnet) -> dict[str, float]:
    return {name: _longest_turn_ms(action, effect) for name, action, effect in actions(workspace, source)}
