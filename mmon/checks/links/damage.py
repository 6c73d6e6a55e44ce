"""Words the findings about damaged cables: one for each cable, or one for many where they share a cause."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mmon.checks.identity import Group
from mmon.checks.links import diagnosis as states
from mmon.checks.links.diagnosis import Diagnosis
from mmon.checks.links.ports import first_few, worst_row_array, worst_rows
from mmon.checks.links.shared_causes import Cause, shared_causes, standing_out
from mmon.checks.times import duration
from mmon.infiniband.report import ALL_PORTS
from mmon.model.counters.port_frame import FIRST, STALE
from mmon.model.finding import SEVERITIES, Finding, Severity
from mmon.text import counted, listed

_RESEAT = (
    "Reseat the cable at both ends. If the counters still rise, replace it; if they rise even then, try another port."
)
_WATCH = "Watch it for {window}, or scan again later. If the counters rise, reseat the cable at both ends."
_CLEAR = "Reseat or replace the cable. Then clear its counters yourself (perfquery -R), to see whether errors go on."
_WAIT = "Nothing yet. If it happens again, reseat the cable at both ends."
_SWITCH = "Look at the switch before any cable: its log, its temperature and its power."
_NO_PORT = "Read each port of this node, with perfquery -l -a, to find the cable."
_PORT_0 = "No cable is to blame. Look at the switch's log, and at whatever sends it management packets."
_WIDESPREAD = "So many cables seldom fail at once. Look for what they share: a switch, a rack, a make."
# Of a list too long to show whole, these worst few are shown, and any that stand out.
_WORST = 5


class _Kind(NamedTuple):
    code: str
    severity: Severity
    title: str
    """Begins a headline."""
    of_many: str
    """Follows `5 cables`."""
    fix: str
    most: int
    """Past this many findings, one stands for all but the worst."""


KINDS = {
    states.FLAPPING: _Kind("link-flap", "error", "Flapping link", "went down again and again {lately}", _RESEAT, 50),
    states.RISING: _Kind("link-errors", "error", "Errors rising", "had errors rising {lately}", _RESEAT, 50),
    states.SATURATED: _Kind("link-errors", "error", "Saturated errors", "have a saturated error counter", _CLEAR, 50),
    states.STUCK: _Kind("link-errors", "warning", "Saturated errors", "have long been saturated", _CLEAR, 20),
    states.DROPPED: _Kind("link-errors", "warning", "Link went down", "went down once or twice {lately}", _WAIT, 10),
    states.OLD: _Kind("link-errors", "warning", "Errors", "have errors that are not yet known to be old", _WATCH, 20),
    states.STRAY: _Kind("link-errors", "warning", "Stray errors", "had a few stray errors {lately}", _WAIT, 10),
    states.FLAPPED: _Kind("link-flap", "note", "Flapping stopped", "flapped, but not in the last {window}", "", 10),
    states.STOPPED: _Kind("link-errors", "note", "Errors stopped", "had errors, but none in the last {window}", "", 10),
}


def damage_findings(diagnosis: Diagnosis) -> Iterator[Finding]:
    """Yield the findings about cables that have, or lately had, errors or link downs of their own; worst first."""
    wiring, damage = diagnosis.ports.wiring, diagnosis.damage
    erring = damage.totals[:, diagnosis.counted].sum(axis=1) + damage.recent.sum(axis=1)
    # A cable is named from the end that counts the most.
    other = wiring.far(erring)
    named = (erring > other) | ((erring == other) & wiring.leads)
    downs = diagnosis.downs.own[wiring.leader]
    scores = (downs, diagnosis.rise, diagnosis.saturated, wiring.both(damage.totals.sum(axis=1)))
    for state, kind in KINDS.items():
        rows = worst_row_array(named & (diagnosis.state == state), *scores[state != states.FLAPPING :])
        if not len(rows):
            continue
        times = {"lately": damage.lately, "window": duration(diagnosis.window)}
        kind = kind._replace(of_many=kind.of_many.format(**times), fix=kind.fix.format(**times))
        can_share = state in (states.RISING, states.OLD, states.STRAY, states.STOPPED)
        yield from _of_kind(diagnosis, kind, rows, shared_causes(diagnosis, rows) if can_share else {})


def _of_kind(
    diagnosis: Diagnosis, kind: _Kind, rows: NDArray[np.intp], shared: Mapping[int, Cause]
) -> Iterator[Finding]:
    """Yield a finding for each cause. Of too many, those that are shared or stand out get one, and the rest another."""
    leading = {cause.rows[0] for cause in shared.values()}
    firsts = rows[~np.isin(rows, list(shared.keys() - leading))]
    shown = len(firsts)
    if shown > kind.most + 1:
        apart = standing_out(diagnosis, rows)
        shown = min(max(len(leading) + len(apart), _WORST), kind.most)
        special = np.isin(firsts, list(apart | leading))
        firsts = np.concatenate([firsts[special], firsts[~special]])
    for row in firsts[:shown].tolist():
        yield _of_switch(diagnosis, kind, shared[row]) if row in shared else _of_cable(diagnosis, kind, row)
    rest = firsts[shown:]
    if shared:
        rest = np.array([row for at in rest.tolist() for row in (shared[at].rows if at in shared else (at,))], np.intp)
    if len(rest):
        yield _of_rest(diagnosis, kind, rest)


def severity_of(diagnosis: Diagnosis) -> np.ndarray:
    """Return by row the severity of its cable's state, as a place in SEVERITIES, or one past the last."""
    places = np.full(states.CLEAN + 1, len(SEVERITIES))
    places[states.QUIET] = SEVERITIES.index("note")
    places[list(KINDS)] = [SEVERITIES.index(kind.severity) for kind in KINDS.values()]
    return np.asarray(places[diagnosis.state])


