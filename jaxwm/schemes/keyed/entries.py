"""The entries of a lexicon file, whose syntax `english.txt` explains. Frozen with format 1."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from jaxwm.evidence.slots import FULL_WEIGHT
from jaxwm.schemes.keyed.guards import Guard, PatternParser

FORMAT = 1
MAX_MEMBERS = 8
DEFAULT_WEIGHT = 8
# How many nats less than the author's word the model may give a member.
DEFAULT_MARGIN = 3.0
MARGINS = {"tight": 0.7, "strict": 1.5, "easy": 5.0, "sure": math.inf}

_FLAGS = ("term", "modern")
_BRACES = re.compile(r"\{([^{}]*)\}")
_PHRASE = re.compile(r"[a-z']+( [a-z']+)*")

Phrase = tuple[str, ...]


class Member(NamedTuple):
    """A word or phrase of a set.

    Attributes:
      replaceable: Whether a swap may take it out.
      writable: Whether a swap may bring it in.
      habitual: Whether a swap brings it in only near where the author uses it too.
      weight: Its slots' say in blind reading.
    """

    words: Phrase
    replaceable: bool
    writable: bool
    habitual: bool
    weight: int


class WordSet(NamedTuple):
    """Members that make a slot where all `guards` hold, and may change where `cautions` do too."""

    members: tuple[Member, ...]
    guards: tuple[Guard, ...]
    cautions: tuple[Guard, ...]
    margin: float
    term: bool  # Whether a member that the author keeps repeating is a term, which must stay.
    modern: bool  # Whether its swaps would jar in older prose.
    line: int

    @property
    def name(self) -> str:
        """What stands for the set in the identities of its slots."""
        return ",".join(" ".join(member.words) for member in self.members[:2])


def split_entries(text: str) -> Iterator[tuple[int, str]]:
    """Entries with their first line's number, without comments and joined to their indents."""
    first, entry = 0, ""
    for number, line in enumerate(text.removeprefix("\ufeff").splitlines(), 1):
        content = " ".join(line.partition("#")[0].lower().replace("’", "'").split())
        if content and entry and line[0].isspace():
            entry += content if entry.endswith(("|", "/")) else f" {content}"
        elif content:
            if entry:
                yield first, entry
            first, entry = number, content
    if entry:
        yield first, entry


def _phrase(source: str) -> Phrase:
    words = source.split()
    if not _PHRASE.fullmatch(" ".join(words)):
        raise ValueError(f"'{source.strip()}' is not a word or phrase of the letters a to z")
    return tuple(words)


def _members(listing: str, weights: list[int]) -> tuple[Member, ...]:
    sources = [source.strip() for source in listing.split(",")]
    if len(weights) > len(sources):
        raise ValueError("there are more weights than members")
    members = []
    for source, weight in zip(sources, weights + [DEFAULT_WEIGHT] * len(sources), strict=False):
        phrase = source.lstrip("<>~")
        signs = source.removesuffix(phrase)
        members.append(
            Member(_phrase(phrase), ">" not in signs, "<" not in signs, "~" in signs, weight)
        )
    if not 2 <= len({member.words for member in members}) == len(members) <= MAX_MEMBERS:
        raise ValueError(f"a set needs 2 to {MAX_MEMBERS} members, all different")
    return tuple(members)


def _weight(source: str) -> int:
    if not source.isdecimal() or int(source) > FULL_WEIGHT:
        raise ValueError(f"a weight is a whole number from 0 to {FULL_WEIGHT}")
    return int(source)


class EntryParser:
    """Gathers entries in order. Mistakes raise `ValueError`."""

    def __init__(self) -> None:
        self.started = False
        self.sets: list[WordSet] = []
        self.kept: list[Phrase] = []
        self.patterns = PatternParser()
        self.endings: dict[str, str] = {}
        self.guards: dict[str, tuple[Guard, ...]] = {}

    def read(self, entry: str, line: int) -> None:
        head, equals, body = entry.partition("=")
        if not self.started:
            if entry != f"format {FORMAT}":
                raise ValueError(f"expected 'format {FORMAT}', the one that this release reads")
            self.started = True
        elif not equals:
            self._add_sets(entry, line)
        elif head.strip() == "keep":
            self.kept += map(_phrase, body.split(","))
        else:
            self._define(head.split(), body.strip())

    def _define(self, head: list[str], body: str) -> None:
        match head:
            case ["class", name]:
                self.patterns.define(name, body.split())
            case ["endings", name]:
                self.endings[name] = body
            case ["guard", name]:
                self.guards[name] = self._guards(body.split(";"))
            case _:
                raise ValueError("'=' follows 'keep', or a named class, endings or guard")

    def _guards(self, clauses: list[str]) -> tuple[Guard, ...]:
        guards: list[Guard] = []
        for clause in map(str.strip, clauses):
            kind, _, rest = clause.partition(" ")
            if kind in ("if", "unless", "avoid"):
                patterns = tuple(self.patterns.parse(rest))
                guards.append(Guard(kind == "if", patterns, marking_only=kind == "avoid"))
            elif clause in self.guards:
                guards += self.guards[clause]
            else:
                raise ValueError(f"no guard named '{clause}' is defined above")
        return tuple(guards)

    def _add_sets(self, entry: str, line: int) -> None:
        listing, *clauses = map(str.strip, entry.split(";"))
        margin = min((MARGINS[c] for c in clauses if c in MARGINS), default=DEFAULT_MARGIN)
        weighing = [clause for clause in clauses if clause.startswith("weights ")]
        weights = [_weight(each) for clause in weighing for each in clause.split()[1:]]
        every = self._guards([c for c in clauses if c not in (*MARGINS, *weighing, *_FLAGS)])
        guards = tuple(guard for guard in every if not guard.marking_only)
        cautions = tuple(guard for guard in every if guard.marking_only)
        term, modern = (flag in clauses for flag in _FLAGS)
        for form in self._forms(listing):
            members = _members(form, weights)
            self.sets.append(WordSet(members, guards, cautions, margin, term, modern, line))

    def _forms(self, listing: str) -> list[str]:
        """Expands braces in step: `a{/s}, b{/es}` gives `a, b` and `as, bes`."""
        parts = _BRACES.split(listing)
        options = [self.endings.get(part, part).split("/") for part in parts[1::2]]
        if len({len(option) for option in options}) > 1:
            raise ValueError("every pair of braces needs the same number of forms")
        forms = []
        for chosen in zip(*options, strict=True):
            parts[1::2] = chosen
            forms.append("".join(parts))
        return forms or [listing]
