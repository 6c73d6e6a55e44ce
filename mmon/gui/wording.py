"""Puts the window's own controls in place of the command-line flags that a message advises.

Sources and checks word their advice for the terminal, and dumps and recordings keep those words. A test holds this
table to every message that names a flag.
"""

import re
from dataclasses import replace
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mmon.model.finding import Finding

_ADD = "File > Add Routes or Counters"
_CONNECTION = "Network > Edit Connection"
_EXECUTE = "Program > Execute the Program"
WINDOW_WORDS = {
    "Run mmon with --via 'sudo -n'": "Set Via to “sudo -n”",
    "use --via 'sudo -n'": "set Via to “sudo -n”",
    "use --via 'ssh HOST'": "set Via to “ssh HOST”",
    "use `mmon ib --via 'ssh HOST'` from here": "connect to an InfiniBand subnet, with Via set to “ssh HOST”",
    "the command in --via": "the command in Via",
    "the command given with --via": "the command in Via",
    "permissions and --via": "permissions and Via",
    "behind the same --via": "behind the command in Via",
    "--via: ": "Via: ",
    "Check --ca and --ca-port": "Check Adapter and Port",
    "with --ca and --ca-port, or start mmon again": f"in {_CONNECTION}, or connect again",
    "--ca: ": "Adapter: ",
    "--ca-port: ": "Port: ",
    "with --node-name-map": "in a node name map",
    "use --node-name-map": "name them in a node name map",
    "with --plan-columns A,B,C,D": "as its plan columns: A,B,C,D",
    "--plan-columns: ": "Plan columns: ",
    "--plan-columns goes with": "Plan columns go with",
    "with --with": f"to {_ADD}",
    "failure: --with the output": f"failure: give {_ADD} the output",
    "add `--with ": f"give {_ADD} the file `",
    "--with takes": f"{_ADD} takes",
    "--with does not go with": f"{_ADD} does not go with",
    "--with needs": f"{_ADD} needs",
    "takes one --with": "takes one added file",
    "that --with can add to": "that can be added to",
    "dump without --with": "dump the map without its added routes",
    "or with the logs: `mmon check NETWORK --log FILE`": "or open the network and choose File > Add Job Logs",
    "with `mmon check NETWORK --log FILE`": "by opening the network and choosing File > Add Job Logs",
    "`mmon check SOURCE --baseline PLAN`, `mmon compare PLAN SOURCE`, or Compare in the window": (
        "open the network, and choose File > Compare With"
    ),
    "with `mmon check ib --baseline MAP`": "with File > Compare With on the live subnet",
    ", `mmon report` and --json list them all": " lists them all",
    "choose others with --at": "choose others on the time bar",
    "use --run": f"choose {_EXECUTE}",
    "only with --run": f"only after {_EXECUTE}",
    "--run executes the image on every host": "This executes the image on every host",
    "Give a smaller --fabric, or leave out --run to model it": "Use a smaller network, or stay with the model",
}
# A log may quote a longer flag of another program, as in "configured with --with-verbs".
_ADVICE = re.compile("|".join(re.escape(text) + (r"(?![\w-])" if text[-1].isalnum() else "") for text in WINDOW_WORDS))


def for_window(text: str) -> str:
    return _ADVICE.sub(lambda found: WINDOW_WORDS[found[0]], text) if "--" in text else text


def finding_for_window(finding: "Finding") -> "Finding":
    """Return a finding with all its own words reworded. Its evidence stays as the file has it."""
    headline, text, fix = map(for_window, (finding.headline, finding.text, finding.fix))
    return replace(
        finding, headline=headline, text=text, fix=fix, echoes=tuple(map(finding_for_window, finding.echoes))
    )
