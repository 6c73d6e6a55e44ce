"""How each kind of mark and finding looks, and what the legend calls it."""

from collections.abc import Mapping
from typing import NamedTuple

from mmon.drawing.sheet import Sheet


class Look(NamedTuple):
    title: str
    ink: str
    """A field of the theme."""
    dash: tuple[float, ...] = ()


# Worst first. Each has a badge of the same name, so no two differ by colour alone.
LOOKS: Mapping[str, Look] = {
    "dead": Look("Dead", "dead_link", (3, 2)),
    "missing": Look("Missing", "dead_link", (3, 2)),
    "error": Look("Error", "error"),
    "moved": Look("Moved", "moved", (5, 1.6, 1, 1.6)),
    "changed": Look("Changed", "warning", (1, 1.4)),
    "warning": Look("Warning", "warning"),
    "added": Look("Added", "good"),
    "note": Look("Note", "muted"),
}
GONE = ("dead", "missing")
FINDINGS = ("error", "warning", "note")


def colour_of(sheet: Sheet, look: str) -> str:
    return str(getattr(sheet.theme, LOOKS[look].ink))


def marked(sheet: Sheet) -> dict[str, tuple[list[int], list[int]]]:
    """The nodes and links that have each look, worst first, for the looks in use."""
    chart = sheet.chart
    found: dict[str, tuple[list[int], list[int]]] = {look: ([], []) for look in LOOKS}
    for side, marks in enumerate((chart.node_marks, chart.link_marks)):
        for index, mark in marks.items():
            found[mark][side].append(index)
    for key, severity in sheet.accents.flags.items():
        flagged = chart.node_index.get(key) if isinstance(key, str) else chart.link_index.get(key)
        if flagged is not None:
            found[severity][0 if isinstance(key, str) else 1].append(flagged)
    return {look: both for look, both in found.items() if any(both)}
