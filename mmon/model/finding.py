"""A finding: what is wrong, the evidence, and what to do."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple

from mmon.model.fabric import End, Fabric, LinkKey
from mmon.model.overlay import Selection
from mmon.text import counted

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Severity = Literal["error", "warning", "note"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "note")


class Evidence(NamedTuple):
    file: str
    line: int
    text: str = ""


class CableEnd(NamedTuple):
    node: str
    """Its name."""
    id: str
    port: int | None
    label: str | None = None
    """On the front panel."""


class Cable(NamedTuple):
    """An end that is not known is None."""

    a: CableEnd | None
    b: CableEnd | None


def cable_end(fabric: Fabric, node: str, port: int | None) -> CableEnd:
    label = None if port is None else fabric.port_label(End(node, port))
    return CableEnd(fabric.by_id[node].title, node, port, label)


def cable_between(fabric: Fabric, a: End, b: End | None) -> Cable:
    return Cable(cable_end(fabric, *a), cable_end(fabric, *b) if b else None)


class MoreLinks(NamedTuple):
    """Thousands of links, as places in a list that stays the same object for as long as the map does."""

    keys: Sequence[LinkKey]
    places: "NDArray[np.intp]"


@dataclass(frozen=True)
class Finding:
    code: str
    severity: Severity
    text: str
    fix: str = ""
    nodes: tuple[str, ...] = ()
    """Names."""
    evidence: tuple[Evidence, ...] = ()
    echoes: tuple["Finding", ...] = ()
    """Later failures that this one caused."""
    place: Selection = Selection()
    """In the ids of the fabric that was checked."""
    cables: tuple[Cable, ...] = ()
    """Those that it blames or suspects, the likeliest first."""
    suspect: bool = False
    """Whether its cables are inferred, from symmetry or routes, and not seen to be at fault."""
    headline: str = ""
    """A few words that say what and where, for a list."""
    more_links: MoreLinks | None = field(default=None, compare=False, repr=False)
    """The links past the most that `place` and `cables` list. Only the map shows them, and no file keeps them."""


def worst_first(findings: Iterable[Finding]) -> list[Finding]:
    """Sort by severity. Findings of one severity keep their order."""
    return sorted(findings, key=lambda finding: SEVERITIES.index(finding.severity))


def tally(findings: Iterable[Finding]) -> list[str]:
    """Count the severities that occur, worst first: `2 errors`, `1 note`."""
    counts = Counter(finding.severity for finding in findings)
    return [counted(counts[severity], severity) for severity in SEVERITIES if counts[severity]]
