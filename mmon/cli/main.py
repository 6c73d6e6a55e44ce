"""Picks the command, runs it, and turns every way that it can end into an exit status."""

import atexit
import gc
import io
import os
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from importlib import import_module

from mmon.cli.commands import COMMANDS
from mmon.cli.options import Parser
from mmon.cli.output import remark
from mmon.cli.overwriting import refuse_overwritten_inputs
from mmon.files.errors import MmonError, NotReached, reason
from mmon.files.escaping import printable
from mmon.files.signals import terminating_signals

FAILED = 2
_ALLOCATIONS_PER_COLLECTION = 500_000


def parser_for(command: str) -> Parser:
    """Return a command's parser. `window` is what runs when no command is named."""
    if command in COMMANDS:
        parser = Parser(prog=f"mmon {command}", description=f"{COMMANDS[command].capitalize()}.")
    else:
        listing = "\n".join(f"  {name:<13}{summary}" for name, summary in COMMANDS.items())
        parser = Parser(
            prog="mmon",
            usage="mmon [SOURCE ...] [options]\n       mmon COMMAND ...",
            description="A monitor for Myrinet and InfiniBand networks. Try `mmon demo`.",
            epilog=f"commands (each has its own --help):\n{listing}",
        )
    module = import_module(f"mmon.cli.{command}")
    module.add_arguments(parser)
    parser.add_argument("--verbose", action="store_true", help="log which files and tools are read, and for how long")
    parser.set_defaults(run=module.run)
    return parser


def _run(words: list[str]) -> int:
    command = words.pop(0) if words and words[0] in COMMANDS else "window"
    try:
        arguments = parser_for(command).parse(words)
    except SystemExit as ending:
        return int(ending.code or 0)
    refuse_overwritten_inputs(arguments)
    with _logging_to_stderr() if arguments.verbose else nullcontext():
        return int(arguments.run(arguments))


@contextmanager
def _logging_to_stderr() -> Iterator[None]:
    import logging

    class Formatter(logging.Formatter):
        def format(self, record: logging.LogRecord) -> str:
            return printable(super().format(record))

    handler, logger = logging.StreamHandler(), logging.getLogger("mmon")
    handler.setFormatter(Formatter("%(asctime)s %(message)s"))
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(logging.NOTSET)


class _Terminated(KeyboardInterrupt):
    pass


@contextmanager
def _unwinding_on_sigterm() -> Iterator[None]:
    """Treat SIGTERM and SIGHUP as Ctrl+C, so that no tool and no temporary file outlives the command."""

    def unwind(number: int, _: object) -> None:
        raise _Terminated(number)

    before = {number: signal.signal(number, unwind) for number in terminating_signals()}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _discard_output() -> None:
    """Send standard output nowhere, since Python flushes it again as it exits and would complain a second time."""
    with suppress(OSError, ValueError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _prepare_process() -> None:
    # NumPy's BLAS would reserve memory and start a thread for every core, and mmon has no use for them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # A large fabric is a million small objects with no cycles. Looking for cycles among them at Python's usual rate,
    # and again on the way out, takes a quarter of the time to open one.
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    atexit.register(gc.freeze)


def main(words: Sequence[str] | None = None) -> int:
    """Run a command line and return its exit status. With no words it is the whole program, and reads sys.argv."""
    if words is None:
        _prepare_process()
    try:
        with _unwinding_on_sigterm():
            status = _run(list(sys.argv[1:] if words is None else words))
        if sys.stdout:
            sys.stdout.flush()
        return status
    except NotReached as error:
        remark(str(error))
        return 1
    except MmonError as error:
        cause = str(error)
    except MemoryError:
        cause = "out of memory"
    except _Terminated as ending:
        return 128 + int(ending.args[0])
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except BrokenPipeError:
        _discard_output()
        return 128 + signal.SIGPIPE
    except OSError as error:
        cause = f"{error.filename}: {reason(error)}" if error.filename else reason(error)
        _discard_output()
    # Only here has the failed work let go of its memory.
    remark(cause)
    return FAILED
