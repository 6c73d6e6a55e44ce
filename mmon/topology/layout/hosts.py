"""The ways to draw a switch with its hosts: in a rack, in a fan, or in a ring."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations
from math import ceil, cos, pi, sin, tau

from mmon.topology.layout.blocks import Block
from mmon.topology.layout.plan import BODY_HEIGHT, BODY_WIDTH, SLOT_HEIGHT, SLOT_WIDTH, WIDE_BODY, Point, Spot

RING_CELL = 52.0
_LANE_PITCH = 4.5
_SIDE_LANE = -45.0
_FAN_DROP = 140.0
_RING_STRETCH = 1.22
_CLEAR_OF_CABLE = 0.3
"""In radians."""


def alone(switch: str, width: float = BODY_WIDTH, tiered: bool = True) -> Block:
    outer = width + SLOT_WIDTH - BODY_WIDTH
    spot = Spot(outer / 2, SLOT_HEIGHT / 2, width, tiered=tiered)
    return Block(outer, SLOT_HEIGHT, [(switch, spot)], axis=SLOT_HEIGHT / 2)


def rack(switch: str, hosts: Sequence[str], rows: int, roomy: bool, above: bool = False, tiered: bool = True) -> Block:
    """Hosts in at most `rows` rows: one column, or pairs of columns with their cables running between."""
    needed = ceil(len(hosts) / rows)
    columns = 1 if needed <= 1 else needed + needed % 2
    rows = ceil(len(hosts) / columns)
    pitch = _LANE_PITCH if roomy and columns == 2 and rows <= 6 else 0.0
    gutter = 2 * rows * pitch
    width = columns * SLOT_WIDTH + gutter
    row_height = SLOT_HEIGHT + 8 * roomy
    drop = SLOT_HEIGHT + 16 * roomy
    places: list[tuple[float, float, float]] = []
    for index in range(len(hosts)):
        line, place = divmod(index, columns)
        side = 1 if place % 2 else -1
        middle = (place // 2 * 2 + 1 - columns / 2) * SLOT_WIDTH
        if columns == 1:
            x, lane = 0.0, _SIDE_LANE
        else:
            # The nearest hosts take the outermost lanes, so that no cables cross.
            x, lane = middle + side * (SLOT_WIDTH + gutter) / 2, middle + side * (rows - line - 0.5) * pitch
        places.append((x, drop + line * row_height, lane))
    reach = places[-1][1] if places else 0.0
    axis = SLOT_HEIGHT / 2 + (reach if above else 0.0)
    body = BODY_WIDTH if columns == 1 else WIDE_BODY if roomy or not tiered else width - SLOT_WIDTH + BODY_WIDTH
    outer = width + (20 if columns > 1 else 0)
    spots = [(switch, Spot(outer / 2, axis, body, tiered=tiered))]
    spots += [
        (host, Spot(outer / 2 + x, axis - y if above else axis + y, BODY_WIDTH, switch, lane))
        for host, (x, y, lane) in zip(hosts, places, strict=True)
    ]
    return Block(outer, reach + SLOT_HEIGHT + (12 if places and not above else 0), spots, axis=axis)


def fan(switch: str, hosts: Sequence[str], above: bool = False) -> Block:
    """Hosts in one row, on straight cables."""
    if not hosts:
        return alone(switch, WIDE_BODY)
    width = max(len(hosts) * SLOT_WIDTH, WIDE_BODY) + 20
    axis = SLOT_HEIGHT / 2 + (_FAN_DROP if above else 0.0)
    y = axis - _FAN_DROP if above else axis + _FAN_DROP
    spots = [(switch, Spot(width / 2, axis, WIDE_BODY, tiered=True))]
    spots += [
        (host, Spot(width / 2 + (index - (len(hosts) - 1) / 2) * SLOT_WIDTH, y, RING_CELL, switch, tiered=True))
        for index, host in enumerate(hosts)
    ]
    return Block(width, _FAN_DROP + SLOT_HEIGHT + 12, spots, axis=axis)


def ring(switch: str, hosts: Sequence[str], cables: tuple[float, ...], roomy: bool) -> Block:
    """Hosts all round their switch, clear of the directions in which its other `cables` leave."""
    body = WIDE_BODY - 16 if roomy else BODY_WIDTH
    if not hosts:
        return alone(switch, body, tiered=False)
    points = _ring_points(len(hosts), cables, body)
    half_width = max(body / 2, max(abs(x) for x, _ in points) + SLOT_WIDTH / 2)
    half_height = max(abs(y) for _, y in points) + SLOT_HEIGHT * (0.7 if roomy else 0.5)
    spots = [(switch, Spot(half_width, half_height, body))]
    spots += [
        (host, Spot(half_width + x, half_height + y, RING_CELL, switch))
        for host, (x, y) in zip(hosts, points, strict=True)
    ]
    return Block(2 * half_width, 2 * half_height, spots, axis=half_height)


@lru_cache(maxsize=256)
def _ring_points(count: int, cables: tuple[float, ...], body: float) -> list[Point]:
    around = [pi + tau * (step + 0.5) / 360 for step in range(360)]
    free = [a for a in around if all(abs((a - cable + pi) % tau - pi) > _CLEAR_OF_CABLE for cable in cables)]
    if len(free) < len(around) / 2:
        free = around
    angles = [free[int((index + 0.5) * len(free) / count)] for index in range(count)]
    unit = [(_RING_STRETCH * cos(angle), sin(angle)) for angle in angles]

    def radius_to_clear(x: float, y: float, width: float, height: float) -> float:
        return 1 / max(abs(x) / width, abs(y) / height)

    radius = max(
        BODY_HEIGHT + SLOT_HEIGHT,
        *(radius_to_clear(x, y, (body + SLOT_WIDTH) / 2, SLOT_HEIGHT) for x, y in unit),
        *(radius_to_clear(a[0] - b[0], a[1] - b[1], SLOT_WIDTH, SLOT_HEIGHT) for a, b in combinations(unit, 2)),
    )
    return [(x * radius, y * radius) for x, y in unit]
