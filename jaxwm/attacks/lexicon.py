"""An attacker who knows the keyed scheme and its lexicon, but not the key or the original."""

import random
from collections.abc import Iterator, Sequence

from jaxwm.errors import JaxwmError
from jaxwm.schemes.keyed.lexicon import Lexicon, default_lexicon
from jaxwm.schemes.keyed.quotations import quotations
from jaxwm.schemes.keyed.reading import Site, read_sites
from jaxwm.schemes.keyed.swaps import write
from jaxwm.schemes.keyed.tokens import tokenize
from jaxwm.text.prose import Edit, Spans, apply_edits

MODES = ("reset", "redraw")


class LexiconAttack:
    """Rewrites every site outside quotations, so that what it shows no longer depends on the mark.

    "reset" writes the first member of each set that may be written, and "redraw" a random one.
    Neither asks a language model, so both damage the text more than marking does.
    """

    def __init__(self, mode: str, lexicon: Lexicon | None = None, seed: int = 0) -> None:
        if mode not in MODES:
            raise JaxwmError(f"Unknown lexicon attack '{mode}'. Choose {' or '.join(MODES)}.")
        self._mode, self._lexicon = mode, lexicon or default_lexicon()
        self._rng = random.Random(seed)

    def __call__(self, texts: Sequence[str]) -> list[str]:
        return [apply_edits(text, self._edits(text)) for text in texts]

    def _edits(self, text: str) -> Iterator[Edit]:
        tokens, quoted, cursor = tokenize(text), Spans(quotations(text)), 0
        for site, slot in read_sites(text, tokens, self._lexicon):
            value = self._pick(site)
            if value == site.value or quoted.overlap(*slot.span):
                continue
            edit = write(text, tokens, self._lexicon, site, site.word_set.members[value]).edit
            if edit.start >= cursor:
                cursor = edit.end
                yield edit

    def _pick(self, site: Site) -> int:
        writable = [n for n, member in enumerate(site.word_set.members) if member.writable]
        writable = writable or [site.value]
        return writable[0] if self._mode == "reset" else self._rng.choice(writable)
