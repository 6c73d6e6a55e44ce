"""Saves a report, in the format that its file name asks for."""

import os
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime

from mmon.checks.policy import Policy
from mmon.files.errors import MmonError
from mmon.files.writing import write_whole
from mmon.model.fabric import Arrangement
from mmon.model.finding import worst_first
from mmon.model.overlay import Overlay
from mmon.monitor.assess import Assessment
from mmon.monitor.state import State
from mmon.report.coverage import covered
from mmon.report.sheet import format_sheet
from mmon.report.work_order import WorkOrder, jobs_of
from mmon.text import listed


def is_page(path: str | os.PathLike[str]) -> bool:
    """Return whether a name asks for HTML rather than CSV, or raise MmonError if it asks for neither."""
    name = os.fspath(path)
    if not name.lower().endswith((".html", ".htm", ".csv")):
        raise MmonError(f"{name}: the extension picks the format; end the name with .html or .csv")
    return not name.lower().endswith(".csv")


def save_report(
    path: str | os.PathLike[str],
    title: str,
    state: State | None,
    assessment: Assessment,
    policy: Policy,
    span: tuple[float, float] | None = None,
    holes: tuple[str, ...] = (),
    reword: Callable[[str], str] = str,
) -> WorkOrder:
    """Save the findings about a state, or about logs alone, and return what was saved.

    `span` is the part of a recording that the findings are about, and `holes` say when it recorded nothing.
    `reword` is applied to what is said of the coverage.
    """
    page = is_page(path)
    snapshot, overlay = (state.snapshot, _overlay(state, policy)) if state else (None, None)
    saved = (snapshot and snapshot.arrangement) or Arrangement()
    arrangement = Arrangement(policy.labels or saved.labels, saved.positions)
    fabric, status = overlay.fabric if overlay else None, (snapshot and snapshot.port_status) or {}
    # A dead switch is one visit, not one for each of its cables.
    findings = [replace(each, cables=()) if each.code == "switch-missing" else each for each in assessment.findings]
    parts = list(covered(state, assessment, policy)) if state else [("Logs", title), ("Network", "not looked at")]
    if holes:
        parts.append(("Nothing recorded", listed(holes)))
    order = WorkOrder(
        title,
        " to ".join(map(_local_time, span or ((snapshot.time,) if snapshot else ()))),
        tuple((heading, reword(text)) for heading, text in parts),
        reword(assessment.all_clear),
        tuple(worst_first(findings)),
        tuple(jobs_of(findings, fabric, status, arrangement.labels)),
    )
    if page:
        from mmon.report.page import format_page
        from mmon.report.picture import report_svg

        drawn = overlay and overlay.fabric.nodes
        write_whole(path, format_page(order, report_svg(order, overlay, arrangement) if overlay and drawn else ""))
    else:
        write_whole(path, format_sheet(order))
    return order


def _overlay(state: State, policy: Policy) -> Overlay | None:
    """Return the map with what has been lost from it, and with what only the plan or the baseline has."""
    fabric = state.snapshot.fabric
    if fabric and policy.plan:
        from mmon.checks.cabling.planned import PlanComparison

        return PlanComparison(policy.plan, fabric).overlay
    if fabric and policy.baseline and state.overlay:
        from mmon.topology.diff.compare import superimpose

        return superimpose(policy.baseline, fabric, state.overlay, policy.labels)[0]
    return state.overlay


def _local_time(seconds: float) -> str:
    try:
        return f"{datetime.fromtimestamp(seconds).astimezone():%Y-%m-%d %H:%M:%S %Z}"
    except (OverflowError, ValueError, OSError):
        return "an unknown time"
