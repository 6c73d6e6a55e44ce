"""Words a finding for the Findings panel: its headline, what the filter searches, and all of it as text or HTML."""

import os
from collections.abc import Iterator
from html import escape
from typing import NamedTuple

from mmon.files.escaping import printable
from mmon.gui.wording import for_window
from mmon.model.chassis import managed_name
from mmon.model.finding import CableEnd, Finding
from mmon.text import listed

SHOWN_AT_FIRST = 10
"""How many of a finding's cables, echoes or lines of evidence are listed until more are asked for."""


class Item(NamedTuple):
    text: str
    remark: str = ""
    link: str = ""
    """`KIND:NUMBER`, if a click on the text leads somewhere."""


def headline(finding: Finding) -> str:
    """Return a finding's headline. One that has none goes by its code and its first nodes."""
    what = finding.code.replace("-", " ").capitalize()
    return for_window(finding.headline) or (f"{what}: {listed(finding.nodes, 2)}" if finding.nodes else what)


def summary(finding: Finding) -> str:
    """Return a finding's text, less an opening that only says the headline, or names its place, again."""
    title, text = for_window(finding.headline), for_window(finding.text)
    first, stop, rest = text.partition(". ")
    if stop and title and first.startswith(title):
        return rest
    place = title.partition(": ")[2]
    opening, colon, rest = text.partition(": ")
    return rest if colon and place and place in opening and ". " not in opening else text


def search_text(finding: Finding) -> str:
    own = (
        finding.severity,
        finding.code,
        headline(finding),
        for_window(finding.text),
        *finding.nodes,
        *finding.place.nodes,
    )
    return " ".join((*own, *map(search_text, finding.echoes)))


def _end_title(end: CableEnd | None) -> str:
    if end is None:
        return "an unknown port"
    node = "/".join(filter(None, managed_name(end.node) or ())) or end.node
    if end.port is None:
        return f"{node}/{end.label}" if end.label else node
    return f"{node}/{end.port}" + (f" ({end.label})" if end.label not in (None, str(end.port)) else "")


def _sections(finding: Finding, most: int | None) -> Iterator[tuple[str, int, list[Item]]]:
    """Yield each of a finding's lists: its title, its length, and its first `most` items."""
    if len(finding.cables) > 1:
        cables = [
            Item(f"{_end_title(a)} - {_end_title(b)}", link=f"cable:{number}" if a and a.id else "")
            for number, (a, b) in enumerate(finding.cables[:most])
        ]
        yield "Suspects" if finding.suspect else "Cables", len(finding.cables), cables
    if finding.evidence:
        lines = [
            Item(f"{os.path.basename(file) if most else file}:{line}", text.strip(), f"line:{number}")
            for number, (file, line, text) in enumerate(finding.evidence[:most])
        ]
        yield "Evidence", len(finding.evidence), lines
    if finding.echoes:
        echoes = [
            Item(
                for_window(echo.text),
                link=f"echo:{number}" if echo.place else f"echo-lines:{number}" if echo.evidence else "",
            )
            for number, echo in enumerate(finding.echoes[:most])
        ]
        yield "Echoes", len(finding.echoes), echoes


def as_text(finding: Finding, most: int | None = None) -> str:
    """Return a finding for the clipboard, with at most so many items of each list."""
    lines = [f"{finding.severity}: {finding.code}: {headline(finding)}", for_window(finding.text)]
    if finding.fix:
        lines.append(f"What to do: {for_window(finding.fix)}")
    for title, count, items in _sections(finding, most):
        lines += [f"{title}:", *(f"  {text}: {remark}" if remark else f"  {text}" for text, remark, _ in items)]
        if count > len(items):
            lines.append(f"  and {count - len(items):,} more")
    return "\n".join(map(printable, lines))


def as_html(finding: Finding, most: int, lines_open: bool, accent: str, muted: str) -> str:
    """Return a finding as rich text with links. Its evidence has links only if `lines_open`."""

    def plain(text: str) -> str:
        return escape(printable(text))

    def linked(text: str, link: str) -> str:
        if not link or (link.startswith(("line:", "echo-lines:")) and not lines_open):
            return plain(text)
        return f'<a href="{link}" style="color:{accent}; text-decoration:none">{plain(text)}</a>'

    def paragraph(html: str, above: int = 6, indent: int = 0) -> str:
        return f'<p style="margin:{above}px 0 0 {indent}px">{html}</p>'

    parts = [paragraph(f"<b>{plain(headline(finding))}</b>", 0), paragraph(plain(for_window(finding.text)))]
    if finding.fix:
        parts.append(paragraph(f"<b>What to do:</b> {plain(for_window(finding.fix))}"))
    for title, count, items in _sections(finding, most):
        parts.append(paragraph(f"<b>{title}</b>" + (f" ({count:,})" if count > 1 else "")))
        for text, remark, link in items:
            after = f' <span style="color:{muted}">{plain(remark)}</span>' if remark else ""
            parts.append(paragraph(linked(text, link) + after, 2, 10))
        if count > len(items):
            parts.append(paragraph(linked(f"and {count - len(items):,} more…", "more:0"), 2, 10))
    parts.append(paragraph(f'<span style="color:{muted}">{plain(f"{finding.severity} · {finding.code}")}</span>'))
    return "".join(parts)
