"""Recognises what a word or file is, by content, and opens it."""

import logging
import os
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING

from mmon.files.errors import MmonError, ReadError
from mmon.files.input import Input, Named, open_input
from mmon.files.progress import Progress
from mmon.infiniband.formats import is_infiniband
from mmon.infiniband.ibdiagnet.detection import is_ibdiagnet, is_ibdiagnet_folder, is_ibdiagnet_part
from mmon.lanai.image import is_image
from mmon.logs.formats import is_job_log, is_log
from mmon.myrinet.map_file import is_gm_map
from mmon.myrinet.route_file import is_gm_routes
from mmon.plans.forms import is_plan
from mmon.sources import openers
from mmon.sources.infiniband.recognition import is_fabric_folder, is_port_listing
from mmon.sources.source import Options, Source
from mmon.storage.detection import is_dump, is_mmonmap
from mmon.storage.recording.detection import is_sqlite, sqlite_header

if TYPE_CHECKING:
    from mmon.logs.run import Run

_log = logging.getLogger(__name__)
WHAT_OPENS = """mmon opens:
  - LANai programs: mcp.dat and COFF executables
  - its own dumps, recordings and maps (not the files of ldump or of Myricom's mmon)
  - GM .map and .routes files
  - output of ibnetdiscover, iblinkinfo, ibqueryerrors, perfquery, dump_fts and ibroute, and opensm's dumps
  - ibdiagnet2's folder, an archive of it, or its db_csv
  - output of ibstat, ibstatus and ibv_devinfo
  - logs of NCCL, UCX, MPI, libfabric, Mercury, Margo, MacMPI, opensm and the kernel, and MPE CLOG2 traces"""


@dataclass(frozen=True)
class Format:
    title: str
    recognise: Callable[[Input], bool]
    open: Callable[[Input, Options], Source]
    options: frozenset[str]
    """The fields of Options that it has a use for."""


@dataclass(frozen=True)
class FolderFormat:
    title: str
    recognise: Callable[[Path], bool]
    open: Callable[[Path, Options], Source]
    options: frozenset[str]


def _is_sysfs(folder: Path) -> bool:
    return any(any(folder.glob(f"*/ports/*/{name}")) for name in ("state", "rate", "counters"))


@dataclass(frozen=True)
class Word:
    title: str
    open: Callable[[Options], Source]
    options: frozenset[str]


_ALWAYS = frozenset({"interactive", "interval", "after"})
_BOARD = frozenset({"fabric", "faults", "board"})
_RUN = frozenset({"fabric", "faults", "run", "until", "until_write"})
_ATTACHED = frozenset({"with_files", "node_name_map"})
_FLAGS = {"with_files": "--with", "faults": "--fault"}

FORMATS = (
    Format("a dump", is_dump, openers.dump, _ATTACHED),
    Format("a recording", is_sqlite, openers.recording, frozenset({"at"})),
    Format("an MCP image", is_image, openers.image, _BOARD | _RUN),
    Format("a map", is_mmonmap, openers.mmonmap, _ATTACHED),
    Format("a run of ibdiagnet", is_ibdiagnet, openers.ibdiagnet, _ATTACHED),
    Format("an InfiniBand file", is_infiniband, openers.infiniband_file, _ATTACHED),
    Format("a file of ibdiagnet", is_ibdiagnet_part, openers.ibdiagnet_part, _ATTACHED),
    Format("a listing of ports", is_port_listing, openers.infiniband_file, frozenset({"node_name_map"})),
    Format("a GM route file", is_gm_routes, openers.gm_routes, frozenset()),
    Format("a GM map", is_gm_map, openers.gm_map, frozenset({"with_files"})),
)
FOLDER_FORMATS = (
    FolderFormat("a run of ibdiagnet", is_ibdiagnet_folder, openers.ibdiagnet_folder, _ATTACHED),
    FolderFormat("a copy of sysfs", _is_sysfs, openers.sysfs_folder, frozenset({"node_name_map"})),
    FolderFormat("a folder of InfiniBand files", is_fabric_folder, openers.infiniband_folder, _ATTACHED),
)
"""A folder that none of these recognises is taken for the logs of one run."""
WORDS = {
    "demo": Word("the demo", openers.demo, _BOARD),
    "beacon": Word("the bundled beacon", openers.beacon, _RUN),
    "night": Word("the demo night", openers.night, frozenset({"at"})),
    "ib": Word("the live subnet", openers.subnet, frozenset({"via", "ca", "ca_port", "node_name_map"})),
    "hca": Word("this machine's adapters", openers.adapters, frozenset({"sysfs", "node_name_map"})),
}


def is_word(name: str) -> bool:
    """Return whether a name is one of WORDS. Release 0.1.0 opened files called `beacon` and `night`, so those win."""
    return name in WORDS and not (name in ("beacon", "night") and os.path.exists(name))


