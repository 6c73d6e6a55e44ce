"""Checks the state of ports: links that are up but carry no data, ports that are down, and a missing subnet manager."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from mmon.checks.policy import Policy
from mmon.checks.port_findings import port_finding, port_title
from mmon.checks.port_rates import slow_ports
from mmon.checks.retries import retry_findings
from mmon.model.cache import Cache
from mmon.model.counters.history import History
from mmon.model.fabric import End, Fabric
from mmon.model.finding import Finding, Severity
from mmon.model.names import Namer
from mmon.model.port_status import PortStatus
from mmon.text import counted, folded_hosts, listed

Statuses = Mapping[End, PortStatus]
_STATE_WORDS = {"init": "Initialize", "armed": "Armed"}
# So many links of one switch are taken for one fault of the switch.
_SHARED = 3
_MOST_LISTED = 10
_START_MANAGER = "Look for a manager with sminfo. Start opensm on one host, or enable the manager of a switch."
_SEE_MANAGER = "See the subnet manager's log for why it did not bring the port up, and have it sweep again."
_CHECK_CABLE = "Check the cable, and that the far end has power and its port is enabled."


def check_port_states(history: History, policy: Policy) -> list[Finding]:
    """Return the findings about the states and rates of an InfiniBand snapshot's ports, and about RoCE's retries."""
    snapshot = history.latest
    fabric = snapshot.fabric if snapshot else None
    if snapshot is None or fabric is None or fabric.network != "infiniband":
        return []
    status, cache = snapshot.port_status, history.cache
    findings = cache.get(_findings, fabric, status, policy, cache)
    if status and not fabric.links and history.ports.frame:
        watched = _watched(fabric, status, policy, cache)
        return [*findings, *retry_findings(fabric, watched, history.ports, policy)]
    return findings


def _watched(fabric: Fabric, status: Statuses, policy: Policy, cache: Cache) -> Statuses:
    """Return the states of the ports that are on the map and not ignored."""
    ignored: frozenset[End] = frozenset()
    if policy.ignored and status:
        from mmon.checks.links.cabling import Cabling

        ignored = cache.get(Cabling, fabric).ignored(policy.ignored)
    return {end: found for end, found in status.items() if end.node in fabric.by_id and end not in ignored}


def _findings(fabric: Fabric, all_status: Statuses | None, policy: Policy, cache: Cache) -> list[Finding]:
    status = _watched(fabric, all_status or {}, policy, cache)
    namer = cache.get(Namer, fabric, policy.labels)
    unmanaged = _no_manager(namer, all_status or {})
    return [
        *(unmanaged or _inactive(namer, status)),
        *(_down_links(namer, status) if fabric.links else _down_local_ports(namer, status)),
        *slow_ports(fabric, status, policy, cache),
    ]


def _no_manager(namer: Namer, status: Statuses) -> list[Finding]:
    fabric = namer.fabric
    up = [end for end, found in status.items() if found.state not in ("down", "") and not found.ethernet]
    if any(status[end].state != "init" for end in up):
        return []
    lids = (port.lid for node in fabric.nodes for port in node.ports)
    no_lids = next(lids, None) == 0 and all(lid == 0 for lid in lids)
    # A map written by hand or for ibsim can have LID 0 throughout. A tool's says where it was made, or is of ports.
    from_tool = no_lids and (fabric.own is not None or any(host.guid is None for host in fabric.hosts))
    if up and not fabric.links:
        ports = listed((port_title(namer, end) for end in up), 4)
        sign = f"{ports} {'is' if len(up) == 1 else 'are'} up but still in Initialize"
    elif up and (no_lids or len({fabric.link_at.get(end) for end in up}) > 1):
        sign = "every link is up but still in Initialize"
    elif from_tool and fabric.links and fabric.switches:
        sign = "every port has LID 0"
    else:
        return []
    text = f"No subnet manager has set up this subnet: {sign}, so no data can pass."
    evidence = tuple(filter(None, (status[end].evidence for end in up[:1])))
    nodes = () if fabric.links else tuple(dict.fromkeys(fabric.by_id[end.node].title for end in up))
    return [Finding("no-subnet-manager", "error", text, _START_MANAGER, nodes, evidence, headline="No subnet manager")]


def _by_cause(namer: Namer, ends: Sequence[End]) -> Iterator[tuple[list[End], str]]:
    """Yield one end of each cable, in groups that each make one finding, with the switch that a group shares."""
    cables = {(link.key if (link := namer.fabric.link_at.get(end)) else (end,)): end for end in reversed(ends)}
    at_switch: dict[str, list[tuple[End, ...]]] = {}
    for key in reversed(cables):
        for node in {end.node for end in key if namer.fabric.by_id[end.node].kind == "switch"}:
            at_switch.setdefault(node, []).append(key)
    for switch in sorted(at_switch, key=lambda node: (-len(at_switch[node]), node))[:_MOST_LISTED]:
        keys = [key for key in at_switch[switch] if key in cables]
        if len(keys) >= _SHARED:
            yield [cables.pop(key) for key in keys], namer.node(switch)
    rest = list(reversed(cables.values()))
    yield from [(rest, "")] if len(rest) > _MOST_LISTED else (([end], "") for end in rest)


def _subject(namer: Namer, ends: Sequence[End], switch: str) -> tuple[str, str]:
    """Return a short name for a group of ports, and a full one with its verb."""
    if len(ends) == 1:
        return port_title(namer, ends[0]), f"{port_title(namer, ends[0])} is"
    short = counted(len(ends), "link" if namer.fabric.links else "port") + (f" of {switch}" if switch else "")
    return short, f"{short} ({listed((port_title(namer, end) for end in ends), 4)}) are"


def _inactive(namer: Namer, status: Statuses) -> Iterator[Finding]:
    for ends, switch in _by_cause(namer, [end for end, found in status.items() if found.state in _STATE_WORDS]):
        short, subject = _subject(namer, ends, switch)
        states = " or ".join(sorted({_STATE_WORDS[status[end].state] for end in ends}))
        text = f"{subject} up but in {states}, not Active, so no data can pass."
        yield port_finding(
            "link-inactive", "error", f"Not active: {short}", text, _SEE_MANAGER, namer.fabric, status, ends
        )


def _down(namer: Namer, status: Statuses, ends: list[End], switch: str, severity: Severity, fix: str) -> Finding:
    short, subject = _subject(namer, ends, switch)
    physical = " or ".join(sorted({status[end].physical for end in ends} - {"", "up"}))
    text = f"{subject} down{f' and {physical}' if physical else ''}."
    return port_finding("port-down", severity, f"Down: {short}", text, fix, namer.fabric, status, ends)


def _down_links(namer: Namer, status: Statuses) -> Iterator[Finding]:
    """Yield the cables that are on the map but down. A switch's other down ports are empty ones."""
    down = [end for end, found in status.items() if found.state == "down" and end in namer.fabric.link_at]
    for ends, switch in _by_cause(namer, down):
        yield _down(namer, status, ends, switch, "error", f"Check the power of {switch}." if switch else _CHECK_CABLE)


def _down_local_ports(namer: Namer, status: Statuses) -> Iterator[Finding]:
    """Yield the ports that are looking for a link. A disabled one is a spare, unless its host has no other."""
    hosts = {end: namer.fabric.by_id[end.node].host for end in status if namer.fabric.by_id[end.node].kind == "host"}
    working = Counter(host for end, host in hosts.items() if status[end].state != "down")
    down = [end for end in hosts if status[end].state == "down"]
    disabled = [end for end in down if status[end].physical == "disabled"]
    for ends, _ in _by_cause(namer, [end for end in down if status[end].physical != "disabled"]):
        if all(working[hosts[end]] for end in ends):
            yield _down(namer, status, ends, "", "warning", f"{_CHECK_CABLE} If the port is not in use, ignore it.")
        else:
            yield _down(namer, status, ends, "", "error", _CHECK_CABLE)
    if unlinked := [end for end in disabled if not working[hosts[end]]]:
        where = folded_hosts(filter(None, (hosts[end] for end in unlinked))) or "this machine"
        fix = f"No port of {where} is up. If one should be, check that its cable is plugged in, and enable it."
        yield _down(namer, status, unlinked, "", "note", fix)
