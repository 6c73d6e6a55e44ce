"""Gives each line of a log the rank, provider and level by which the window filters it."""

from functools import lru_cache
from typing import NamedTuple

from mmon.logs.libraries.grammar import entry_of
from mmon.logs.wording import rank_name

# How the further lines of a message begin.
_CONTINUATIONS = (" ", "\t", ": ", "#")


class Label(NamedTuple):
    rank: str = ""
    """Or the process, where no launcher numbered the lines."""
    provider: str = ""
    level: str = ""


class LibraryLabeller:
    """Takes the lines of one file in order, since the further lines of an entry are labelled as its first."""

    def __init__(self) -> None:
        self._latest: dict[int | None, Label] = {}

    def label(self, line: str) -> Label:
        entry = entry_of(line)
        goes_on = not entry.level and (entry.source == "mercury" or (entry.message or "").startswith(_CONTINUATIONS))
        if not goes_on or entry.rank not in self._latest:
            provider = entry.provider or ("" if entry.source == "program" else entry.source)
            self._latest[entry.rank] = _label(entry.rank, entry.pid, provider, entry.level)
        return self._latest[entry.rank]


@lru_cache(maxsize=4096)
def _label(rank: int | None, pid: str, provider: str, level: str) -> Label:
    return Label(rank_name(rank) if rank is not None else pid and f"process {pid}", provider, level)
