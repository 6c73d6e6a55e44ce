"""The time and memory to check a 200 MB libfabric log in which no two lines are alike."""

import json
import re
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.figure import Figure
from benchmarks.timing import run_measured

_SIZE = 200_000_000
_SAMPLES = Path(__file__).parent.parent / "tests" / "data" / "logs" / "libfabric"
_FAULT = "libfabric:4000:1798196192::tcp:ep_ctrl:tcpx_cm_send_req():511<warn> connection failure (sockerr -111)\n"
_BARE_LOOP = r"""
import re, sys
prefix = re.compile(r"libfabric:(\d+):(\d+):(\w*):(\w+):(\w+):(\w+)\(\):(\d+)<(\w+)> ")
for line in open(sys.argv[1]):
    if found := prefix.match(line):
        found.groups()
"""
_RUNS = 2


def write_log(path: Path, size: int) -> int:
    """The real lines of good runs, over and over, each with its own pid, time and ending. Returns the fault's line."""
    text = "".join(sample.read_text() for sample in sorted(_SAMPLES.glob("*good*")))
    tails = re.findall(r"^libfabric:\d+:\d+(:.*)$", text, re.MULTILINE)
    count = written = 0
    with path.open("w") as log:
        while written < size:
            lines = (
                f"libfabric:{4000 + number % 512}:{1798196192 + number // 1000}{tail} #{number:x}\n"
                for number, tail in enumerate(tails, count)
            )
            written += log.write("".join(lines))
            count += len(tails)
        log.write(_FAULT)
    return count + 1


def run() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "big.log")
        fault_line = write_log(path, _SIZE)
        bare = min(run_measured([sys.executable, "-c", _BARE_LOOP, path]).cpu_seconds for _ in range(_RUNS))
        check = [sys.executable, "-m", "mmon", "check", "--json", path]
        _, megabytes, seconds, output = min(run_measured(check, status=1) for _ in range(_RUNS))
    found = [(finding["code"], finding["evidence"][0]["line"]) for finding in json.loads(output)["findings"]]
    if found != [("connection-refused", fault_line)]:
        raise AssertionError(f"planted connection-refused at line {fault_line}, found {found}")
    yield Figure("Check a 200 MB libfabric log", seconds, "s", 5, bare, "a loop that splits each line's prefix")
    yield Figure("Peak memory of that check", megabytes, "MB", 200)
