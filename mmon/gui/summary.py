"""The status bar's words for a session."""

import time
from collections.abc import Sequence

from mmon.gui.session import Session
from mmon.model.finding import SEVERITIES, Finding
from mmon.model.units import counted

_PARTS = {"fabric": "map", "counters": "counters", "ports": "counters"}


def _clock(seconds: float, dated: bool = False) -> str:
    try:
        return time.strftime("%Y-%m-%d %H:%M:%S" if dated else "%H:%M:%S", time.localtime(seconds))
    except (OverflowError, OSError, ValueError):
        return "an unknown time"


def summary(session: Session) -> str:
    latest, mapped = session.history.latest, session.survey.mapped
    parts = [session.source.description.title]
    if mapped and (fabric := mapped.fabric):
        hosts = counted(len(fabric.hosts), "host" if fabric.network == "myrinet" else "host adapter")
        switches = counted(len(fabric.switches), "switch", "switches")
        parts.append(f"{hosts}, {switches}, {counted(len(fabric.links), 'link')}")
    if latest and session.live:
        stale = sorted(_PARTS[part] for part in latest.stale if part in _PARTS)
        parts.append(f"sampled at {_clock(latest.time)}" + (f" (stale: {', '.join(stale)})" if stale else ""))
        if mapped and not session.follow_map:
            parts.append(f"map held since {_clock(mapped.time)}")
    elif latest and session.source.description.kind == "dump":
        parts.append(f"frozen at {_clock(latest.time, dated=True)}")
    if session.faults:
        parts.append(counted(len(session.faults), "planted fault"))
    return "  ·  ".join(parts)


def health(findings: Sequence[Finding]) -> tuple[str, str]:
    """An icon's name and a few words."""
    counts = {severity: sum(finding.severity == severity for finding in findings) for severity in SEVERITIES}
    words = ", ".join(counted(count, severity) for severity, count in counts.items() if count)
    return (findings[0].severity, words) if findings else ("good", "No findings")
