"""The findings about InfiniBand links, from their rates and their port counters."""

from collections.abc import Iterator

from mmon.checks.order import by_harm
from mmon.checks.policy import Policy
from mmon.model.cache import Cache
from mmon.model.counters.history import History
from mmon.model.fabric import Fabric
from mmon.model.finding import Finding, cable_between
from mmon.model.names import Namer
from mmon.model.overlay import Selection

CHECK_SPEED = "Reseat the cable. Check that it is rated for the speed, and that neither port is held to less."


def check_ports(history: History, policy: Policy) -> list[Finding]:
    """Return the findings about damaged, slow and congested links, worst first."""
    fabric = history.latest.fabric if history.latest else None
    findings = list(_from_counters(history, policy)) if history.ports.frame else []
    if fabric and fabric.network == "infiniband":
        findings += _degraded(fabric, policy, history.cache)
    return by_harm(findings)


def _from_counters(history: History, policy: Policy) -> Iterator[Finding]:
    from mmon.checks.links.congestion import congestion_findings, saturation_findings
    from mmon.checks.links.damage import damage_findings, quiet_note
    from mmon.checks.links.diagnosis import diagnose
    from mmon.checks.links.restarts import restart_findings

    diagnosis = diagnose(history, policy)
    for findings in (damage_findings, restart_findings, quiet_note, congestion_findings, saturation_findings):
        yield from findings(diagnosis)


def _has_one_rate(fabric: Fabric) -> bool:
    return len({link.rate for link in fabric.links}) <= 1


def _degraded(fabric: Fabric, policy: Policy, cache: Cache) -> Iterator[Finding]:
    if policy.baseline is None and cache.get(_has_one_rate, fabric):
        return
    from mmon.checks.links.cabling import Cabling

    cabling = cache.get(Cabling, fabric)
    ignored = cabling.ignored(policy.ignored)
    for key, (expected, than, accepted) in cabling.slow(policy.baseline).items():
        a, b, rate = cabling.links[cabling.index[key]]
        assert rate
        if a in ignored:
            continue
        namer = cache.get(Namer, fabric, policy.labels)
        text = f"{namer.cable(a, b)} runs at {rate.text}, slower than {than} ({expected.text})."
        narrower = rate.text.partition("x")[0] != expected.text.partition("x")[0]
        yield Finding(
            "link-degraded",
            "note" if accepted else "warning",
            f"{text} It was so in the baseline too." if accepted else text,
            "It has lost lanes. Reseat the cable at both ends, and replace it if the link stays narrow."
            if narrower
            else CHECK_SPEED,
            tuple(dict.fromkeys(fabric.by_id[end.node].title for end in (a, b))),
            place=Selection(links=(key,)),
            cables=(cable_between(fabric, a, b),),
            headline=f"Slow link: {namer.cable_briefly(a, b)}",
        )
