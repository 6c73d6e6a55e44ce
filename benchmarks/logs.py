"""The time and memory to check a 200 MB libfabric log in which no two lines are alike."""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.figure import Figure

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


def _measured(*arguments: str) -> tuple[float, float, str]:
    """The processor seconds, the peak megabytes and the output of a new Python process."""
    with subprocess.Popen([sys.executable, *arguments], stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        output = process.stdout.read()
        usage = os.wait4(process.pid, 0)[2]
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, output


def run() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "big.log")
        fault_line = write_log(path, _SIZE)
        bare = min(_measured("-c", _BARE_LOOP, str(path))[0] for _ in range(_RUNS))
        seconds, megabytes, output = min(_measured("-m", "mmon", "check", "--json", str(path)) for _ in range(_RUNS))
    found = [(finding["code"], finding["evidence"][0]["line"]) for finding in json.loads(output)["findings"]]
    if found != [("connection-refused", fault_line)]:
        raise AssertionError(f"planted connection-refused at line {fault_line}, found {found}")
    yield Figure("check a 200 MB libfabric log", seconds, "s", 5, bare, "a loop that splits each line's prefix")
    yield Figure("peak memory of that check", megabytes, "MB", 200)
