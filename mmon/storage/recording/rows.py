"""The records that the rows of a recording hold."""

from typing import Annotated

from msgspec import Meta, field

from mmon.model.counters.history import SAMPLES_KEPT
from mmon.storage.checkpoint import EventRecord
from mmon.storage.records import Count, EndRecord, Record, StableEndRecord, Time
from mmon.storage.snapshots import FindingRecord, SnapshotRecord

COUNTED_TABLES = ("entries", "rises", "events")
Number = Annotated[int, Meta(ge=0, lt=1 << 40)]
"""Of a row. Sample numbers are shifted to make those of stripes, which must still fit in SQLite's integers."""


class EpisodeRecord(Record):
    """A finding as it last stood, and when it began."""

    key: str
    began: Time
    finding: FindingRecord
    listed: bool = True
    """False for the note that an error or a warning leaves behind, whose start and end are no events."""


class Head(Record):
    """The one row of `head`, which every sample rewrites."""

    title: str = ""
    kind: str = ""
    mmon: str = ""
    first_sample: Number = 0
    """In a saved span, samples before this one are there only because it is stored as a difference from them."""
    last_sample: Number = 0
    last_section: Number = 0
    last_event: Number = 0
    end: Time = 0.0
    rows: dict[str, Count] = field(default_factory=dict)
    """How many each table has, so that a lost row is noticed."""
    journal_bytes: Count = 0
    """The size of the events and rises."""
    forgotten_until: Time = 0.0
    """The time of the last event or rise that was dropped to keep within the size."""
    episodes: tuple[EpisodeRecord, ...] = ()
    """The findings of the last sample."""


class Entry(Record):
    """What finding and thinning a sample need."""

    time: Time
    """Later than the entry before, even if the clock was set back."""
    key: Number
    """The sample that this one is stored as a difference from; itself for a key."""
    size: Count
    sections: tuple[Number, ...]
    after_gap: Time | None = None
    """For the first sample after recording stopped, when it stopped."""
    readings: bool = False
    layout: str | None = None
    ports_stale: bool = False


class FrameRecord(Record):
    """The readings of port counters. Totals and flags are in stripes; the strings name sections."""

    time: Time
    seconds: Time
    base: str
    lost: str | None = None
    rise: str | None = None
    """What to add to the totals' rise since the sample before, which is 0 for a key."""
    clock: Time | None = None
    checked: Count = 0
    good: bool = True
    """False if the counters have never been anything but stale."""
    in_snapshots: tuple[bool, bool] = (True, True)
    """Whether the earlier snapshot, and the latest, had port counters."""


class RiseLogRecord(Record):
    """A dump's log of rises, as its first line and the sections that hold the rest."""

    header: str
    sections: tuple[str, ...]


class SampleRecord(Record):
    snapshots: Annotated[list[SnapshotRecord], Meta(min_length=1, max_length=2)]
    monitor: str
    tracked: str | None = None
    frame: FrameRecord | None = None
    rise_log: RiseLogRecord | None = None
    events: Count = 0
    """How many events the monitor had logged, with those that it dropped."""
    readings: Annotated[int, Meta(ge=0, le=SAMPLES_KEPT)] = 0
    """How many samples of an MCP's counters the monitor held."""


class LayoutRecord(Record):
    """The rows and columns of a frame, and those of them that its sample had."""

    ends: tuple[StableEndRecord, ...]
    names: tuple[str, ...]
    sample_rows: list[Number]
    sample_names: tuple[str, ...]
    titles: dict[str, str]
    source_ends: tuple[EndRecord, ...] | None = None
    """The sample's ports in the source's own ids, where those are not the monitor's."""
    source_titles: dict[str, str] | None = None


class RisesRecord(Record):
    """What error counters gained in one sample."""

    time: Time
    ports: tuple[tuple[Number, Number, Annotated[int, Meta(ge=0)]], ...] = ()
    """Row, column and amount. Rows and columns keep their numbers for the whole recording."""
    mcp: dict[str, Count] = field(default_factory=dict)
    packed: Annotated[int, Meta(ge=0, le=1 << 22)] = 0
    """How many more rises of ports follow this line, as three packed columns."""


class EventRow(Record):
    sample: Number
    event: EventRecord
    logged: bool = False
    """Whether it is in the monitor's own log."""
    listed: bool = True
    ended: EpisodeRecord | None = None
