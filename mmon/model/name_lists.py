"""Orders and shortens lists of names as people would."""

import re
from collections.abc import Sequence

_DIGITS = re.compile(r"[0-9]+")


def natural(name: str) -> str:
    """A sort key that puts node9 before node10."""
    return _DIGITS.sub(lambda digits: digits[0].zfill(12), name.casefold())


def abridged(names: Sequence[str], most: int) -> str:
    """`a, b, c`, or `a, b and 5 more`."""
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")
