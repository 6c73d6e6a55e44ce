"""A private X server for tests, and the running of programs on it.

with XServer() as x:
    x.start_window_manager()
    program = x.start(*MMON, "demo")
    window = x.window("mmon")
    x.xdotool("mousemove", "--window", window, 200, 200, "click", 1)
"""

import os
import select
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import contextmanager

import pytest

MMON = (sys.executable, "-m", "mmon")
PATIENCE = 60
# What would bring the tester's own desktop, scale or resources into a test.
_FOREIGN = ("QT_", "WAYLAND_", "DBUS_", "GTK_", "XDG_CURRENT_DESKTOP", "DESKTOP_SESSION", "XAUTHORITY")
RESOURCE_VARIABLES = ("XENVIRONMENT", "XFILESEARCHPATH", "XUSERFILESEARCHPATH", "XAPPLRESDIR", "RESOURCE_NAME")


def missing(what):
    """Skips the test, except in CI, where nothing may go untested."""
    if os.environ.get("CI") == "true":
        pytest.fail(f"{what} is not installed")
    pytest.skip(f"needs {what}")


def require(*tools):
    for tool in tools:
        if not shutil.which(tool):
            missing(tool)


class XServer:
    """Has a home folder of its own. Leaving the `with` ends the server and all that was started on it."""

    def __init__(self, size="1366x768", screens=1):
        self._screens = [word for number in range(screens) for word in ("-screen", str(number), f"{size}x24")]
        self._processes = []

    def __enter__(self):
        require("Xvfb")
        self.home = tempfile.mkdtemp(prefix="mmon-x-")
        reading, writing = os.pipe()
        # Without -noreset the server forgets what xrdb loaded as soon as its last client leaves.
        command = ["Xvfb", "-displayfd", str(writing), "-noreset", "-nolisten", "tcp", "-dpi", "96", *self._screens]
        self._processes.append(subprocess.Popen(command, pass_fds=[writing], stderr=subprocess.DEVNULL))
        os.close(writing)
        with open(reading) as pipe:
            number = pipe.readline().strip() if select.select([pipe], [], [], PATIENCE)[0] else ""
        if not number:
            self.__exit__()
            pytest.fail("Xvfb did not start")
        self.display = f":{number}"
        return self

    def __exit__(self, *_):
        for process in reversed(self._processes):
            process.terminate()
            try:
                process.communicate(timeout=10)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()
        shutil.rmtree(self.home, ignore_errors=True)

    @contextmanager
    def frozen(self):
        """The server accepts connections but answers nothing."""
        self._processes[0].send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self._processes[0].send_signal(signal.SIGCONT)

    def environment(self, **more):
        own = {name: value for name, value in os.environ.items() if not name.startswith(_FOREIGN + RESOURCE_VARIABLES)}
        return own | {"DISPLAY": self.display, "HOME": self.home, "QT_QPA_PLATFORM": "xcb"} | more

    def run(self, *command, input=None, check=True, **variables):
        """Runs a program to its end, with keywords added to its environment. Returns the CompletedProcess."""
        words, environment = _words(command), self.environment(**variables)
        done = subprocess.run(words, input=input, env=environment, capture_output=True, text=True, timeout=PATIENCE)
        assert not check or done.returncode == 0, f"{words} ended with {done.returncode}:\n{done.stderr}"
        return done

    def start(self, *command, **variables):
        """Starts a program and returns its Popen, with its output in pipes."""
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        self._processes.append(subprocess.Popen(_words(command), env=self.environment(**variables), text=True, **pipes))
        return self._processes[-1]

    def start_window_manager(self):
        """Needed for the keyboard focus. Returns once it is ready."""
        manager = self.start("openbox", "--sm-disable", "--startup", "echo ready")
        assert "ready\n" in iter(manager.stdout.readline, ""), "openbox did not start"

    def xdotool(self, *arguments):
        return self.run("xdotool", *arguments).stdout.strip()

    def window(self, title):
        """Waits for a window whose title matches this regular expression, and returns its id."""
        return self.xdotool("search", "--sync", "--onlyvisible", "--name", title).split()[0]

    def xrdb(self, text, *options):
        self.run("xrdb", "-nocpp", "-merge", *options, input=text)

    def screenshot(self, path, window="root"):
        self.run("import", "-window", window, path)


def _words(command):
    words = [str(word) for word in command]
    require(words[0])
    return words
