import subprocess
import sys
from pathlib import Path

from tests.xserver import XServer, require


def test_the_manual_can_be_followed_from_top_to_bottom_with_a_real_pointer():
    require("xdotool")
    with XServer() as x:
        x.start_window_manager()
        command = [
            sys.executable,
            "-m",
            "pytest",
            "-q",
            "-p",
            "no:cacheprovider",
            Path(__file__).with_name("manual_walk.py"),
        ]
        walk = subprocess.run(
            command, env=x.environment(MMON_TEST_ON_X="1"), capture_output=True, text=True, timeout=280
        )
    assert (walk.returncode, "1 passed" in walk.stdout) == (0, True), walk.stdout + walk.stderr