@dataclass(frozen=True)
class Target:
    """What the user named, recognised but not yet read. Standard input cannot be recognised twice."""

    word: str
    input: Input | None = None
    format: Format | None = None
    folder_format: FolderFormat | None = None

    @property
    def is_source(self) -> bool:
        return bool(self.format or self.folder_format) or is_word(self.word)

    @property
    def is_frozen_file(self) -> bool:
        """Whether it is a file that is read whole when it is opened, and leaves nothing open or running."""
        return self.format is not None and self.format.recognise not in (is_sqlite, is_image)

    @property
    def is_log(self) -> bool:
        """Whether it is a log, or a folder that no format claims."""
        return not self.is_source and (self.input is None or is_log(self.input))

    @property
    def may_be_log(self) -> bool:
        """Whether it is any text at all: a job's output need not hold one line from a library."""
        if self.is_empty and self.word.endswith((".mmonrec", ".mmondump", ".mmonmap")):
            return False
        if self.is_log or self.is_source or self.input is None:
            return self.is_log
        return "\0" not in self.input.head_text and not is_plan(self.input)

    @property
    def is_empty(self) -> bool:
        return self.input is not None and not self.input.head_text.strip()

    def refusal(self) -> ReadError:
        """Return why it cannot be opened as a source."""
        if self.input is None:
            return ReadError(self.word, "is a folder; `mmon check` reads a folder of logs")
        if self.is_empty:
            return self.input.error("is empty")
        if is_plan(self.input):
            uses = "`mmon check SOURCE --baseline PLAN`, `mmon compare PLAN SOURCE`, or Compare in the window"
            return self.input.error(f"looks like a cabling plan, which holds no network. Use it as a baseline: {uses}")
        if self.is_log:
            return self.input.error("is a log, and holds no network; `mmon check` explains it")
        return self.input.error(f"is not a kind of file that mmon knows. {WHAT_OPENS}")


def identify(word: str) -> Target:
    """Recognise a word, file or folder, reading no more of it than that takes."""
    if is_word(word):
        return Target(word)
    if os.path.isdir(word):
        return Target(word, folder_format=next((each for each in FOLDER_FORMATS if each.recognise(Path(word))), None))
    file = sqlite_header(word) or open_input(word)
    format = next((format for format in FORMATS if format.recognise(file)), None)
    # A job script often prints ibstat or the like before it starts the program.
    is_pasted = format is not None and format.recognise not in (is_dump, is_mmonmap, is_image) and is_job_log(file)
    return Target(word, file, None if is_pasted else format)


def refuse_unused(options: Options, usable: frozenset[str], title: str) -> None:
    """Refuse an option that would be ignored, since its user believes that it took effect."""
    for name in (field.name for field in fields(options)):
        if getattr(options, name) and name not in usable | _ALWAYS:
            raise MmonError(f"{_FLAGS.get(name, '--' + name.replace('_', '-'))} does not go with {title}")


def open_target(target: Target, options: Options) -> Source:
    """Open what `identify` recognised. The caller closes it."""
    started = time.monotonic()
    source = _open(target, options)
    _log.info("opened %s (%s) in %.3f s", target.word, source.description.format, time.monotonic() - started)
    return source


def _open(target: Target, options: Options) -> Source:
    if folder := target.folder_format:
        refuse_unused(options, folder.options, f"{folder.title} ({target.word})")
        return folder.open(Path(target.word), options)
    if is_word(target.word):
        word = WORDS[target.word]
        refuse_unused(options, word.options, word.title)
        return word.open(options)
    if target.input is None or target.format is None:
        raise target.refusal()
    refuse_unused(options, target.format.options, f"{target.format.title} ({target.input.name})")
    return target.format.open(target.input, options)


def open_source(word: str | os.PathLike[str], options: Options | None = None) -> Source:
    """Open a file by its content, or `demo`, `ib` or `hca`. The caller closes it."""
    return open_target(identify(os.fspath(word)), options or Options())


@dataclass(frozen=True)
class Opened:
    word: str
    options: Options
    source: Source


def open_all(
    words: Sequence[str],
    options: Options,
    progress: Progress,
    opener: Callable[[Target, Options], Source] = open_target,
) -> tuple[list[Opened], list[Named]]:
    """Open the sources among `words` for windows, and return them with the logs. After an error none is left open."""
    targets = [identify(word) for word in words]
    some_log = any(target.is_log for target in targets)
    logs = [target for target in targets if some_log and target.may_be_log]
    opened: list[Opened] = []
    with ExitStack() as undo:
        for target in targets:
            if target not in logs:
                progress.report(f"Opening {os.path.basename(target.word)}")
                opened.append(Opened(target.word, options, opener(target, replace(options, interactive=True))))
                undo.callback(opened[-1].source.close)
        progress.check()
        undo.pop_all()
    return opened, [log.word if log.input is None or os.path.isfile(log.word) else log.input for log in logs]


def read_logs(targets: Sequence[Target], options: Options, progress: Progress) -> "Run":
    """Read the logs that the user named, as one run."""
    from mmon.sources.logs import open_logs

    for target in targets:
        if target.is_source:
            raise MmonError(
                f"{target.word} is not a log. Check one network at a time, and give its routes and counters with --with"
            )
        if not target.may_be_log:
            raise target.refusal()
    refuse_unused(options, frozenset(), "logs")
    started = time.monotonic()
    run = open_logs([target.input or target.word for target in targets], progress)
    _log.info("read %d logs in %.3f s", len(run.inputs), time.monotonic() - started)
    return run