def _of_rest(diagnosis: Diagnosis, kind: _Kind, rows: NDArray[np.intp]) -> Finding:
    ports, rise = diagnosis.ports, diagnosis.rise[rows]
    size = f", typically by {np.median(rise):,.0f} and at most by {rise.max():,.0f}" if rise.all() else ""
    text = f"{counted(len(rows), 'more cable')} {kind.of_many}{size}: {ports.some(rows)}."
    fix, subject = kind.fix and _WIDESPREAD, f"{kind.title} {kind.severity}"
    headline, where = f"{kind.title} on {len(rows):,} more cables", ports.where(rows, bool(fix))
    return Group(kind.code, kind.severity, text, fix, headline=headline, subject=subject, **where)


def _of_switch(diagnosis: Diagnosis, kind: _Kind, cause: Cause) -> Finding:
    ports, (rows, switch) = diagnosis.ports, cause
    worst, where = ports.ends[rows[0]], ports.where(rows, bool(kind.fix))
    name, counts = ports.node_title(switch), ", ".join(port_words(diagnosis, rows[0]))
    node = ports.fabric.by_id.get(switch)
    port = f"port {node.port_title(worst.port) if node else worst.port}" if worst.node == switch else ports.title(worst)
    text = f"{len(rows):,} cables of {name} {kind.of_many}, all alike. The most is at {port}: {counts}."
    if not kind.fix:
        text += f" They stopped at {diagnosis.damage.clock(diagnosis.last_rise[rows].max())}."
    if node:
        where["place"] = replace(where["place"], nodes=(switch,))
    fix, headline = kind.fix and _SWITCH, f"{kind.title} on {len(rows):,} ports of {name}"
    subject = f"{switch} {kind.title}"
    return Group(kind.code, kind.severity, text, fix, suspect=bool(fix), headline=headline, subject=subject, **where)


def port_words(diagnosis: Diagnosis, row: int) -> list[str]:
    """Return one port's counts. Link downs are left out where they are all there is, and old or due to a restart."""
    own = diagnosis.downs.own[diagnosis.ports.wiring.leader[row]]
    return diagnosis.damage.words(row) if own or diagnosis.damage.totals[row, diagnosis.counted].any() else []


