"""Opens and samples a source for a text command."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager

from mmon.cli.output import remark
from mmon.files.errors import MmonError
from mmon.files.escaping import printable
from mmon.files.progress import Progress
from mmon.model.fabric import Fabric
from mmon.model.history import History
from mmon.model.snapshot import Snapshot
from mmon.sources.opening import Target, identify, open_target
from mmon.sources.source import Options, Request, Simulated, Source, wait

DEFAULT_INTERVAL = 1.0
_CLEAR_LINE = "\r\x1b[K"


@contextmanager
def terminal_progress() -> Iterator[Progress]:
    """Progress on one line of the terminal, wiped at the end. Nothing is written to a file or pipe."""
    if not sys.stderr.isatty():
        yield Progress()
        return

    def show(text: str, fraction: float | None) -> None:
        line = printable(text) + ("" if fraction is None else f" {fraction:.0%}")
        print(_CLEAR_LINE + line[: shutil.get_terminal_size().columns - 1], end="", file=sys.stderr, flush=True)

    try:
        yield Progress(show)
    finally:
        print(_CLEAR_LINE, end="", file=sys.stderr, flush=True)


@contextmanager
def opened(word: str | Target, options: Options) -> Iterator[Source]:
    with closing(open_target(identify(word) if isinstance(word, str) else word, options)) as source:
        if isinstance(source, Simulated):
            source.advance(options.after)
        yield source


def one_sample(source: Source, routes: bool = False) -> Snapshot:
    with terminal_progress() as progress:
        return source.sample(Request(routes=routes, progress=progress))


def two_samples(source: Source, options: Options, routes: bool = False) -> History:
    """A frozen source gives what it has, which may be one sample only."""
    if source.recorded:
        return History(source.recorded)
    with terminal_progress() as progress:
        history = History([source.sample(Request(progress=progress))])
        wait(source, options.interval or DEFAULT_INTERVAL, progress)
        history.add(source.sample(Request(routes=routes, progress=progress)))
    return history


def fabric_of(snapshot: Snapshot, source: Source) -> Fabric:
    if snapshot.fabric is None:
        why = snapshot.no_map or f"it holds no map, only {source.description.kind}"
        raise MmonError(f"{source.description.title}: {why}")
    return snapshot.fabric


def remark_problems(snapshot: Snapshot) -> None:
    for problem in snapshot.problems:
        remark(f"{problem.severity}: {problem.text}")
    if "fabric" in snapshot.stale and snapshot.no_map:
        remark(f"the map is stale: {snapshot.no_map}")
