"""A main window on a generated subnet whose samples keep arriving, for the map's benchmarks."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QCoreApplication, QSize

from mmon.gui.application import start_qt
from mmon.gui.launch import Launch
from mmon.gui.windows import Windows
from mmon.gui.workspace.workspace import Workspace
from mmon.model.fabric import Fabric
from mmon.sources.registry import Opened
from mmon.sources.source import Options
from mmon.storage.settings import Settings
from tests.busy_subnet import BusySubnet

SIZE = (1600, 1000)
_PANELS = ("counters", "findings", "cables")
_PATIENCE = 120


def await_states(workspace: Workspace, count: int) -> None:
    """Run the event loop until so many more samples are on show."""
    end = time.monotonic() + _PATIENCE
    for _ in range(count):
        shown = workspace.state.monitored
        while workspace.state.monitored is shown:
            QCoreApplication.processEvents()
            time.sleep(0.005)
            if time.monotonic() > end:
                raise AssertionError(f"no sample arrived: {workspace.state.failure}")


@contextmanager
def busy_window(fabric: Fabric) -> Iterator[tuple[Workspace, BusySubnet]]:
    """Open a window with a period of 1 s and its panels open, so large that the map has SIZE."""
    start_qt(screenshot=False)
    source, windows = BusySubnet(fabric), Windows(Settings(writable=False))
    window = windows.new_window()
    workspace = window.show_source(Opened("generated", Options(), source), Launch(panels=_PANELS, period=1.0))
    window.show()
    try:
        await_states(workspace, 3)
        for _ in range(8):
            window.resize(window.size() - workspace.map.size() + QSize(*SIZE))
            QCoreApplication.processEvents()
        if (missed := workspace.map.size() - QSize(*SIZE)) and max(abs(missed.width()), abs(missed.height())) > 4:
            raise AssertionError(f"the map's size is {workspace.map.size()}")
        yield workspace, source
    finally:
        windows.shut_down()
