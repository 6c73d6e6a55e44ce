"""Reads logs of any kinds together, as one run."""

import os
from collections.abc import Sequence
from dataclasses import replace

from mmon.files.errors import MmonError, ReadError, reason
from mmon.files.progress import Progress
from mmon.files.reading import Input, open_input
from mmon.logs.account import Run
from mmon.logs.formats import format_of, why_no_log
from mmon.logs.libraries.reading import read_library_logs
from mmon.logs.macmpi.reading import read_macmpi_logs
from mmon.logs.mpe.reading import read_traces
from mmon.model.finding import worst_first

__all__ = ["Run", "inputs_in", "read_run"]

_MOST_FILES = 100_000


def read_run(inputs: Sequence[Input], progress: Progress | None = None) -> Run:
    progress = progress or Progress()
    inputs = list({input.name: input for input in inputs}.values())
    if not inputs:
        raise MmonError("there is no log to read; name a file or a folder")
    traces: list[Input] = []
    monitors: list[Input] = []
    others: list[Input] = []
    for input in inputs:
        progress.check()
        format = format_of(input)
        if format is None:
            raise input.error(why_no_log(input))
        {"clog2": traces, "macmpi": monitors}.get(format, others).append(input)
    parts = []
    if traces:
        parts.append(read_traces(traces, progress))
    if monitors:
        parts.append(read_macmpi_logs(monitors, progress))
    if others:
        parts.append(read_library_logs(others, progress, alone=not parts))
    return replace(_joined(parts), inputs=tuple(inputs))


def _joined(parts: list[Run]) -> Run:
    facts: dict[str, str | int] = {}
    for part in parts:
        for key, value in part.facts:
            facts.setdefault(key, value)
    return Run(
        kind=parts[0].kind,
        format=", ".join(part.format for part in parts if part.format),
        facts=tuple(facts.items()),
        findings=tuple(worst_first(finding for part in parts for finding in part.findings)),
        summary=tuple(line for part in parts for line in part.summary),
        traffic=tuple(traffic for part in parts for traffic in part.traffic),
        owners={file: rank for part in parts for file, rank in part.owners.items()},
    )


def inputs_in(folder: str | os.PathLike[str]) -> list[Input]:
    """The traces and text files in and below a folder. Programs, cores and hidden files are passed over."""

    def refuse(error: OSError) -> None:
        raise ReadError(error.filename or os.fspath(folder), reason(error))

    paths: list[str] = []
    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        paths += (os.path.join(parent, name) for name in sorted(names) if not name.startswith("."))
        if len(paths) > _MOST_FILES:
            raise ReadError(os.fspath(folder), f"holds more than {_MOST_FILES:,} files; name the logs of one run")
    inputs = [input for input in map(open_input, filter(os.path.isfile, paths)) if format_of(input)]
    if not inputs:
        raise ReadError(os.fspath(folder), "holds no log or trace")
    return inputs
