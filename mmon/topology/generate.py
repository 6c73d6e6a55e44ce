"""Generates networks: Clos networks and fat trees of any size, meshes, and irregular ones."""

import random
from collections.abc import Iterator, Sequence

from mmon.files.errors import MmonError
from mmon.model.fabric import End, Fabric, Link, Node, Port, Rate

MAX_CLOS_HOSTS = 8192
_CROSSBAR = 16
_MYRICOM_ADDRESS = 0x0060DD000000
_SWITCH_GUID = 0x0002C90200000000
_ADAPTER_GUID = 0x0002C90300000000
_EDR = Rate("4xEDR", 100e9)

_Cable = tuple[int, int, int, int]
"""A switch, its port, another switch, and its port. All count from 0."""


def clos(hosts: int) -> Fabric:
    """A Myrinet Clos network seen from `h0`: crossbars of 16 ports, or of 32 past 1,024 hosts."""
    if not 1 <= hosts <= MAX_CLOS_HOSTS:
        raise MmonError(f"a generated Clos network has 1 to {MAX_CLOS_HOSTS:,} hosts, not {hosts:,}")
    radix = _CROSSBAR if hosts <= _CROSSBAR**3 // 4 else 2 * _CROSSBAR
    levels, cables = _folded_clos(hosts, radix)
    return _myrinet(sum(levels), radix, [divmod(host, radix // 2) for host in range(hosts)], cables)


def fat_tree(hosts: int, radix: int = 36) -> Fabric:
    """An InfiniBand fat tree at 4xEDR, seen from its first host. It has a third level where two cannot hold it."""
    most = radix * (radix // 2) ** 2
    if not 1 <= hosts <= most:
        raise MmonError(f"a fat tree of {radix}-port switches has 1 to {most:,} hosts, not {hosts:,}")
    levels, cables = _folded_clos(hosts, radix)
    names = [
        f"{level}{number + 1:03}"
        for level, count in zip(("leaf", "spine", "core"), levels, strict=False)
        for number in range(count)
    ]
    switches = [_infiniband_switch(name, number, radix) for number, name in enumerate(names)]
    adapters = [_infiniband_adapter(number, len(switches) + number + 1) for number in range(hosts)]
    links = [
        Link(End(switches[number // (radix // 2)].id, number % (radix // 2) + 1), End(adapter.id, 1), _EDR)
        for number, adapter in enumerate(adapters)
    ]
    links += [Link(End(switches[a].id, p + 1), End(switches[b].id, q + 1), _EDR) for a, p, b, q in cables]
    return Fabric((*switches, *adapters), tuple(links), "infiniband", adapters[0].id)


def mesh(width: int, height: int, hosts_per_switch: int) -> Fabric:
    """A Myrinet grid. Ports 0 to 3 lead east, west, south and north, and the hosts follow."""
    if width < 1 or height < 1 or not 0 <= hosts_per_switch <= 2 * _CROSSBAR - 4:
        raise MmonError(f"a mesh has at least one switch, and at most {2 * _CROSSBAR - 4} hosts on each")
    count = width * height
    cables = [(switch, 0, switch + 1, 1) for switch in range(count) if (switch + 1) % width]
    cables += [(switch, 2, switch + width, 3) for switch in range(count - width)]
    places = [(switch, 4 + slot) for switch in range(count) for slot in range(hosts_per_switch)]
    return _myrinet(count, _CROSSBAR if hosts_per_switch <= _CROSSBAR - 4 else 2 * _CROSSBAR, places, cables)


def irregular(switches: int, hosts: int, seed: int) -> Fabric:
    """A connected Myrinet cabled at random, with parallel cables and hostless switches as chance has it."""
    if switches < 1 or not 0 <= hosts <= _CROSSBAR * switches - 2 * (switches - 1):
        raise MmonError(f"{hosts:,} hosts do not fit on {switches:,} connected switches of {_CROSSBAR} ports")
    chance = random.Random(seed)
    free = [chance.sample(range(_CROSSBAR), _CROSSBAR) for _ in range(switches)]
    cables: list[_Cable] = []
    for switch in range(1, switches):
        while not free[parent := chance.randrange(switch)]:
            pass
        cables.append((parent, free[parent].pop(), switch, free[switch].pop()))
    spare = [(switch, port) for switch, ports in enumerate(free) for port in ports]
    chance.shuffle(spare)
    places, rest = spare[:hosts], spare[hosts : hosts + 2 * switches]
    cables += [(*a, *b) for a, b in zip(rest[::2], rest[1::2], strict=False) if a[0] != b[0]]
    return _myrinet(switches, _CROSSBAR, places, cables)


def _folded_clos(hosts: int, radix: int) -> tuple[list[int], list[_Cable]]:
    """The number of switches on each level, leaves first, and the cables between them."""
    half = radix // 2
    leaves = -(-hosts // half)
    if leaves == 1:
        return [1], []
    if leaves <= radix:
        spines = -(-leaves // 2)
        return [leaves, spines], list(_uplinks(range(leaves), range(leaves, leaves + spines), half))
    pods = -(-leaves // half)
    spines, per_plane = pods * half, -(-pods // 2)
    cables = [
        (leaf, half + plane, leaves + leaf // half * half + plane, leaf % half)
        for leaf in range(leaves)
        for plane in range(half)
    ]
    for plane in range(half):
        first = leaves + spines + plane * per_plane
        cables += _uplinks(range(leaves + plane, leaves + spines, half), range(first, first + per_plane), half)
    return [leaves, spines, half * per_plane], cables


def _uplinks(lower: Sequence[int], upper: Sequence[int], half: int) -> Iterator[_Cable]:
    """Deals the upper half of each lower switch's ports round the upper switches."""
    for number in range(len(lower) * half):
        switch, slot = divmod(number, half)
        port, above = divmod(number, len(upper))
        yield lower[switch], half + slot, upper[above], port


def _myrinet(switches: int, radix: int, places: Sequence[tuple[int, int]], cables: Sequence[_Cable]) -> Fabric:
    """`places` holds each host's switch and port."""
    names = [f"s{number}" for number in range(switches)]
    hosts = [
        Node(f"h{number}", f"h{number}", "host", address=_MYRICOM_ADDRESS + number + 1, host=f"h{number}", port_count=1)
        for number in range(len(places))
    ]
    links = [
        Link(End(names[switch], port), End(host.id, 0)) for host, (switch, port) in zip(hosts, places, strict=True)
    ]
    links += [Link(End(names[a], p), End(names[b], q)) for a, p, b, q in cables]
    nodes = (*(Node(name, name, "switch", port_count=radix) for name in names), *hosts)
    return Fabric(nodes, tuple(links), "myrinet", hosts[0].id if hosts else None)


def _infiniband_switch(name: str, number: int, radix: int) -> Node:
    guid = _SWITCH_GUID + number + 1
    return Node(f"S-{guid:016x}", name, "switch", guid, port_count=radix, ports=(Port(0, guid, number + 1),))


def _infiniband_adapter(number: int, lid: int) -> Node:
    guid, host = _ADAPTER_GUID + 2 * (number + 1), f"node{number + 1:05}"
    return Node(f"H-{guid:016x}", f"{host} mlx5_0", "host", guid, None, host, 1, (Port(1, guid + 1, lid),))
