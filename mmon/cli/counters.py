"""`mmon counters`: counters with their rates, once or again and again."""

import argparse
import sys
import time
from typing import Any

from mmon.cli.loading import one_sample, remark_problems, two_samples
from mmon.cli.options import add_json, add_source, source_options
from mmon.cli.output import remark, say, say_json, say_table
from mmon.files.errors import MmonError
from mmon.model.fabric import End
from mmon.model.history import History
from mmon.model.ports import DATA_COUNTERS, PORT_COUNTER, PortCounters
from mmon.model.reading import Reading
from mmon.model.readout import NO_RATE, mcp_rows, port_row
from mmon.sources.periods import DEFAULT_PERIOD
from mmon.sources.sampling import opened
from mmon.sources.source import Simulated


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_source(parser)
    parser.add_argument("--watch", action="store_true", help="print again every --interval until interrupted")
    parser.add_argument("--format", choices=("text", "prometheus"), default="text", help="how to print them")
    add_json(parser)


def _port_readings(history: History, counters: PortCounters) -> list[tuple[str, End, dict[str, Reading]]]:
    named = sorted((counters.titles.get(end.node) or end.node, end) for end in counters.ends)
    return [(title, end, {name: history.ports.reading(end, name) for name in counters.names}) for title, end in named]


def _as_json(history: History) -> dict[str, Any]:
    assert history.latest
    values, ports = history.latest.counters or {}, history.ports.latest
    return {
        "time": history.latest.time,
        "counters": dict(values),
        "rates": {name: history.counter(name).rate for name in values},
        "ports": [
            {
                "node": title,
                "port": end.port,
                "counters": {name: reading.value for name, reading in readings.items()},
                "rates": {name: reading.rate for name, reading in readings.items()},
                "saturated": [name for name, reading in readings.items() if reading.state == "saturated"],
            }
            for title, end, readings in (_port_readings(history, ports) if ports else ())
        ],
        "stale": bool(history.latest.stale & {"counters", "ports"}),
    }


def _say_mcp(history: History) -> set[str]:
    table = []
    for group, rows in mcp_rows(history):
        table += [("", "", ""), (group, "Value", "Rate"), *((f"  {row.title}", row.value, row.rate) for row in rows)]
    say_table(table[1:], right=(1, 2))
    return {rate for _, _, rate in table}


def _errors(readings: dict[str, Reading]) -> str:
    words = []
    for name, reading in readings.items():
        if reading.value and (name not in PORT_COUNTER or PORT_COUNTER[name].meaning != "traffic"):
            row = port_row(name, reading)
            moving = f" ({row.rate})" if reading.rate or reading.state == "saturated" else ""
            words.append(f"{name} {row.value}{moving}")
    return ", ".join(words)


def _say_ports(history: History, counters: PortCounters) -> set[str]:
    table = [("Node", "Port", "Sent", "Rate", "Received", "Rate", "Errors and waits")]
    for title, end, readings in _port_readings(history, counters):
        sent, received = (port_row(name, readings.get(name, Reading())) for name in DATA_COUNTERS)
        table.append((title, str(end.port), sent.value, sent.rate, received.value, received.rate, _errors(readings)))
    say_table(table, right=(1, 2, 3, 4, 5))
    return {word for row in table for word in (row[3], row[5])}


def _say(history: History, arguments: argparse.Namespace) -> None:
    assert history.latest
    remark_problems(history.latest)
    if arguments.json:
        say_json(_as_json(history))
    elif arguments.format == "prometheus":
        from mmon.storage.prometheus import format_prometheus

        sys.stdout.write(format_prometheus(history))
    else:
        rates = _say_ports(history, history.ports.latest) if history.ports.latest else _say_mcp(history)
        sys.stdout.flush()
        for word, reason in NO_RATE.values():
            if word and word in rates:
                remark(f'"{word}": {reason}')
        if arguments.watch:
            say()
    sys.stdout.flush()


def run(arguments: argparse.Namespace) -> int:
    options = source_options(arguments)
    if arguments.json and arguments.format != "text":
        raise MmonError("choose either --json or --format prometheus")
    with opened(arguments.source, options) as source:
        title = source.description.title
        if arguments.watch and source.recorded:
            raise MmonError(f"{title} never changes, so there is nothing to --watch")
        history = two_samples(source, options)
        if history.ports.latest is None and not history.samples:
            raise MmonError(f"{title} holds no counters. For an InfiniBand map, give a file of them with --with")
        _say(history, arguments)
        while arguments.watch:
            time.sleep(interval := options.interval or DEFAULT_PERIOD)
            if isinstance(source, Simulated):
                source.advance(interval)
            history.add(one_sample(source))
            _say(history, arguments)
    return 0
