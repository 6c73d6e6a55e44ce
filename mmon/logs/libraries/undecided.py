"""Makes the findings for logs that do not show the cause, with the setting that would show it."""

from collections.abc import Sequence

from mmon.logs.libraries.line_group import LineGroup
from mmon.logs.libraries.providers import wanted_in
from mmon.logs.libraries.scan import Scan
from mmon.logs.libraries.software import SOFTWARE
from mmon.logs.wording import filled
from mmon.model.finding import Evidence, Finding
from mmon.text import listed

_DEBUG_BUILD = "libfabric prints debug lines only if it was configured with --enable-debug."


def undecided(failure: LineGroup, scans: Sequence[Scan], usable: str) -> Finding:
    """Return the finding for a run that failed at `failure`, with no line to say why."""
    values = {**failure.values, "wanted": listed(sorted(wanted_in(scans))), "usable": usable}
    text = f"{filled(failure.row.text, values).rstrip('.')}. The log does not say why."
    suspects = [one for scan in scans for one in scan.facts("suspect")] if failure.row.query else []
    hints = dict.fromkeys(filled(one.row.text, one.values) for one in suspects)
    return Finding(
        "undecided",
        "warning",
        " ".join(filter(None, (text, filled(failure.row.candidates, values), *hints))),
        " ".join(filter(None, (_setting(failure, scans), filled(failure.row.fix, values)))),
        evidence=(failure.first, *(one.first for one in suspects[:4])),
        headline="The run failed, and the log does not say why",
    )


def silent(scans: Sequence[Scan]) -> Finding:
    """Return the finding for logs without one line from a library."""
    first = scans[0].input
    empty = all(not scan.input.head_text.strip() for scan in scans)
    subject, are, have = ("The log", "is", "has") if len(scans) == 1 else ("The logs", "are", "have")
    state = f"{are} empty" if empty else f"{have} no line from a library that mmon knows"
    return Finding(
        "undecided",
        "warning",
        f"{subject} {state}, which proves nothing: libfabric prints nothing until FI_LOG_LEVEL is set, "
        "and Mercury only its fatal errors until HG_LOG_LEVEL is.",
        "Run again with FI_LOG_LEVEL=info, and for Mercury HG_LOG_LEVEL=warning, keeping both standard output "
        f"and standard error (2>&1). FI_LOG_LEVEL=debug says more, but {_DEBUG_BUILD} "
        "For NCCL set NCCL_DEBUG=INFO, and for UCX UCX_LOG_LEVEL=info. For MacMPI, set its monitor variable to 2.",
        evidence=() if empty else (Evidence(first.name, 1, first.head_text.partition("\n")[0].strip()[:200]),),
        headline=f"{subject} {state}",
    )


def _setting(failure: LineGroup, scans: Sequence[Scan]) -> str:
    """Return the advice on which log levels to set for the next run."""
    levels = {level for scan in scans for level in scan.levels}
    sources = {source for scan in scans for source in scan.sources}
    advice = [software.advice for name, software in SOFTWARE.items() if name in sources]
    if failure.entry.source in SOFTWARE and "OFI" not in failure.first.text:
        return SOFTWARE[failure.entry.source].advice
    if not advice and "nccl" in failure.first.text.lower():
        advice = [SOFTWARE["nccl"].advice]
    if advice and sources <= SOFTWARE.keys() and not any(word in failure.first.text for word in ("OFI", "fi_")):
        return " ".join(advice)
    verbose = levels & {("libfabric", "info"), ("libfabric", "debug")}
    settings = ["FI_LOG_LEVEL=debug" if verbose else "FI_LOG_LEVEL=info"]
    if "mercury" in sources:
        settings.append("HG_LOG_LEVEL=debug")
    elif "margo" in sources:
        settings.append("HG_LOG_LEVEL=error")
    own = f"Run again with {' and '.join(settings)}." + (f" Note that {_DEBUG_BUILD}" if verbose else "")
    return " ".join((own, *advice))
