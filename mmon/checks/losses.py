"""Findings for what a watched network has lost, so that a map with a dead link is never called healthy."""

from mmon.model.finding import Finding
from mmon.model.overlay import Overlay, Place
from mmon.model.units import counted

LOSS_CODES = ("switch-missing", "host-missing", "link-missing")
_NAMED = 4
_FIX = "Check {}. The Events panel says when it went. If this is intended, use View > Forget Dead Links."


def check_losses(tracked: Overlay) -> list[Finding]:
    """One finding each for switches, hosts and cables. A dead node's cables go with it."""
    if not tracked.node_marks and not tracked.link_marks:
        return []
    fabric, dead = tracked.fabric, tracked.node_marks
    nodes = [fabric.by_id[node] for node in dead if fabric.by_id[node].kind != "aggregator"]
    switches = [node for node in nodes if node.kind == "switch"]
    hosts = [node for node in nodes if node.kind != "switch"]
    links = [link for link in tracked.link_marks if link[0].node not in dead and link[1].node not in dead]
    cables = [f"{fabric.end_title(a)} - {fabric.end_title(b)}" for a, b in links]
    losses = (
        (("switch", "switches"), [n.title for n in switches], Place(tuple(n.id for n in switches)), "its power"),
        (("host", "hosts"), [n.title for n in hosts], Place(tuple(n.id for n in hosts)), "its power and its cable"),
        (("link", "links"), cables, Place(links=tuple(links)), "both ends of the cable"),
    )
    return [
        Finding(code, "warning", _text(nouns, names), _FIX.format(what), place=place)
        for code, (nouns, names, place, what) in zip(LOSS_CODES, losses, strict=True)
        if names
    ]


def _text(nouns: tuple[str, str], names: list[str]) -> str:
    more = f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else ""
    return f"{counted(len(names), *nouns)} lost since watching began: {', '.join(sorted(names)[:_NAMED])}{more}."
