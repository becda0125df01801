"""Conditions on the tokens around a member. Frozen with lexicon format 1."""

from collections.abc import Iterator, Mapping, Sequence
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


def parse_patterns(source: str, classes: Mapping[str, Item]) -> Iterator[Pattern]:
    """Reads patterns such as `@be _ to|for / _ ... or`, giving one for each length of a gap."""
    for part in map(str.strip, source.split("/")):
        if part.split().count("_") != 1 or part == "_" or part.count("...") > 1:
            raise ValueError(f"the pattern '{part}' needs one '_', a neighbour and one gap at most")
        for length in range(_LONGEST_GAP + 1 if "..." in part else 1):
            yield _pattern(part.replace("...", " !. " * length).split(), classes)


def _pattern(items: list[str], classes: Mapping[str, Item]) -> Pattern:
    """Puts the nearest neighbours first, since they rule out the most."""
    middle = items.index("_")
    return tuple(
        (
            n - middle - (n > middle),
            parse_item(items[n].removeprefix("!").split("|"), classes, items[n][0] == "!"),
        )
        for n in sorted(range(len(items)), key=lambda n: abs(n - middle))[1:]
    )
