"""Everything that a verification tries, settled before any key is used."""

import itertools
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from jaxwm.evidence.slots import Slot
from jaxwm.evidence.trials import Reading
from jaxwm.ownership import copies, originals
from jaxwm.ownership.alignment import Alignment
from jaxwm.ownership.copies import Record
from jaxwm.ownership.database import Database
from jaxwm.ownership.markers import Marker, Original

_STORED_SHARE = Fraction(3, 4)
_SENTENCE_END = r"""[.!?][)"'”’]*\s|\n\s*\n"""
SEPARATOR = "\n\n"  # Between pooled texts.


class Tally(NamedTuple):
    """How many (owner, key, scheme) a verification tries in each mode."""

    stored: int
    blind: int

    def correction(self, stored: bool) -> Fraction:
        """What turns one such try's chance into a p-value for the whole verification."""
        if stored:
            return self.stored / _STORED_SHARE
        return max(1, self.blind) / (1 - _STORED_SHARE if self.stored else Fraction(1))


class Twinned(NamedTuple):
    """A suspect's slot, read with the help of an original."""

    slot: Slot
    source: str
    paragraph: int  # In the original, as is the sentence.
    sentence: int


@dataclass(frozen=True, eq=False)
class Lead:
    """One reading of a text, and the owner ids to try on it under each key's name."""

    marker: Marker
    reading: Reading
    owners: dict[str, np.ndarray]
    twinned: list[Twinned] | None = None  # None if blind.
    records: list[Record] = field(default_factory=list)

    @property
    def stored(self) -> bool:
        return self.twinned is not None


def tally(leads: Sequence[Lead]) -> Tally:
    tries = [(lead.stored, sum(map(len, lead.owners.values()))) for lead in leads]
    return Tally(sum(n for stored, n in tries if stored), sum(n for s, n in tries if not s))


def read_all(marker: Marker, texts: Sequence[str]) -> list[Slot]:
    """Reads texts apart, as they were marked, with spans that count in their concatenation."""
    slots, shift = marker.read(texts[0]), 0
    for before, text in itertools.pairwise(texts):
        shift += len(before) + len(SEPARATOR)
        slots += [
            s._replace(span=(s.span[0] + shift, s.span[1] + shift)) for s in marker.read(text)
        ]
    return slots


class Suspect:
    """A text and its slots under one scheme, ready to be compared with originals."""

    def __init__(self, marker: Marker, text: str, slots: list[Slot]) -> None:
        self._marker, self._text, self._slots = marker, text, slots
        self._alignment = Alignment(slots)

    def twinned(self, source: str, original: Original) -> dict[int, Twinned]:
        """What an original says about each of this text's slots, by place."""
        twins = sorted(self._alignment.twins(original.identities()).items())
        pairs = [(self._slots[place], original.places[twin][0]) for place, twin in twins]
        read = self._marker.read_with(self._text, original, pairs)
        ends = [
            [match.start() for match in re.finditer(end, original.text)]
            for end in (_paragraph_end(original), _SENTENCE_END)
        ]
        return {
            place: Twinned(slot, source, *(bisect_right(each, start) for each in ends))
            for (place, _), (_, start), slot in zip(twins, pairs, read, strict=True)
            if slot is not None
        }

    def stored_leads(self, database: Database, owners: Sequence[int] | None) -> Iterator[Lead]:
        """Tries each recipient once, on all the resembling originals that they were given.

        Merging the originals pools the evidence of many short ones, and pays for none twice.
        """
        sources = originals.resembling(database, self._marker.digest, self._slots, owners)
        readings = {}
        for source in sources:
            if original := originals.load(database, source):
                readings[source] = self.twinned(source, original)
        for received, records in _by_originals_received(database, sources, owners).items():
            merged = {p: t for source in reversed(received) for p, t in readings[source].items()}
            twinned = [merged[place] for place in sorted(merged)]
            yield Lead(self._marker, stored_reading(twinned), _by_key(records), twinned, records)


def stored_reading(twinned: Sequence[Twinned]) -> Reading:
    paragraphs = [(each.source, each.paragraph) for each in twinned]
    sentences = [(each.source, each.sentence) for each in twinned]
    # A slot whose fitting members are unknown cannot join a run.
    known = all(each.slot.fitting for each in twinned)
    return Reading([each.slot for each in twinned], [paragraphs, sentences] if known else [])


def _paragraph_end(original: Original) -> str:
    """Some plain text has a paragraph a line, with no blank lines between."""
    return r"\n\s*\n" if "\n\n" in original.text.strip() else r"\n"


def _by_originals_received(
    database: Database, sources: list[str], owners: Sequence[int] | None
) -> dict[tuple[str, ...], list[Record]]:
    rank = {source: place for place, source in enumerate(sources)}
    wanted = None if owners is None else set(owners)
    held, groups = defaultdict(list), defaultdict(list)
    for record in copies.of_sources(database, sources):
        if wanted is None or record.owner in wanted:
            held[record.key, record.owner].append(record)
    for records in held.values():
        groups[tuple(sorted({r.source for r in records}, key=rank.__getitem__))] += records
    return groups


def id_array(ids: Iterable[int]) -> np.ndarray:
    return np.array(sorted(set(ids)), np.int64)


def _by_key(records: Sequence[Record]) -> dict[str, np.ndarray]:
    keys = dict.fromkeys(record.key for record in records)
    return {key: id_array(r.owner for r in records if r.key == key) for key in keys}
