"""Says what the map calls each node and each pod."""

from collections import Counter
from collections.abc import Container, Sequence
from itertools import takewhile

from mmon.drawing.layout.plan import Frame
from mmon.files.escaping import printable
from mmon.model.chassis import managed_name
from mmon.model.fabric import Node
from mmon.text import natural

_LONGEST_CAPTION = 200
_DIGITS = "0123456789"
_LONGEST_NUMBER = 6
"""A longer one is a serial number, and a range of those tells nothing."""
_RAIL_SHARE = 0.4
"""An adapter name that so many of a pod's adapters have is its rail. Two can."""


def caption(node: Node, label: str | None, shared: Container[str] = ()) -> tuple[str, str]:
    """Return what the map calls a node, and which adapter it is or what chassis it is in.

    A name in `shared` gives way to its first word and the GUID. Hovering gives the whole name.
    """
    title, adapter = label or node.title, ""
    if not label and node.host and title.startswith(node.host + " "):
        title, adapter = node.host, title[len(node.host) :].strip()
    elif not label and (managed := managed_name(title)):
        box, chip = managed
        title, adapter = (chip, box) if chip else (box, "")
    if not label and not adapter and node.title in shared:
        guid = node.guid or next((port.guid for port in node.ports if port.guid), None)
        title = f"{title.split(' ')[0][:20]} {guid:#018x}" if guid else title
    return printable(title[:_LONGEST_CAPTION]), printable(adapter[:_LONGEST_CAPTION])


def frame_titles(
    frames: Sequence[Frame], hosts: Sequence[list[Node]], leaves: Sequence[list[Node]], shared: Container[str]
) -> tuple[tuple[str, ...], ...]:
    """Return the forms of each frame's title, longest first: a pod's hosts or else its leaves, and its rail."""
    rails = [_rail(members) for members in hosts]
    if len(set(filter(None, rails))) < 2:
        rails = [""] * len(frames)
    titles = []
    for frame, members, switches, rail in zip(frames, hosts, leaves, rails, strict=True):
        forms: list[str] = []
        if frame.kind == "pod":
            forms = _host_range([node.host or node.title for node in members if node.title not in shared])
            forms = forms or _name_range([caption(node, None)[0] for node in switches if node.title not in shared])
        forms = [printable(f"{form} {rail}".strip()[:_LONGEST_CAPTION]) for form in (*forms, "")]
        titles.append((*filter(None, forms), frame.title))
    return tuple(titles)


def _rail(adapters: Sequence[Node]) -> str:
    slots = Counter(node.title.removeprefix(node.host).strip() for node in adapters if node.host)
    return "+".join(sorted(slot for slot, count in slots.items() if slot and count >= _RAIL_SHARE * len(adapters)))


def _host_range(names: Sequence[str]) -> list[str]:
    """Return `node001…140`, `001…140` and `001…`, if most of the names differ only in a number at their end."""
    names = [name.partition(".")[0] for name in names]
    stems = [name.rstrip(_DIGITS) for name in names]
    if not stems:
        return []
    stem, count = Counter(stems).most_common(1)[0]
    numbers = {name[len(stem) :] for name, own in zip(names, stems, strict=True) if own == stem}
    if 2 * count <= len(names) or not all(0 < len(number) <= _LONGEST_NUMBER for number in numbers):
        return []
    span = "…".join(dict.fromkeys((min(numbers, key=int), max(numbers, key=int))))
    return [stem + span, span, "".join(span.partition("…")[:2])]


def _name_range(names: Sequence[str]) -> list[str]:
    """Return the first name and the part of the last that differs, and then the first alone."""
    if not names:
        return []
    first, last = (pick(names, key=natural).partition(".")[0] for pick in (min, max))
    alike = takewhile(lambda pair: pair[0] == pair[1], zip(first, last, strict=False))
    stem = first[: len(list(alike))].rstrip(_DIGITS)
    return [first] if first == last else [f"{first}…{last[len(stem) :]}", f"{first}…"]
