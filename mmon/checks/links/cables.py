"""Ranks a fabric's cables, worst first. The result is arrays, and a row is worded only when it is shown."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mmon.checks.echoes import with_its_measures
from mmon.checks.links import diagnosis as states
from mmon.checks.links.cabling import Cabling, ends_called
from mmon.checks.links.damage import port_words, severity_of, trend
from mmon.checks.links.degraded import Slowness
from mmon.checks.links.diagnosis import Diagnosis, diagnose
from mmon.checks.links.excess import LINK_DOWNS
from mmon.checks.links.ports import NO_FABRIC
from mmon.checks.losses import LOSS_CODES
from mmon.checks.policy import Policy
from mmon.model.counters.history import History
from mmon.model.counters.port_frame import STALE, UNKNOWN
from mmon.model.fabric import End, Fabric, LinkKey
from mmon.model.finding import SEVERITIES, Finding, Severity
from mmon.model.names import nodes_called
from mmon.topology.scope import Scope


class Condition(NamedTuple):
    title: str
    severity: Severity | None
    """The usual one. `CableTable.severity` has each cable's own."""


CONDITIONS = (
    Condition("Missing", "error"),
    Condition("Not active", "error"),
    Condition("Flapping", "error"),
    Condition("Errors rising", "error"),
    Condition("Errors", "warning"),
    Condition("Went down", "warning"),
    Condition("Degraded", "warning"),
    Condition("Suspect", "warning"),
    Condition("Stale", None),
    Condition("Quiet now", "note"),
    Condition("Congested", "note"),
    Condition("OK", None),
    Condition("Up", None),
    Condition("Ignored", None),
)
"""Worst first. `Suspect` is blamed by any other finding. `Up` has no error counters, so no more can be said."""
MISSING, INACTIVE, FLAPPING, RISING, ERRORS, DROPPED, DEGRADED, SUSPECT, OLD, QUIET, CONGESTED, FINE, UP, IGNORED = (
    range(len(CONDITIONS))
)
_OF_STATES = {
    FLAPPING: (states.FLAPPING,),
    RISING: (states.RISING,),
    ERRORS: (states.SATURATED, states.STUCK, states.OLD, states.STRAY),
    DROPPED: (states.DROPPED,),
    QUIET: (states.FLAPPED, states.STOPPED, states.QUIET),
}
_OF_CODES = {**dict.fromkeys(LOSS_CODES, MISSING), "link-inactive": INACTIVE, "no-subnet-manager": INACTIVE}
# The table has these from the counters and the rates themselves, for every cable, however the findings fold them.
_DIAGNOSED = ("link-errors", "link-flap", "link-degraded")
_NO_SEVERITY = len(SEVERITIES)
# The colour on the map, from 0 to 1, of an error, a warning, a note, and the rest.
_HEATS = np.array([1.0, 0.6, 0.0, 0.0])


