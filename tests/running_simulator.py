"""`mmon sim` as a process of its own."""

import subprocess
from contextlib import contextmanager

from tests.xserver import MMON


@contextmanager
def running_simulator(board):
    """It says that it runs once the board is there to be read."""
    with subprocess.Popen([*MMON, "sim", "--board", board], stderr=subprocess.PIPE, text=True) as simulator:
        try:
            assert "simulat" in simulator.stderr.readline().lower()
            yield simulator
        finally:
            simulator.kill()
