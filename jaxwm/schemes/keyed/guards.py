"""Conditions on the tokens around a member. Frozen with lexicon format 1."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from jaxwm.schemes.keyed.tokens import EDGE, PUNCTUATION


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
        return max(max(-at, at + 1) for pattern in self.patterns for at, _ in pattern)


def parse_item(options: Sequence[str], classes: Mapping[str, Item], negated: bool = False) -> Item:
    """Merges words, `*endings` and `@classes`."""
    words, endings = set[str](), list[str]()
    for option in options:
        if option.startswith("@"):
            if option[1:] not in classes:
                raise ValueError(f"no class named '{option[1:]}' is defined above")
            words |= classes[option[1:]].words
            endings += classes[option[1:]].endings
        elif option.startswith("*"):
            endings.append(option[1:])
        else:
            words.add(option)
    return Item(frozenset(words), tuple(endings), negated)


def parse_pattern(source: str, classes: Mapping[str, Item]) -> Pattern:
    """Reads a pattern such as `@be _ to|for`, with the nearest neighbours first."""
    items = source.split()
    if items.count("_") != 1 or len(items) < 2:
        raise ValueError(f"the pattern '{source.strip()}' needs one '_' and a neighbour")
    middle = items.index("_")
    return tuple(
        (
            n - middle - (n > middle),
            parse_item(items[n].removeprefix("!").split("|"), classes, items[n][0] == "!"),
        )
        for n in sorted(range(len(items)), key=lambda n: abs(n - middle))[1:]
    )
