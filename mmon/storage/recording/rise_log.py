"""Stores a monitor's log of rises in short sections. The log mostly just grows, so samples share all but the last."""

from mmon.model.counters.rises import Rises
from mmon.storage.recording.rows import RiseLogRecord
from mmon.storage.recording.sections import SectionReader, SectionWriter
from mmon.storage.records import Malformed
from mmon.storage.rise_section import pack_rises, unpack_rises

_SECTION_BYTES = 4096
_MOST_SECTIONS = 64
_MOST_BYTES = 256 << 20


def write_rise_log(sections: SectionWriter, rises: Rises) -> RiseLogRecord:
    plain = pack_rises(rises)
    start = plain.index(b"\n") + 1
    size = max(_SECTION_BYTES, 1 << (len(plain) // _MOST_SECTIONS).bit_length())
    names = tuple(sections.add("rise log", plain[at : at + size]) for at in range(start, len(plain), size))
    return RiseLogRecord(plain[:start].decode(), names)


def read_rise_log(sections: SectionReader, record: RiseLogRecord, shape: tuple[int, ...]) -> Rises:
    plain = bytearray(record.header.encode(errors="replace"))
    for name in record.sections:
        plain += sections.read(name)
        if len(plain) > _MOST_BYTES:
            raise Malformed("its log of rises is too long")
    return unpack_rises(bytes(plain), shape)
