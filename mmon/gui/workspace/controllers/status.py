"""Shows in the status bar what is open, how fresh it is, and how healthy."""

import os
import time

from mmon.files.input import name_of
from mmon.files.progress import Cancelled
from mmon.gui.state.options import ViewOptions
from mmon.gui.state.view_state import ViewState
from mmon.gui.workspace.context import Context
from mmon.model.finding import tally
from mmon.text import counted, listed

_PARTS = {"fabric": "map", "counters": "counters", "ports": "counters"}


def _clock(seconds: float, dated: bool = False) -> str:
    try:
        return time.strftime("%Y-%m-%d %H:%M:%S" if dated else "%H:%M:%S", time.localtime(seconds))
    except (OverflowError, OSError, ValueError):
        return "an unknown time"


def summary(state: ViewState, options: ViewOptions) -> str:
    latest, mapped = state.snapshot, state.map.snapshot
    parts = [state.source.title]
    if mapped and (fabric := mapped.fabric):
        hosts = counted(len(fabric.hosts), "host" if fabric.network == "myrinet" else "host adapter")
        switches = counted(len(fabric.switches), "switch", "switches")
        links = counted(len(fabric.cables), "link" if len(fabric.cables) == len(fabric.links) else "cable")
        parts.append(f"{hosts}, {switches}, {links}")
    stale = ", ".join(sorted({_PARTS[part] for part in latest.stale if part in _PARTS})) if latest else ""
    stale = stale and f" (stale: {stale})"
    if latest and (state.past or state.source.kind == "recording"):
        parts.append(f"{'not now: ' if state.past else ''}as at {_clock(latest.time, dated=True)}{stale}")
    elif latest and state.source.live:
        parts.append(f"sampled at {_clock(latest.time)}{stale}")
        if mapped and not options.follows_map:
            parts.append(f"map held since {_clock(mapped.time)}")
    elif latest and state.source.kind == "dump":
        parts.append(f"frozen at {_clock(latest.time, dated=True)}{stale}")
    if logs := [os.path.basename(os.path.abspath(name_of(log))) for log in options.log_files]:
        parts.append(f"with {listed(logs, 2)}")
    if state.planted_faults and not state.past:
        parts.append(counted(len(state.planted_faults), "planted fault"))
    return "  ·  ".join(parts)


def health(state: ViewState) -> tuple[str, str]:
    """Return the icon's name and the words for the health button."""
    findings, drawn = state.findings, state.map.overlay
    words, only = tally(findings), f" for {counted(state.scope.hosts, 'host')}" if state.scope else ""
    if state.map.baseline and drawn and drawn.changes:
        words.append(counted(len(drawn.changes), "change"))
    if words:
        return findings[0].severity if findings else "changes", ", ".join(words) + only
    doubt = state.assessment.doubt if state.assessment else "no sample"
    return ("unknown", f"No findings{only} ({doubt})") if doubt else ("good", f"No findings{only}")


class StatusController:
    def __init__(self, context: Context) -> None:
        self._bar = context.window.status
        self._bar.follow(context.session.sampler)

    def show(self, state: ViewState, options: ViewOptions) -> None:
        if state.snapshot:
            self._bar.summary.setText(summary(state, options))
        if state.failure and not isinstance(state.failure, Cancelled):
            self._bar.show_health("error", "No sample")
        elif state.snapshot:
            self._bar.show_health(*health(state))
