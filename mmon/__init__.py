"""A monitor for Myrinet and InfiniBand cluster networks."""

__version__ = "0.1.0"
