"""Tells which cables with errors share a cause, and which stand out from the rest."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mmon.checks.links.diagnosis import Diagnosis
from mmon.checks.links.ports import Rows

# Errors on this many of a switch's ports, or on half of its cables of one kind, have one cause.
_MANY_CABLES, _FEWEST_CABLES = 12, 4
# More switches than this do not fail at once, so the cause is wider than a switch.
_MOST_SWITCHES = 4
# A cable with this many times the median count of the others has a fault of its own.
_STANDS_OUT = 10


class Cause(NamedTuple):
    rows: list[int]
    """One port of each cable, worst first."""
    switch: str


def standing_out(diagnosis: Diagnosis, rows: Rows) -> set[int]:
    """Return those of some cables that count far more errors than the others, or more than can be counted."""
    chosen = np.asarray(rows, np.intp)
    rise = diagnosis.rise[chosen]
    counts = rise if rise.any() else diagnosis.total[chosen]
    apart = (counts >= _STANDS_OUT * max(np.median(counts), 1)) | (diagnosis.saturated[chosen] > 0)
    return set(chosen[apart].tolist())


def shared_causes(diagnosis: Diagnosis, rows: Rows) -> dict[int, Cause]:
    """Return, by row, the causes that many cables of one switch share: they count the same kinds of error."""
    shared: dict[int, Cause] = {}
    switches: set[str] = set()
    for is_far, node, members in _groups(diagnosis, rows):
        if len(free := [row for row in members if row not in shared]) < _FEWEST_CABLES:
            continue
        apart = standing_out(diagnosis, free)
        alike = [row for row in free if row not in apart]
        if (len(alike) >= _MANY_CABLES and not is_far) or _is_half(diagnosis, node, alike):
            shared |= dict.fromkeys(alike, Cause(alike, node))
            switches.add(node)
            if len(switches) > _MOST_SWITCHES:
                return {}
    return shared


def _groups(diagnosis: Diagnosis, rows: Rows) -> Iterator[tuple[bool, str, list[int]]]:
    """Yield the rows that share a node and their kinds of error, most first, and whether that node is the far one.

    What a switch sends badly is counted at the far ends of its cables.
    """
    damage, chosen = diagnosis.damage, np.asarray(rows, np.intp)
    recent = damage.recent[chosen]
    moving = np.where(recent.any(axis=1, keepdims=True), recent, damage.totals[chosen])
    bits = np.ascontiguousarray(np.packbits((moving > 0) & diagnosis.counted, axis=1))
    kinds = np.unique(bits.view(f"S{bits.shape[1]}").ravel(), return_inverse=True)[1]
    ids, places = diagnosis.ports.wiring.end_nodes
    sides, at = np.nonzero(places[:, chosen] >= 0)
    nodes = places[sides, chosen[at]]
    keys = (sides * len(ids) + nodes) * len(chosen) + kinds[at]
    order = np.argsort(keys, kind="stable")
    _, starts, sizes = np.unique(keys[order], return_index=True, return_counts=True)
    for group in np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes >= _FEWEST_CABLES)]:
        members = order[starts[group] : starts[group] + sizes[group]]
        yield bool(sides[members[0]]), ids[nodes[members[0]]], chosen[at[members]].tolist()


def _is_half(diagnosis: Diagnosis, node: str, rows: list[int]) -> bool:
    wiring = diagnosis.ports.wiring
    leaders = set(wiring.leader[rows].tolist())
    shares = ((len(leaders.intersection(kind)), len(kind)) for kind in wiring.switches.get(node, ()))
    return any(erring >= _FEWEST_CABLES and 2 * erring >= count for erring, count in shares)
