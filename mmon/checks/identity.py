"""Gives a finding an identity that lasts from sample to sample."""

from dataclasses import dataclass

from mmon.model.finding import Finding

# Each of these is one finding for the whole network.
_SINGLE = ("firmware-mixed", "no-subnet-manager")
# A source has one board. Its findings have no place until its first map says which host it is in.
_OF_THE_BOARD = (
    *("counter-missing", "mapper-silent", "map-invalid", "routes-invalid"),
    *("fres-rising", "crc-rising", "drops-rising", "errors-high"),
)
_OF_A_NODE = ("switch-missing", "host-missing", "switch-added", "host-added")


@dataclass(frozen=True)
class Group(Finding):
    """One finding about many places, whose list may grow and shrink."""

    subject: str = ""
    """What tells it from other groups of its code."""


def finding_key(finding: Finding) -> str:
    """Return a text that stays the same while a finding's cause lasts, whatever its severity, counts and lists do.

    Findings with no place, such as those about the reading itself, share the key of their code.
    """
    place = finding.place
    if isinstance(finding, Group):
        return f"{finding.code} {finding.subject}".rstrip()
    if finding.code in _SINGLE or finding.code in _OF_THE_BOARD:
        return finding.code
    if place.nodes and finding.code in _OF_A_NODE:
        return f"{finding.code} {place.nodes[0]}"
    if place.links:
        return f"{finding.code} " + " ".join(f"{node}/{port}" for node, port in place.links[0])
    if finding.cables and (end := finding.cables[0].a):
        return f"{finding.code} {end.id}/{end.port}"
    return " ".join((finding.code, *(place.nodes or finding.nodes)[:1]))
