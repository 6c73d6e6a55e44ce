"""One sample of the counters of many ports, held as arrays."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mmon.model.fabric import End


@dataclass(frozen=True, eq=False)
class PortCounters:
    """The arrays have a row per end and a column per name."""

    ends: tuple[End, ...]
    names: tuple[str, ...]
    values: NDArray[np.uint64]
    known: NDArray[np.bool_]
    saturated: NDArray[np.bool_]
    titles: Mapping[str, str]
    """The name of each node in `ends`, since counters can come without a fabric."""
