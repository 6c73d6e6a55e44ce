"""`mmon` without a command: the window."""

import argparse
import os
import sys
from dataclasses import replace
from typing import TYPE_CHECKING

from mmon import __version__
from mmon.cli.opener import Opener
from mmon.cli.options import SOURCE_HELP, add_source_options, seconds, source_options
from mmon.cli.plan_columns import add_plan_columns
from mmon.files.errors import MmonError
from mmon.files.input import Named
from mmon.files.progress import Progress
from mmon.files.signals import holding_signals
from mmon.gui.launch import Launch
from mmon.gui.panel_table import PANEL_NAMES
from mmon.sources.periods import LONGEST_PERIOD, SHORTEST_PERIOD
from mmon.xresources.options import XOptions

if TYPE_CHECKING:
    from mmon.sources.registry import Opened

_SCREENSHOT_AFTER = 10.0


def _panels(text: str) -> tuple[str, ...]:
    names = tuple(name.strip() for name in text.split(",") if name.strip())
    for name in names:
        if name not in PANEL_NAMES:
            raise argparse.ArgumentTypeError(f'there is no panel "{name}"; there are: {", ".join(PANEL_NAMES)}')
    return names


def _period(text: str) -> float:
    if not SHORTEST_PERIOD <= (period := seconds(text)) <= LONGEST_PERIOD:
        raise argparse.ArgumentTypeError(f"the period is from {SHORTEST_PERIOD:g} to {LONGEST_PERIOD:g} seconds")
    return period


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("sources", nargs="*", metavar="SOURCE", help=f"{SOURCE_HELP}; or logs. Each network gets a window")
    add("--version", action="version", version=f"mmon {__version__}")
    add("--compare", metavar="MAP", help="start with Compare on, against this map, dump or cabling plan")
    add_plan_columns(parser)
    add(
        "--log", action="extend", nargs="+", metavar="FILE", help="a job's logs, or their folder, to lay on the network"
    )
    add("--route", metavar="HOST", help="start with the route to this host drawn")
    add("--show", type=_panels, metavar="PANEL,...", help=f"the panels to open: {', '.join(PANEL_NAMES)}")
    add("--period", type=_period, metavar="SECONDS", help="time between samples")
    add("--screenshot", metavar="FILE.png", help="save the window once it shows the source, and exit")
    add("--hosts", metavar="HOSTLIST", help="narrow the window to these hosts, as in 'node[017-048]'")
    add("--from", dest="start", metavar="TIME", help="in a recording, start with a span from this time chosen")
    add("--to", dest="end", metavar="TIME", help="and up to this time")
    add_source_options(parser)
    parser.set_defaults(after=None)
    add = parser.add_argument_group("X options").add_argument
    add("-geometry", metavar="WxH", help="the main window's size, and optionally +X+Y")
    add("-xrm", action="append", metavar="LINE", help="an X resource, as in 'Mmon*liveLink.foreground: navy'")
    add("-fn", metavar="FONT", help="the font")
    add("-bg", metavar="COLOUR", help="the background colour")
    add("-name", metavar="NAME", help="the name under which X resources are looked up")


def _started_from_desktop() -> bool:
    """Return whether a desktop started mmon, so that nobody would see a message on standard error."""
    launched = os.path.basename(os.environ.get("GIO_LAUNCHED_DESKTOP_FILE", ""))
    announced = "mmon" in launched or "DESKTOP_STARTUP_ID" in os.environ or "XDG_ACTIVATION_TOKEN" in os.environ
    return announced and not (sys.stderr and sys.stderr.isatty())


def run(arguments: argparse.Namespace) -> int:
    words: list[str] = arguments.sources
    if arguments.after is None:
        arguments.after = _SCREENSHOT_AFTER if arguments.screenshot else 0.0
    if arguments.screenshot and not arguments.screenshot.lower().endswith(".png"):
        raise MmonError(f"{arguments.screenshot}: a screenshot's name must end in .png")
    late = _started_from_desktop() and sys.argv[1:] == words
    x_options = XOptions(arguments.name, tuple(arguments.xrm or ()), arguments.fn, arguments.bg, arguments.geometry)
    opener = Opener(bool(arguments.screenshot), x_options)
    sources, logs = ([], []) if late else _open(words, arguments, opener)
    baseline = None
    if arguments.compare:
        from mmon.monitor.baseline import read_baseline

        baseline = read_baseline(arguments.compare, Progress(), arguments.plan_columns)
    elif arguments.plan_columns:
        raise MmonError("--plan-columns goes with --compare")
    launch = Launch(baseline, arguments.route, arguments.show, arguments.period, arguments.after, arguments.screenshot)
    launch = _narrowed(launch, sources, arguments)
    if arguments.log:
        from mmon.sources.logs import open_logs

        launch = replace(launch, logs=(tuple(arguments.log), open_logs(arguments.log, Progress())))
    with holding_signals():
        from mmon.gui.application import run_application

    return run_application(sources, logs, words if late else [], launch, x_options, opener.windows)


def _narrowed(launch: Launch, sources: "list[Opened]", arguments: argparse.Namespace) -> Launch:
    """Return the launch with the host list and the span, once they are known to be sound."""
    if arguments.hosts is not None:
        from mmon.topology.scope import host_names

        host_names(arguments.hosts)
        launch = replace(launch, hosts=arguments.hosts)
    if sources and (arguments.start is not None or arguments.end is not None):
        from mmon.cli.span import recorded_span

        spans = [recorded_span(opened.source, arguments) for opened in sources]
        launch = replace(launch, span=(min(span.start for span in spans), max(span.end for span in spans)))
    return launch


def _open(words: list[str], arguments: argparse.Namespace, opener: Opener) -> "tuple[list[Opened], list[Named]]":
    """Open the sources first, so that a bad file is refused on the terminal, even with no display."""
    sources: list[Opened] = []
    logs: list[Named] = []
    if words:
        from mmon.sources.registry import open_all

        try:
            sources, logs = open_all(words, source_options(arguments), Progress(), opener.open)
        except MmonError as error:
            raise _with_hint(error, words[0]) from None
    about_a_network = (
        "compare",
        "route",
        "log",
        "with_files",
        "node_name_map",
        "fabric",
        "faults",
        "board",
        "via",
        "sysfs",
        "ca",
        "ca_port",
        "at",
        "start",
        "end",
        "hosts",
    )
    if not sources and any(
        getattr(arguments, name) for name in (*about_a_network, "run_program", "until", "until_write")
    ):
        raise MmonError("these options need a network to act on; name a source, as in `mmon demo --fabric clos:64`")
    return sources, logs


def _with_hint(error: MmonError, first: str) -> MmonError:
    from difflib import get_close_matches

    from mmon.cli.commands import COMMANDS
    from mmon.sources.registry import WORDS

    near = [] if first in WORDS or os.path.exists(first) else get_close_matches(first, [*COMMANDS, *WORDS], 1)
    return MmonError(f"{error}. Did you mean `mmon {near[0]}`?") if near else error
