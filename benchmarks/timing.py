"""Measures a piece of work, or a whole process."""

import gc
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

# A child's peak memory starts from its parent's size, so a small process stands between.
_GO_BETWEEN = """
import resource, subprocess, sys, time
start = time.perf_counter()
done = subprocess.run(sys.argv[1:], stdout=subprocess.PIPE, text=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(done.returncode, time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6, usage.ru_utime + usage.ru_stime)
print(done.stdout)
"""


class Run(NamedTuple):
    seconds: float
    megabytes: float
    cpu_seconds: float
    output: str


def run_measured(command: Sequence[object], environment: Mapping[str, str] | None = None, status: int = 0) -> Run:
    words = [sys.executable, "-c", _GO_BETWEEN, *map(str, command)]
    figures, _, output = subprocess.check_output(words, env=environment, text=True).partition("\n")
    ended, seconds, megabytes, cpu = map(float, figures.split())
    if ended != status:
        raise AssertionError(f"{command} ended with status {ended:g}")
    return Run(seconds, megabytes, cpu, output)


def cpu_seconds(work: Callable[[], object], runs: int = 3) -> float:
    """The least processor time of several runs, which is the one that other programs disturbed least."""
    times = []
    for _ in range(runs):
        gc.collect()
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)
