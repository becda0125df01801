"""The keyed scheme as the study sees it: bits in, bits out."""

import difflib
import functools
import itertools
from collections.abc import Sequence
from typing import NamedTuple

from jaxwm.evidence.slots import Slot
from jaxwm.evidence.targets import Targets
from jaxwm.schemes.interface import Bits, Marked
from jaxwm.schemes.keyed.choices import DEFAULT_MODEL, Choice, Judge, find_choices
from jaxwm.schemes.keyed.lexicon import default_lexicon
from jaxwm.schemes.keyed.reading import read_slots
from jaxwm.text.prose import Prose, apply_edits


class _Record(NamedTuple):
    """K, beside the key: the original's slots, and which of them carry the bits."""

    slots: list[Slot]
    carriers: dict[int, Choice]


class KeyedScheme:
    """Carries a bit at each choice, and reads it back with the stored original.

    The key ranks the members that fit. The marker writes the best for a 0 and the worst for a 1,
    so an owner's mark is the message of zeros. There is no blind mode here: without the original,
    a reader can test for a mark but cannot tell which slots carry bits.

    Args:
      key: The secret.
      model: As for `find_choices`. It reads each text once, however often that is marked.
    """

    def __init__(self, key: bytes = b"study", model: str | Judge = DEFAULT_MODEL) -> None:
        self._targets = Targets(key, [0])
        self._lexicon = default_lexicon()
        self._choices = functools.cache(
            functools.partial(find_choices, lexicon=self._lexicon, model=model)
        )

    def embed(self, texts: Sequence[str], messages: Sequence[Bits]) -> list[Marked]:
        return [self._embed(*pair) for pair in zip(texts, messages, strict=True)]

    def extract(self, texts: Sequence[str], side_info: Sequence[_Record]) -> list[Bits]:
        return [self._extract(*pair) for pair in zip(texts, side_info, strict=True)]

    def _embed(self, text: str, message: Bits) -> Marked:
        slots = read_slots(text, self._lexicon)
        places = {slot.span: n for n, slot in enumerate(slots)}
        carriers, edits = {}, []
        for choice, bit in zip(self._choices(Prose(text)), message, strict=False):
            carriers[places[choice.slot.span]] = choice
            if (member := self._pair(choice)[bit]) != choice.slot.value:
                edits.append(choice.edits[member])
        return Marked(apply_edits(text, edits), message[: len(carriers)], _Record(slots, carriers))

    def _extract(self, text: str, record: _Record) -> Bits:
        """A carrier that is gone, or shows neither of its two members, reads as 0."""
        shown = _align(record.slots, read_slots(text, self._lexicon))
        return tuple(int(shown.get(n) == self._pair(c)[1]) for n, c in record.carriers.items())

    def _pair(self, choice: Choice) -> tuple[int, int]:
        priorities = self._targets.priorities(choice.slot.identity, choice.members)
        order = priorities[:, 0].argsort(kind="stable")
        return choice.members[order[-1]], choice.members[order[0]]


def _align(original: Sequence[Slot], found: Sequence[Slot]) -> dict[int, int]:
    """The value now shown by each slot of the original whose identity survives."""
    before, after = ([slot.identity for slot in slots] for slots in (original, found))
    blocks = difflib.SequenceMatcher(None, before, after, autojunk=False).get_matching_blocks()
    pairs = (zip(range(a, a + size), found[b : b + size], strict=True) for a, b, size in blocks)
    return {place: slot.value for place, slot in itertools.chain.from_iterable(pairs)}
