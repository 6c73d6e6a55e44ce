"""Opens the window's sources, and starts Qt while a large one is read."""

from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from mmon.files.errors import MmonError
from mmon.files.signals import holding_signals
from mmon.xresources.options import XOptions

if TYPE_CHECKING:
    from mmon.gui.windows import Windows
    from mmon.sources.registry import Target
    from mmon.sources.source import Options, Source

_LARGE_FILE_BYTES = 1 << 20


class Opener:
    def __init__(self, screenshot: bool, x_options: XOptions) -> None:
        self._screenshot, self._x_options = screenshot, x_options
        self.windows: Windows | None = None
        """With one hidden window, once Qt has been started."""

    def open(self, target: "Target", options: "Options") -> "Source":
        """Open a source. Only the first large file gets a second process, since Qt does not survive a fork."""
        from mmon.cli.forking import in_fork
        from mmon.sources.registry import open_target

        if not self.windows and target.is_frozen_file and target.input and target.input.size > _LARGE_FILE_BYTES:
            return in_fork(partial(open_target, target, options), self._start_qt)
        return open_target(target, options)

    def _start_qt(self) -> None:
        # An error, such as there being no display, comes again later, and so after any in the file.
        with holding_signals(), suppress(MmonError):
            from mmon.gui.application import prepare_windows

            self.windows = prepare_windows(self._screenshot, self._x_options)
