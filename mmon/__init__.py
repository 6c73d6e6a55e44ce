"""A monitor for Myrinet and InfiniBand cluster networks.

The names in `__all__` are the public API. They load on first use, so that the commands start quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mmon.api import check, compare, read_map
    from mmon.files.errors import MmonError
    from mmon.model.fabric import Fabric
    from mmon.model.finding import Finding
    from mmon.model.overlay import Change
    from mmon.sources.source import Options

__version__ = "0.1.0"
__all__ = ["Change", "Fabric", "Finding", "MmonError", "Options", "check", "compare", "read_map"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'mmon' has no attribute {name!r}")
    return getattr(import_module("mmon.api"), name)
