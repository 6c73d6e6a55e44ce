"""Judges opensm's log: ports that it removed, routes that timed out, and traps."""

import re
from bisect import bisect_left
from collections import defaultdict
from dataclasses import replace
from functools import cache

from mmon.logs.fabric.facts import Facts, mention_of, recast
from mmon.logs.fabric.ports import LEAST_FLAPS, port_verdict
from mmon.logs.libraries.line_group import LineGroup

_SWITCH_NAME = re.compile(r"switch|leaf|spine|^MF0;|quantum|infiniscale", re.IGNORECASE)
# One packet is lost whenever a link goes down in the middle of a sweep.
_LEAST_TIMEOUTS = 2
# Going down and coming up are a trap each, and the last time the link may stay down.
_LEAST_FLAP_TRAPS = 2 * LEAST_FLAPS - 1


def manager_causes(facts: Facts) -> list[LineGroup]:
    """Return the causes in one file's lines from opensm."""
    if not facts.scan.facts("removed", "timed-out", "link-trap", "manager-down", "not-fat-tree"):
        return []
    return _ManagerLog(facts).causes()


class _ManagerLog:
    """What happens between one SUBNET UP and the next is one sweep, and is taken to have one cause."""

    def __init__(self, facts: Facts) -> None:
        self._facts, self._row, self._lookup = facts, facts.table.named, cache(facts.directory.lookup)
        self._sweep_ends = sorted(number for one in facts.scan.facts("swept") for number in one.numbers)
        self._sweeps_of: dict[LineGroup, set[int]] = {}
        self._removed, self._traps = facts.get("removed"), facts.get("link-trap")
        self._discovered = facts.get("discovered")
        self._last_found = {mention_of(one).here.guid: one.last_line for one in self._discovered}
        self._manager = next((mention_of(one).here for one in reversed(facts.get("manager"))), None)
        self._timeouts = [self._from_manager(one) for one in facts.get("timed-out")]
        self._removed_in: dict[int, list[LineGroup]] = defaultdict(list)
        for one in self._removed:
            for sweep in self._sweeps(one):
                self._removed_in[sweep].append(one)
        self._trapping = {mention_of(one).here.lid for one in self._traps}
        self._trapped = {sweep for one in self._traps for sweep in self._sweeps(one)}
        self._often_timed_out: dict[int, LineGroup] = {}
        self._cause_of_sweep: dict[int, LineGroup] = {}
        self._lossy: set[LineGroup] = set()
        """The time-outs that explain a removal, and so stay causes."""

    def causes(self) -> list[LineGroup]:
        causes = [recast(self._from_manager(one), self._row("manager-down")) for one in self._facts.get("manager-down")]
        for one in causes:
            self._explain_sweeps(one, one)
        switches = {one: None for one in self._removed if self._is_switch(one)}
        for switch in switches:
            causes += self._switch_causes(switch)
        for port in self._removed:
            if port not in switches:
                causes += self._port_causes(port)
        often = (one for one in reversed(self._timeouts) if one.count >= _LEAST_TIMEOUTS)
        self._often_timed_out = {sweep: one for one in often for sweep in self._sweeps(one)}
        causes += (self._timeout_cause(one) for one in self._timeouts)
        return causes + self._trap_causes()

    def _from_manager(self, line_group: LineGroup) -> LineGroup:
        """Return the group with the manager's own port as its endpoint, which is where directed routes start."""
        mention = mention_of(line_group)
        if self._manager is None or (line_group.row.code == "timed-out" and not mention.here.path):
            return line_group
        return replace(line_group, mention=mention._replace(here=self._manager._replace(path=mention.here.path)))

    def _sweeps(self, line_group: LineGroup) -> set[int]:
        if line_group not in self._sweeps_of:
            self._sweeps_of[line_group] = {bisect_left(self._sweep_ends, number) for number in line_group.numbers}
        return self._sweeps_of[line_group]

    def _explain_sweeps(self, line_group: LineGroup, cause: LineGroup) -> None:
        for sweep in self._sweeps(line_group):
            self._cause_of_sweep.setdefault(sweep, cause)

    def _explanation(self, line_group: LineGroup) -> LineGroup | None:
        """Return the cause that accounts for the group's lines, if each has one."""
        causes = [self._cause_of_sweep.get(sweep) for sweep in sorted(self._sweeps(line_group))]
        return causes[0] if all(causes) else None

    def _is_back(self, removed: LineGroup) -> bool:
        return self._last_found.get(mention_of(removed).here.guid, 0) > removed.last_line

    def _is_switch(self, removed: LineGroup) -> bool:
        here = mention_of(removed).here
        if known := self._lookup(here):
            return known.is_switch
        if here.device:
            return False
        return here.lid in self._trapping or bool(_SWITCH_NAME.search(here.description))

    def _timeouts_of(self, removed: LineGroup) -> list[LineGroup]:
        """Return the time-outs whose routes end at a removed node, or without a map those of the same sweeps."""
        node, sweeps = self._lookup(mention_of(removed).here), self._sweeps(removed)
        return [
            one
            for one in self._timeouts
            if (end == node if node and (end := self._lookup(mention_of(one).here)) else sweeps & self._sweeps(one))
        ]

    def _with_timeouts(self, removed: LineGroup, timeouts: list[LineGroup], name: str) -> LineGroup:
        """Return a removal as a cause. The time-outs that led to it open its evidence, and are no causes themselves."""
        taken = set(timeouts) - self._lossy
        self._timeouts = [one for one in self._timeouts if one not in taken]
        opening = dict(list(timeouts[0].evidence.items())[:2]) if timeouts else {}
        evidence = dict(sorted((opening | removed.evidence).items(), key=lambda item: item[0].line))
        return replace(recast(removed, self._row(name)), evidence=evidence)

    def _lossy_route(self, timeouts: list[LineGroup]) -> LineGroup | None:
        """Return, as a cause, the route with most of these time-outs. A dead switch has as many on each cable."""
        worst = max(timeouts, key=lambda one: one.count, default=None)
        if worst is None or worst.count < _LEAST_TIMEOUTS or 2 * worst.count <= sum(one.count for one in timeouts):
            return None
        self._lossy.add(worst)
        return self._timeout_cause(worst)

    def _switch_causes(self, switch: LineGroup) -> list[LineGroup]:
        if cause := self._explanation(switch):
            return [recast(switch, self._row("cut-off"), cause)]
        timeouts, is_back = self._timeouts_of(switch), self._is_back(switch)
        if is_back and (lossy := self._lossy_route(timeouts)):
            self._explain_sweeps(switch, lossy)
            return [recast(switch, self._row("cut-off"), lossy)]
        cause = self._with_timeouts(switch, timeouts, "switch-was-lost" if is_back else "switch-lost")
        self._explain_sweeps(switch, cause)
        return [cause]

    def _port_causes(self, port: LineGroup) -> list[LineGroup]:
        if cause := self._explanation(port):
            return [recast(port, self._row("cut-off"), cause)]
        sweeps, is_back = self._sweeps(port), self._is_back(port)
        # With no trap the link stayed up, so the node stopped answering or the cable loses packets.
        if sweeps.isdisjoint(self._trapped) and (timeouts := self._timeouts_of(port)):
            if not is_back:
                return [self._with_timeouts(port, timeouts, "mute")]
            if lossy := self._lossy_route(timeouts):
                return [recast(port, self._row("cut-off"), lossy)]
        times = sum(bisect_left(self._sweep_ends, number) not in self._cause_of_sweep for number in port.numbers)
        return [port_verdict(port, times, is_back, self._facts.table)]

    def _timeout_cause(self, timeout: LineGroup) -> LineGroup:
        name = "timeouts" if timeout.count >= _LEAST_TIMEOUTS else "stray-timeout"
        worst = self._cause_of_sweep.get(min(self._sweeps(timeout))) if name == "stray-timeout" else None
        if name == "stray-timeout" and worst is None:
            near = self._often_timed_out.get(min(self._sweeps(timeout)))
            worst = near and recast(near, self._row("timeouts"))
        return recast(timeout, self._row(name), worst)

    def _trap_causes(self) -> list[LineGroup]:
        """Judge the link changes that no node's coming or going accounts for, which are those between switches."""
        busy = self._removed_in.keys() | {sweep for one in self._discovered for sweep in self._sweeps(one)}
        # A trap that arrives during a sweep is acted on in the next.
        busy |= {sweep - 1 for sweep in busy - self._trapped}
        lone = {one: sweeps for one in self._traps if (sweeps := self._sweeps(one) - busy)}
        fallbacks = self._fallbacks(lone)
        first = fallbacks[0] if fallbacks and fallbacks[0].row.severity != "note" else None
        causes = []
        for trap, sweeps in lone.items():
            times = sum(bisect_left(self._sweep_ends, number) in sweeps for number in trap.numbers)
            if times >= _LEAST_FLAP_TRAPS:
                causes.append(replace(recast(trap, self._row("uplink-flapping")), count=times))
            else:
                causes.append(recast(trap, self._row("link-changed"), first))
        return fallbacks + causes

    def _fallbacks(self, lone_traps: dict[LineGroup, set[int]]) -> list[LineGroup]:
        """Return the fall back from ftree, once for each switch that may have lost a link."""
        refusals = self._facts.get("not-fat-tree")
        if not refusals:
            return []
        refusal = refusals[0]
        is_back = any(one.last_line > max(each.last_line for each in refusals) for one in self._facts.get("fat-tree"))
        cause = recast(refusal, self._row("was-fallback" if is_back else "fallback"), self._explanation(refusal))
        suspects = [trap for trap, sweeps in lone_traps.items() if min(self._sweeps(refusal)) in sweeps]
        suspects = suspects or sorted(self._facts.get("port-group"), key=lambda one: int(one.values["size"]))[:1]
        mentions = (mention_of(cause)._replace(here=mention_of(one).here) for one in suspects)
        return [replace(cause, mention=mention) for mention in mentions] or [cause]