@dataclass(frozen=True, eq=False)
class CableTable:
    """The arrays have an entry for each of `cabling.links`. NaN is unknown."""

    cabling: Cabling
    policy: Policy
    order: NDArray[np.intp]
    """The entries in the policy's scope, worst first."""
    condition: NDArray[np.intp]
    severity: NDArray[np.intp]
    """That of the worst finding about it, as a place in SEVERITIES, or one past the last."""
    bits_per_second: NDArray[np.float64]
    """In the busier direction."""
    error_counts: NDArray[np.float64]
    """Every damage counter at both ends, added up, but for link downs that restarts alone could explain."""
    saturated: NDArray[np.bool_]
    """The true error count is higher."""
    slow: Mapping[LinkKey, Slowness]
    rows: NDArray[np.intp]
    diagnosis: Diagnosis | None
    blamed_by: Mapping[int, Sequence[Finding]]

    def __len__(self) -> int:
        return len(self.order)

    @property
    def faulty(self) -> int:
        """How many cables have an error or a warning."""
        return int((self.severity[self.order] < SEVERITIES.index("note")).sum())

    def severity_at(self, entry: int) -> Severity | None:
        return (*SEVERITIES, None)[int(self.severity[entry])]

    @cached_property
    def loads(self) -> NDArray[np.float64]:
        return np.minimum(self.bits_per_second / self.cabling.bits, 1.0)

    @cached_property
    def load(self) -> Mapping[LinkKey, float]:
        return self._by_link(self.loads)

    @cached_property
    def errors(self) -> Mapping[LinkKey, float]:
        """1 for a cable whose counters give an error, less for a warning, and 0 for one that is quiet or ignored."""
        damaged = (self.condition >= FLAPPING) & (self.condition <= DROPPED)
        unknown = (np.isnan(self.error_counts) | (self.condition == MISSING)) & ~damaged
        return self._by_link(np.where(unknown, np.nan, _HEATS[self.severity] * damaged))

    def _by_link(self, values: NDArray[np.float64]) -> dict[LinkKey, float]:
        known = self.order[~np.isnan(values[self.order])]
        return dict(zip(map(self.cabling.keys.__getitem__, known.tolist()), values[known].tolist(), strict=True))

    def remarks(self, entry: int) -> list[str]:
        """Return what is wrong with one cable, a line for each thing."""
        link, diagnosis = self.cabling.links[entry], self.diagnosis
        found = [each.headline or each.text for each in self.blamed_by.get(entry, ())]
        if self.condition[entry] == MISSING:
            return found
        ends = [(end, row) for end, row in zip(link[:2], self.rows[entry].tolist(), strict=True) if row >= 0]
        for end, row in ends if diagnosis else ():
            assert diagnosis
            waits = diagnosis.congestion.words(row) if diagnosis.congested[row] else []
            if words := port_words(diagnosis, row) + waits:
                found.append(f"{', '.join(words)} at {self.cabling.fabric.end_title(end)}")
        if diagnosis and ends and diagnosis.state[ends[0][1]] != states.CLEAN:
            found.append(trend(diagnosis, ends[0][1]).removesuffix("."))
        if slowness := self.slow.get(link.key):
            found.append(f"Slower than {slowness.than} ({slowness.expected.text})")
        return found

    def ignore_word(self, entry: int) -> str:
        """Return the word in the policy that covers this cable, or else the one that would."""
        link, fabric = self.cabling.links[entry], self.cabling.fabric
        for word in self.policy.ignored:
            if {link.a, link.b} & set(ends_called(fabric, word)):
                return word
        node = fabric.by_id[link.a.node]
        return f"{node.title if len(nodes_called(fabric, node.title)) == 1 else node.id}/{link.a.port}"


