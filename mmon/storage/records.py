"""Takes values of the expected type out of the JSON in mmon's own files."""

import json
import math
from collections.abc import Collection
from typing import Any, TypeVar

from mmon.files.escaping import printable

T = TypeVar("T")
_TYPE_NAMES: dict[type, str] = {str: "text", list: "a list", dict: "an object"}
# Each takes thirty times as much memory as text.
_MOST_CONTAINERS = 3_000_000


class Malformed(ValueError):
    """The cause alone. The reader that catches it adds the file and the place."""

    def __init__(self, cause: str) -> None:
        # It may quote a name, and JSON lets a name hold a line end.
        super().__init__(printable(cause))


def typed(value: object, kind: type[T], what: str) -> T:
    if not isinstance(value, kind):
        raise Malformed(f"{what} should be {_TYPE_NAMES[kind]}")
    return value


def text(value: object, what: str) -> str:
    return typed(value, str, what)


def whole(value: object, what: str, limit: int = 1 << 64) -> int:
    if type(value) is not int or not 0 <= value < limit:
        raise Malformed(f"{what} should be a whole number from 0 to {limit - 1:,}")
    return value


def real(value: object, what: str, limit: float = 1e18) -> float:
    if not isinstance(value, int | float) or isinstance(value, bool) or abs(value) > limit or math.isnan(value):
        raise Malformed(f"{what} should be a number no larger than {limit:g}")
    return float(value)


def positive(value: object, what: str) -> float:
    """A rate, which others divide by."""
    if (number := real(value, what)) < 1:
        raise Malformed(f"{what} should be 1 or more")
    return number


def one_of(value: object, allowed: Collection[T], what: str) -> T:
    for choice in allowed:
        if choice == value:
            return choice
    raise Malformed(f"{what} should be one of {', '.join(map(str, allowed))}")


def row(value: object, length: int, what: str) -> list[Any]:
    if not isinstance(value, list) or len(value) != length:
        raise Malformed(f"{what} should be a list of {length}")
    return value


def json_object(plain: bytes) -> dict[str, Any]:
    if plain.count(b"[") + plain.count(b"{") > _MOST_CONTAINERS:
        raise Malformed(f"it has more than {_MOST_CONTAINERS:,} lists and objects, the most that mmon reads")
    try:
        value = json.loads(plain)
    except (ValueError, RecursionError):
        raise Malformed("it is not valid JSON") from None
    return typed(value, dict, "the JSON")
