"""Runs the benchmarks that are named, or all, and prints a Markdown table. Exits 1 if a target is missed."""

import os
import pkgutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

from benchmarks.figure import Figure


def _number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def _row(figure: Figure) -> str:
    measured = f"{_number(figure.value)} {figure.unit}".strip()
    if figure.baseline is None:
        baseline, ratio, target = "", "", f"{_number(figure.at_most)} {figure.unit}".strip()
    else:
        baseline = f"{_number(figure.baseline)} {figure.unit}".strip() + f" ({figure.baseline_is})"
        ratio, target = _number(figure.score), _number(figure.at_most)
    return f"| {figure.what} | {measured} | {baseline} | {ratio} | {target} | {'yes' if figure.met else 'NO'} |"


def main(names: list[str]) -> int:
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    folder = Path(__file__).parent
    modules = [module.name for module in pkgutil.iter_modules([str(folder)])]
    known = [name for name in modules if "\ndef run(" in (folder / f"{name}.py").read_text()]
    if names == ["--list"]:
        print(*known, sep="\n")
        return 0
    if unknown := set(names) - set(known):
        print(f"no benchmark called {', '.join(sorted(unknown))}; there are: {', '.join(known)}", file=sys.stderr)
        return 2
    if len(names) != 1:
        # A process each, so that what one leaves in memory does not slow the next.
        runs = [subprocess.run([sys.executable, "-m", "benchmarks", name], check=False) for name in names or known]
        return int(any(run.returncode for run in runs))
    print(f"\n{names[0]}\n")
    print("| What | Measured | Baseline | Ratio | At most | Met |\n|---|---|---|---|---|---|")
    missed = False
    for figure in import_module(f"benchmarks.{names[0]}").run():
        print(_row(figure), flush=True)
        missed |= not figure.met
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
