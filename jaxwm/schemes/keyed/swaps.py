"""Writing another member at a site, with the article and capital that go with it."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from jaxwm.evidence.slots import Slot
from jaxwm.schemes.keyed.lexicon import Lexicon, Member
from jaxwm.schemes.keyed.protection import Protection, keeps_fixed_words
from jaxwm.schemes.keyed.reading import Site, read_sites
from jaxwm.schemes.keyed.tokens import Tokens
from jaxwm.text.prose import Edit, Prose


class Swap(NamedTuple):
    """One replacement, as an edit of the text and as `words` in place of tokens `start:end`."""

    edit: Edit
    start: int
    end: int
    words: tuple[str, ...]


class Candidate(NamedTuple):
    """A site with the swaps that are still in the running, by member."""

    site: Site
    slot: Slot
    swaps: dict[int, Swap]


def find_candidates(
    prose: Prose,
    tokens: Tokens,
    lexicon: Lexicon,
    protect: Iterable[str] = (),
    dialogue: bool = False,
) -> Iterator[Candidate]:
    """The unprotected sites, each with every swap that the lexicon permits."""
    protection = Protection(prose, tokens, lexicon, protect, dialogue)
    for site, slot in read_sites(prose.text, tokens, lexicon):
        if not site.member.replaceable or not protection.allows(*slot.span):
            continue
        swaps = {
            value: write(prose.text, tokens, lexicon, site, member)
            for value, member in enumerate(site.word_set.members)
            if value != site.value and member.writable and keeps_fixed_words(site.member, member)
        }
        swaps = {v: s for v, s in swaps.items() if protection.allows(s.edit.start, s.edit.end)}
        if swaps:
            yield Candidate(site, slot, swaps)


def write(text: str, tokens: Tokens, lexicon: Lexicon, site: Site, member: Member) -> Swap:
    """The swap that makes `site` show `member`."""
    first, words = site.start, member.words
    article = _article(words[0], lexicon)
    if first and tokens.words[first - 1] in {"a", "an"} - {article}:
        first, words = first - 1, (article, *words)
    start, end = tokens.spans[first][0], tokens.spans[site.end - 1][1]
    replacement = " ".join(words)
    if text[start].isupper():
        replacement = replacement[0].upper() + replacement[1:]
    if "’" in text[start:end]:
        replacement = replacement.replace("'", "’")
    return Swap(Edit(start, end, replacement), first, site.end, words)


def _article(word: str, lexicon: Lexicon) -> str:
    vowel = word[0] in "aeiou" and not lexicon.in_class("takes-a", word)
    return "an" if vowel or lexicon.in_class("takes-an", word) else "a"
