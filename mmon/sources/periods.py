"""How far apart samples are, in seconds."""

SHORTEST_PERIOD = 0.1
LONGEST_PERIOD = 60.0
DEFAULT_PERIOD = 1.0
SCAN_PERIOD = 5.0
"""The default for a source whose every sample sends management packets to a whole subnet."""