def rank_cables(
    history: History,
    policy: Policy,
    findings: Sequence[Finding] = (),
    with_missing: Fabric | None = None,
    scope: Scope | None = None,
) -> CableTable:
    """Return the table of cables. `findings` adds what counters and rates do not show, such as what is missing."""
    snapshot, frame = history.latest, history.ports.frame
    alive = history.cache.get(Cabling, (snapshot and snapshot.fabric) or NO_FABRIC)
    planned: Mapping[LinkKey, Finding] = {}
    if policy.plan and snapshot and snapshot.fabric:
        from mmon.checks.cabling.planned import PlanComparison
        from mmon.checks.links.planned_cables import with_planned_cables

        comparison = history.cache.get(PlanComparison, policy.plan, snapshot.fabric)
        with_missing, planned = history.cache.get(with_planned_cables, with_missing or alive.fabric, comparison)
    cabling = history.cache.get(_whole_cabling, alive, with_missing)
    count, slow = len(cabling.links), alive.slow(policy.baseline)
    flags, severity = np.zeros((len(CONDITIONS), count), np.bool_), np.full(count, _NO_SEVERITY)
    flags[UP] = True
    flags[OLD] = bool(snapshot and "fabric" in snapshot.stale and not frame)
    flags[DEGRADED, [cabling.index[key] for key, slowness in slow.items() if not slowness.accepted]] = True
    rows, diagnosis = np.full((count, 2), -1), diagnose(history, policy) if frame else None
    traffic = errors = np.full(count, np.nan)
    scores, saturated = [], np.zeros(count, np.bool_)
    if frame and diagnosis:
        rows = cabling.port_rows(frame.layout)
        state = _at_ends(diagnosis.state, rows, states.CLEAN).min(axis=1)
        for condition, its_states in _OF_STATES.items():
            flags[condition] = np.isin(state, its_states)
        severity = _at_ends(severity_of(diagnosis), rows, _NO_SEVERITY).min(axis=1)
        by_port = (diagnosis.congested, diagnosis.damage.totals.sum(axis=1) * (diagnosis.state != states.CLEAN))
        waits, *scores = (_at_ends(each, rows).sum(axis=1) for each in by_port)
        scores = [waits, *scores, *(_at_ends(each, rows).max(axis=1) for each in (diagnosis.saturated, diagnosis.rise))]
        saturated = scores[2] > 0
        errors = _error_counts(diagnosis, rows)
        traffic = np.fmax.reduce(_at_ends(np.fmax.reduce(frame.traffic(), axis=1), rows, np.nan), axis=1) * 8
        flags[OLD] = _at_ends((diagnosis.damage.state == STALE).any(axis=1), rows).any(axis=1)
        flags[CONGESTED], flags[FINE] = waits > 0, ~np.isnan(errors)
    blamed_by = _blamed(cabling, findings)
    for key, finding in planned.items():
        # As in the findings, what an incomplete scan lacks is only a note.
        doubtful = snapshot is not None and bool(snapshot.why_incomplete)
        blamed_by[cabling.index[key]] = [replace(finding, severity="note") if doubtful else finding]
    for entry, blaming in blamed_by.items():
        flags[[_OF_CODES.get(each.code, SUSPECT) for each in blaming], entry] = True
        severity[entry] = min(severity[entry], *(SEVERITIES.index(each.severity) for each in blaming))
    for usual in (DEGRADED, CONGESTED):
        severity[flags[usual]] = np.minimum(severity[flags[usual]], SEVERITIES.index(CONDITIONS[usual].severity))
    condition = flags.argmax(axis=0)
    links = (cabling.fabric.link_at.get(end) for end in cabling.ignored(policy.ignored))
    ignored = [cabling.index[link.key] for link in links if link and link.key in cabling.index]
    condition[ignored], severity[ignored] = IGNORED, _NO_SEVERITY
    severity[condition == OLD] = _NO_SEVERITY
    # Load changes with every sample, so ranking by it would keep the healthy rows from holding still.
    worst = np.minimum(severity, SEVERITIES.index("note"))
    order = np.lexsort((cabling.name_ranks[:, 0], *(-score for score in scores), condition, worst))
    if scope:
        wanted = scope.links | {key for key in planned if key[0].node in scope.nodes and key[1].node in scope.nodes}
        order = order[np.array([key in wanted for key in cabling.keys], np.bool_)[order]]
    # Made here, on the worker, so that the panel does not have to wait for them.
    _ = cabling.search_texts, cabling.node_places, cabling.index, cabling.longest_titles, cabling.bits
    _ = cabling.fabric.shared_titles
    return CableTable(
        cabling, policy, order, condition, severity, traffic, errors, saturated, slow, rows, diagnosis, blamed_by
    )


def _whole_cabling(alive: Cabling, with_missing: Fabric | None) -> Cabling:
    return alive if with_missing is None or with_missing is alive.fabric else Cabling(with_missing)


def _blamed(cabling: Cabling, findings: Sequence[Finding]) -> dict[int, list[Finding]]:
    """Return by entry the errors and warnings that blame it, besides those that its counters and its rate give."""
    found: dict[int, list[Finding]] = {}
    for finding in (part for each in findings for part in with_its_measures(each)):
        # A plan's missing cables are added apart, since others may have their ports.
        if (
            finding.severity == "note"
            or finding.code in _DIAGNOSED
            or (finding.code in LOSS_CODES and finding.evidence)
        ):
            continue
        for a, b in finding.cables:
            link = cabling.fabric.link_at.get(End(a.id, a.port)) if a and a.port is not None else None
            if link and link.key in cabling.index and (not b or b.id in (link.a.node, link.b.node)):
                found.setdefault(cabling.index[link.key], []).append(finding)
    return found


def _at_ends(by_port: np.ndarray | np.generic, rows: NDArray[np.intp], absent: float = 0) -> np.ndarray:
    """Row -1 picks the value that is put last."""
    return np.append(by_port, np.array(absent, by_port.dtype))[rows]


def _error_counts(diagnosis: Diagnosis, rows: NDArray[np.intp]) -> NDArray[np.float64]:
    damage = diagnosis.damage
    errors = np.array([name != LINK_DOWNS for name in damage.names], np.bool_)
    erring, flapped = damage.counts[:, errors].any(axis=1), diagnosis.downs.own[diagnosis.ports.wiring.leader] > 0
    counts = _at_ends(damage.counts.sum(axis=1) * (erring | flapped), rows).sum(axis=1)
    ends_known = _at_ends((damage.state != UNKNOWN).any(axis=1), rows)
    # No errors at one end says nothing of the other.
    return np.where(ends_known.all(axis=1) | (counts > 0), counts, np.nan)