def _of_cable(diagnosis: Diagnosis, kind: _Kind, row: int) -> Finding:
    ports = diagnosis.ports
    end, title, fix = ports.ends[row], ports.cable_title(row), kind.fix
    rows = [at for at in (row, int(ports.wiring.partner[row])) if at >= 0]
    words = {at: ", ".join(port_words(diagnosis, at)) for at in rows}
    counts = "; ".join(f"{text} at {ports.side(at)}" for at, text in words.items() if text)
    if not ports.has_socket(row):
        which = "on a port that the scan does not name" if end.port == ALL_PORTS else "at its port 0, inside the switch"
        lead, fix = f"Errors at {ports.node_title(end.node)}, {which}", fix and (_NO_PORT if end.port else _PORT_0)
        counts = words[row]
    else:
        serials = ports.serials(row)
        lead = f"the cable {title}" if len(ports.cable(row)) > 1 else "a cable"
        lead += f" (serial {listed(serials)})" if serials else ""
        is_down = diagnosis.state[row] in (states.FLAPPING, states.DROPPED, states.FLAPPED)
        lead = f"The link went down on {lead}" if is_down else f"Errors on {lead}"
    sentences = [f"{lead}: {counts}.", trend(diagnosis, row)]
    if ports.is_unplugged(row):
        sentences.append("The port has no link now.")
    elif ports.fabric.links and end.node not in ports.fabric.by_id:
        sentences.append("That node is not on the map.")
    headline, where = f"{kind.title}: {ports.brief_title(row)}", ports.where([row])
    return Finding(kind.code, kind.severity, " ".join(sentences), fix, headline=headline, **where)


def trend(diagnosis: Diagnosis, row: int) -> str:
    """Say in a sentence what a cable's counters have done lately."""
    damage, downs, state = diagnosis.damage, diagnosis.downs, diagnosis.state[row]
    leader, read = diagnosis.ports.wiring.leader[row], damage.state[row].max(initial=0)
    quiet = f"it has been quiet for over {duration(diagnosis.window)}"
    if state in (states.FLAPPING, states.DROPPED, states.FLAPPED):
        count = int(downs.own[leader])
        text = f"It went down {'once' if count == 1 else f'{count:,} times'}"
        text += (
            f"{', last' if count > 1 else ','} at {damage.clock(downs.last[leader])}"
            if damage.timed
            else f" {damage.lately}"
        )
        text += f", and {quiet}." if state == states.FLAPPED else "."
    elif state == states.STOPPED:
        text = f"The errors stopped at {damage.clock(diagnosis.last_rise[row])}, and {quiet}."
    elif state == states.QUIET:
        text = f"The errors are old: {quiet}."
    elif state == states.UNREAD:
        text = "The errors came while its switch did not answer."
    elif diagnosis.rise[row]:
        text = f"It rose by {diagnosis.rise[row]:,.0f} {damage.lately}"
        timed = damage.timed and diagnosis.last_rise[row] > -np.inf
        text += f", last at {damage.clock(diagnosis.last_rise[row])}." if timed else "."
    elif state in (states.SATURATED, states.STUCK):
        text = "It may still be rising."
    elif read <= FIRST:
        text = "One sample alone cannot show whether it is rising."
    else:
        text = f"It may be old: no rise {damage.lately}."
    return f"{text} These values are stale: the last scan did not reach them." if read == STALE else text


def quiet_note(diagnosis: Diagnosis) -> Iterator[Finding]:
    """Yield one note for all the cables whose errors are known to be old."""
    ports = diagnosis.ports
    if rows := worst_rows(ports.wiring.leads & (diagnosis.state == states.QUIET), diagnosis.total):
        cables = first_few(map(ports.cable_title, rows[:3]), len(rows))
        headline = f"Old errors on {counted(len(rows), 'cable')}"
        text = f"{headline}, and none in the last {duration(diagnosis.window)}: {cables}."
        yield Group("link-errors", "note", text, headline=headline, subject="quiet", **ports.where(rows, blamed=False))
