"""Keeps a recording within its size: old samples go first, then old keys, and events and error rises last."""

from collections import Counter

from mmon.files.errors import MmonError
from mmon.storage.recording.database import Database
from mmon.storage.recording.gained import read_gained
from mmon.storage.recording.rows import Entry, EventRow, Head
from mmon.storage.recording.sections import SectionWriter
from mmon.storage.recording.stripes import STRIPE_BITS
from mmon.text import scaled

# Past these shares of the file, each gives way, or there would in the end be no room for recent samples.
_KEYS_SHARE = 0.5
_JOURNAL_SHARE = 0.5


class Thinner:
    def __init__(self, database: Database, head: Head, sections: SectionWriter, size: int) -> None:
        self._database, self._head, self._sections, self._size = database, head, sections, size
        self._keys: dict[int, Entry] = {}
        self._followers: dict[int, dict[int, Entry]] = {}
        """For each key that has any, the samples that follow it, in order."""
        self._uses: Counter[int] = Counter()

    def note(self, number: int, entry: Entry) -> None:
        """Take note of a sample, which is later than all the others."""
        if entry.key == number:
            self._keys[number] = entry
        else:
            self._followers.setdefault(entry.key, {})[number] = entry
        self._uses.update(entry.sections)

    def wants_key(self) -> bool:
        """Return whether the latest key's samples, which cannot be thinned, have grown too large."""
        latest = self._followers.get(next(reversed(self._keys), 0), {})
        return sum(entry.size for entry in latest.values()) > self._size / 8

    def thin(self) -> None:
        """Delete until what is left fits, or raise MmonError if even the latest samples alone do not."""
        while (used := self._database.used_bytes()) > self._size:
            if self._head.journal_bytes > self._size * _JOURNAL_SHARE and self._drop_journal():
                continue
            keys_size = sum(entry.size for entry in self._keys.values())
            crowded = keys_size > (self._size - self._head.journal_bytes) * _KEYS_SHARE
            if not (
                (crowded and self._drop_key()) or self._drop_follower() or self._drop_key() or self._drop_journal()
            ):
                raise MmonError(
                    f"{self._database.name}: a size of {scaled(self._size, 'B')} is too small for this network; "
                    f"allow {scaled(4 * used, 'B')} or more"
                )

    def _drop_follower(self) -> bool:
        """Delete the last sample of the oldest key that has any. Each needs the one before it to give its rates."""
        key = next(iter(self._followers), None)
        if key is None or key == next(reversed(self._keys)):
            return False
        followers = self._followers[key]
        self._drop_sample(*followers.popitem())
        if not followers:
            del self._followers[key]
        return True

    def _drop_key(self) -> bool:
        """Delete the key that leaves the smallest hole for its age. The first goes last, and keeps the start."""
        keys = list(self._keys.items())
        holes = {
            number: (after.time - before.time) / (self._head.end - before.time) + (entry.after_gap is not None)
            for (_, before), (number, entry), (_, after) in zip(keys, keys[1:], keys[2:], strict=False)
            if number not in self._followers
        }
        if holes:
            number = min(holes, key=holes.__getitem__)
        elif len(keys) == 2 and keys[0][0] not in self._followers:
            number = keys[0][0]
        else:
            return False
        self._drop_sample(number, self._keys.pop(number))
        return True

    def _drop_sample(self, number: int, entry: Entry) -> None:
        self._database.delete("entries", number)
        self._database.delete("samples", number)
        self._database.delete("readings", number)
        self._database.delete("stripes", number << STRIPE_BITS, ((number + 1) << STRIPE_BITS) - 1)
        self._uses.subtract(entry.sections)
        if unused := [section for section in entry.sections if not self._uses[section]]:
            self._sections.delete(unused)
            for section in unused:
                del self._uses[section]

    def _drop_journal(self) -> bool:
        """Delete the oldest event, or the oldest sample's rises."""
        database, head = self._database, self._head
        rises, event = database.first_number("rises"), database.first_number("events")
        row = None if event is None else database.get_record("events", event, EventRow)
        if rises is not None and (row is None or rises <= row.sample):
            head.forgotten_until = read_gained(database, rises).time
            head.journal_bytes -= database.delete("rises", rises)
        elif event is not None and row:
            head.forgotten_until = row.event.time
            head.journal_bytes -= database.delete("events", event)
        return rises is not None or event is not None
