"""Conditions on the tokens around a member. Frozen with lexicon format 1."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from jaxwm.schemes.keyed.tokens import EDGE, PUNCTUATION

_LONGEST_GAP = 12  # Tokens that "..." stands for, at most.


class Item(NamedTuple):
    """What one neighbouring token may be."""

    words: frozenset[str]
    endings: tuple[str, ...]
    negated: bool = False

    def admits(self, word: str) -> bool:
        found = word in self.words or (word.endswith(self.endings) and word not in PUNCTUATION)
        return found != self.negated


# Items with their offsets: negative from the member's start, and otherwise from its end.
Pattern = tuple[tuple[int, Item], ...]


class Guard(NamedTuple):
    """Holds where one of the patterns matches or, if not `wanted`, where none does."""

    wanted: bool
    patterns: tuple[Pattern, ...]
    marking_only: bool = False

    def holds(self, words: Sequence[str], start: int, end: int) -> bool:
        for pattern in self.patterns:
            for offset, item in pattern:
                at = offset + (start if offset < 0 else end)
                if not item.admits(words[at] if 0 <= at < len(words) else EDGE):
                    break
            else:
                return self.wanted
        return not self.wanted

    @property
    def reach(self) -> int:
        """The most tokens that it looks at on either side."""
        return max((max(-at, at + 1) for each in self.patterns for at, _ in each), default=0)


class PatternParser:
    """Reads patterns, which may name the classes defined so far. Mistakes raise `ValueError`."""

    def __init__(self) -> None:
        self.classes: dict[str, Item] = {}
        self._items: dict[str, Item] = {}

    def define(self, name: str, options: Sequence[str]) -> None:
        self.classes[name] = self._merge(options, negated=False)
        self._items.clear()

    def parse(self, source: str) -> Iterator[Pattern]:
        """Reads `@be _ to|for / _ ... or`, giving one pattern for each length of a gap."""
        for part in map(str.strip, source.split("/")):
            if part.split().count("_") != 1 or part == "_" or part.count("...") > 1:
                raise ValueError(f"the pattern '{part}' needs a '_', a neighbour, one gap at most")
            for length in range(_LONGEST_GAP + 1 if "..." in part else 1):
                yield self._pattern(part.replace("...", " !. " * length).split())

    def _pattern(self, items: list[str]) -> Pattern:
        """Puts the next token first and then the previous ones, since they rule out the most."""
        middle = items.index("_")
        after = list(enumerate(map(self._item, items[middle + 1 :])))
        before = [(-n, self._item(items[middle - n])) for n in range(1, middle + 1)]
        return (*after[:1], *before, *after[1:])

    def _item(self, source: str) -> Item:
        if source not in self._items:
            self._items[source] = self._merge(source.removeprefix("!").split("|"), source[0] == "!")
        return self._items[source]

    def _merge(self, options: Sequence[str], negated: bool) -> Item:
        """Joins words, `*endings` and `@classes`."""
        words, endings = set[str](), list[str]()
        for option in options:
            if option.startswith("@"):
                if option[1:] not in self.classes:
                    raise ValueError(f"no class named '{option[1:]}' is defined above")
                words |= self.classes[option[1:]].words
                endings += self.classes[option[1:]].endings
            elif option.startswith("*"):
                endings.append(option[1:])
            else:
                words.add(option)
        return Item(frozenset(words), tuple(endings), negated)
