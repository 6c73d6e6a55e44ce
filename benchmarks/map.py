"""The map on 1600x1000: its frames and stalls, a whole run from text to picture, and how its time grows."""

import os
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.figure import Figure
from benchmarks.map_actions import action_times
from benchmarks.map_frames import frame_figures, item_frames, our_frames
from benchmarks.map_window import await_states, busy_window
from benchmarks.timing import cpu_seconds, run_measured
from mmon.drawing.geometry import geometry_of
from mmon.files.input import Input
from mmon.infiniband.ibnetdiscover import read_ibnetdiscover
from mmon.model.fabric import Fabric
from mmon.model.overlay import Overlay
from mmon.topology.diff.compare import compare
from tests.busy_subnet import with_faults
from tests.generated_networks import fat_tree
from tests.infiniband.ibnetdiscover_writer import format_ibnetdiscover

HOSTS = 11664
_MORE_HOSTS, _THEIR_RADIX = 39366, 54
_BARE_WINDOW = """
import sys
from PySide6.QtWidgets import QApplication, QMainWindow
application = QApplication([])
window = QMainWindow()
window.resize(1280, 800)
window.show()
application.processEvents()
window.grab().save(sys.argv[1], "PNG", 75)
"""


def _in_turn(folder: Path, runs: int, *commands: tuple[object, ...]) -> list[tuple[float, float]]:
    """The median seconds and megabytes of each command. They take turns, so that other load falls on them alike."""
    environment = os.environ | dict.fromkeys(("XDG_CONFIG_HOME", "XDG_STATE_HOME", "PYTHONPYCACHEPREFIX"), str(folder))
    # An installed program has its byte code. The first run writes it, and is not counted.
    environment.pop("PYTHONDONTWRITEBYTECODE", None)

    results = np.array([[run_measured(command, environment)[:2] for command in commands] for _ in range(runs + 1)])
    return [(seconds, megabytes) for seconds, megabytes in np.median(results[1:], axis=0).tolist()]


def _whole_runs(fabric: Fabric, folder: Path) -> Iterator[Figure]:
    text, graph, picture = folder / "fabric.ibnd", folder / "fabric.dot", folder / "window.png"
    text.write_text(format_ibnetdiscover(fabric))
    graph.write_text("graph {\n" + "".join(f'"{a.node}" -- "{b.node}"\n' for a, b, _ in fabric.links) + "}\n")
    mmon = (sys.executable, "-m", "mmon")
    ours = (*mmon, text, "-geometry", "1600x1000", "--screenshot", picture)
    (seconds, megabytes), (sfdp, _) = _in_turn(folder, 9, ours, ("sfdp", "-Tplain", graph))
    yield Figure("From ibnetdiscover text to a screenshot", seconds, "s", 0.25, sfdp, "sfdp's layout")
    yield Figure("Peak memory of that run", megabytes, "MB", 250)
    windows = (*mmon, "--screenshot", picture), (sys.executable, "-c", _BARE_WINDOW, picture)
    (first, _), (bare, _) = _in_turn(folder, 21, *windows)
    yield Figure("First window, no source", first, "s", 2, bare, "a bare PySide6 window")


def _stages(hosts: int) -> dict[str, float]:
    fabric = fat_tree(hosts)
    text, broken = format_ibnetdiscover(fabric), with_faults(fabric)
    # A fabric keeps its indexes, and building them is part of the work.
    return {
        "Open": cpu_seconds(lambda: read_ibnetdiscover(Input.of(text))),
        "Lay out": cpu_seconds(lambda: geometry_of(Overlay.plain(replace(fabric)))),
        "Compare": cpu_seconds(lambda: compare(replace(fabric), replace(broken))),
    }


def window_figures(fabric: Fabric) -> Iterator[Figure]:
    with busy_window(fabric) as (workspace, source):
        geometry, before = workspace.map.map_geometry, source.samples
        usual = our_frames(workspace.map)
        if source.samples - before < 2:
            raise AssertionError(f"only {source.samples - before} samples arrived")
        source.erring, before = True, source.samples
        while not workspace.state.cables or workspace.state.cables.faulty < 0.99 * len(fabric.links):
            if source.samples > before + 100:
                raise AssertionError("the erring links are not found")
            await_states(workspace, 1)
        erring, stalls = our_frames(workspace.map), action_times(workspace, source)
    assert geometry
    items, hosts = item_frames(geometry), f"{len(fabric.hosts):,} hosts"
    yield from frame_figures(hosts, *usual, items)
    yield from frame_figures(f"{hosts}, all erring", *erring, items)
    for action, longest in stalls.items():
        yield Figure(f"{hosts}, all erring: {action}", longest, "ms", 100)


def run() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        yield from _whole_runs(fat_tree(HOSTS), Path(folder))
        small, large = _stages(HOSTS // 10), _stages(HOSTS)
        for stage, seconds in large.items():
            yield Figure(f"{stage}, {HOSTS:,} hosts", seconds, "s", 20, small[stage], f"{HOSTS // 10:,} hosts")
    yield from window_figures(fat_tree(HOSTS))
    yield from window_figures(fat_tree(_MORE_HOSTS, _THEIR_RADIX))
