"""The map at 11,664 hosts on 1600x1000: its frames, a whole run from text to picture, and how its time grows."""

import gc
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from statistics import median

from benchmarks.figure import Figure
from benchmarks.map_frames import HOSTS, frame_figures, with_faults
from mmon.drawing.chart import chart_of
from mmon.files.reading import Input
from mmon.infiniband.ibnetdiscover import read_ibnetdiscover
from mmon.infiniband.ibnetdiscover_writer import format_ibnetdiscover
from mmon.model.fabric import Fabric
from mmon.model.overlay import Overlay
from mmon.topology.compare import compare
from mmon.topology.generate import fat_tree

# A child's peak memory starts from its parent's size, so a small process stands between.
_MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 / 1e6)
"""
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


def _process(folder: Path, runs: int, *command: object) -> tuple[float, float]:
    """The median seconds and megabytes of a command."""
    environment = os.environ | dict.fromkeys(("XDG_CONFIG_HOME", "XDG_STATE_HOME", "PYTHONPYCACHEPREFIX"), str(folder))
    # An installed program has its byte code. The first run writes it, and the median leaves that run out.
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    words = [sys.executable, "-c", _MEASURE, *map(str, command)]
    results = [subprocess.check_output(words, env=environment, text=True).split() for _ in range(runs)]
    return median(float(seconds) for seconds, _ in results), median(float(size) for _, size in results)


def _whole_runs(fabric: Fabric, folder: Path) -> Iterator[Figure]:
    text, graph, picture = folder / "fabric.ibnd", folder / "fabric.dot", folder / "window.png"
    text.write_text(format_ibnetdiscover(fabric))
    graph.write_text("graph {\n" + "".join(f'"{a.node}" -- "{b.node}"\n' for a, b, _ in fabric.links) + "}\n")
    mmon = (sys.executable, "-m", "mmon")
    seconds, megabytes = _process(folder, 5, *mmon, text, "-geometry", "1600x1000", "--screenshot", picture)
    sfdp, _ = _process(folder, 3, "sfdp", "-Tplain", graph)
    yield Figure("From ibnetdiscover text to a screenshot", seconds, "s", 1 / 3, sfdp, "sfdp's layout")
    yield Figure("Peak memory of that run", megabytes, "MB", 250)
    first, _ = _process(folder, 7, *mmon, "--screenshot", picture)
    bare, _ = _process(folder, 7, sys.executable, "-c", _BARE_WINDOW, picture)
    yield Figure("First window, no source", first, "s", 2, bare, "a bare PySide6 window")


def _least_seconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(5):
        gc.collect()
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def _stages(hosts: int) -> dict[str, float]:
    fabric = fat_tree(hosts)
    text, broken = format_ibnetdiscover(fabric), with_faults(fabric)
    # A fabric keeps its indexes, and building them is part of the work.
    return {
        "Open": _least_seconds(lambda: read_ibnetdiscover(Input.of(text))),
        "Lay out": _least_seconds(lambda: chart_of(Overlay.plain(replace(fabric)))),
        "Compare": _least_seconds(lambda: compare(replace(fabric), replace(broken))),
    }


def run() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        yield from _whole_runs(fat_tree(HOSTS), Path(folder))
        small, large = _stages(HOSTS // 10), _stages(HOSTS)
        for stage, seconds in large.items():
            yield Figure(f"{stage}, {HOSTS:,} hosts", seconds, "s", 20, small[stage], f"{HOSTS // 10:,} hosts")
        yield from frame_figures(Path(folder))
