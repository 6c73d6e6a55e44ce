"""Reads the logs that the user names, as one run."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from mmon.files.errors import MmonError
from mmon.files.progress import Progress
from mmon.files.reading import Input
from mmon.sources.opening import Target, refuse_unused
from mmon.sources.source import Options

if TYPE_CHECKING:
    from mmon.logs.run import Run


def read_logs(targets: Sequence[Target], options: Options, progress: Progress) -> "Run":
    from mmon.logs.run import inputs_in, read_run

    inputs: list[Input] = []
    for target in targets:
        if target.is_source:
            raise MmonError(
                f"{target.word} is not a log. Check one network at a time, and give its routes and counters with --with"
            )
        if not target.may_be_log:
            raise target.refusal()
        inputs += [target.input] if target.input else inputs_in(target.word)
    refuse_unused(options, frozenset(), "logs")
    return read_run(inputs, progress)
