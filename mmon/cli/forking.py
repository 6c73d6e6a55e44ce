"""Does a piece of work in a forked process, while this one does another."""

import os
import pickle
import signal
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn, TypeVar, cast

from mmon.files.errors import MmonError

T = TypeVar("T")
_USERS_ERRORS = (MmonError, MemoryError, OSError)


def in_fork(work: Callable[[], T], meanwhile: Callable[[], object]) -> T:
    """Return the result of `work`, which must pickle, or raise its error. No thread may have been started.

    A `ParsingProcess` would spend most of the time saved on importing what a fork already has.
    """
    reading, writing = os.pipe()
    if not (child := os.fork()):
        os.close(reading)
        _send(work, writing)
    os.close(writing)
    try:
        with open(reading, "rb") as pipe:
            meanwhile()
            result = pickle.load(pipe)
    except (EOFError, pickle.UnpicklingError):
        raise MmonError("the process that reads for mmon ended. Check free memory") from None
    except BaseException:
        with suppress(ProcessLookupError):
            os.kill(child, signal.SIGTERM)
        raise
    finally:
        # Where whatever started mmon ignores SIGCHLD, there is nothing to wait for.
        with suppress(ChildProcessError):
            os.waitpid(child, 0)
    if isinstance(result, _USERS_ERRORS):
        raise result
    return cast(T, result)


def _send(work: Callable[[], object], writing: int) -> NoReturn:
    """Write the result of `work` to a pipe, and end the process without the parent's exit handlers."""
    try:
        # Ctrl+C reaches the parent too, which then ends this process.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        with suppress(BrokenPipeError, KeyboardInterrupt), open(writing, "wb") as pipe:
            try:
                pickle.dump(work(), pipe)
            except _USERS_ERRORS as error:
                pickle.dump(error, pipe)
    except Exception:
        traceback.print_exc()
    finally:
        os._exit(0)
