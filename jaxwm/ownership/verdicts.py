"""The level that a verification is held to, and what it finds."""

from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Literal, NamedTuple

from jaxwm.errors import JaxwmError
from jaxwm.evidence.passages import Passage
from jaxwm.text.prose import Span

ALPHA = 1e-6
LEAST_ALPHA, MOST_ALPHA = 1e-100, 0.1

_STORED_SHARE = Fraction(3, 4)


def level_of(alpha: float, scanned: int = 1) -> Fraction:
    """Alpha as the decimal that the user wrote, not the float nearest to it."""
    if not LEAST_ALPHA <= alpha <= MOST_ALPHA:
        raise JaxwmError(f"Alpha must be between {LEAST_ALPHA} and {MOST_ALPHA}, not {alpha}.")
    if scanned < 1:
        raise JaxwmError(f"The number of documents scanned must be at least 1, not {scanned}.")
    return Fraction(str(alpha)) / scanned


class Tally(NamedTuple):
    """How many (owner, key, scheme) a verification tries in each mode."""

    stored: int
    blind: int

    def correction(self, stored: bool) -> Fraction:
        """What turns one such try's chance into a p-value for the whole verification."""
        if stored:
            return self.stored / _STORED_SHARE
        return max(1, self.blind) / (1 - _STORED_SHARE if self.stored else Fraction(1))


@dataclass(frozen=True)
class Match:
    """An owner whose mark is in a text.

    Attributes:
      p_value: Bounds the chance, over keys, that any innocent owner would be named on evidence
        this strong, counting everything that was tried.
      span: Where the mark is, in code points of the text as a reader sees it.
      mode: "stored" if a stored original helped, else "blind".
      mixed: Whether the mark shows only in what other recipients' copies leave unexplained.
      document: The name of the file that was marked, if known. So too `marked_at` (UTC) and the
        `fingerprint` that marking printed.
    """

    owner: str
    p_value: float
    span: Span
    mode: Literal["stored", "blind"]
    mixed: bool
    scheme: str
    key: str
    document: str | None
    marked_at: str | None
    fingerprint: str | None
    passage: Passage = field(repr=False)

    @property
    def slots(self) -> int:
        """How many places in the span count as evidence."""
        return self.agreeing + len(self.passage.others)

    @property
    def agreeing(self) -> int:
        """How many of them agree with the owner's targets."""
        return len(self.passage.agreeing)

    @property
    def by_chance(self) -> int:
        """About how many would agree for an innocent owner."""
        return self.passage.expected

    def as_json(self) -> dict[str, Any]:
        shown = {name: value for name, value in vars(self).items() if name != "passage"}
        counts = {"slots": self.slots, "agreeing": self.agreeing, "by_chance": self.by_chance}
        return shown | {"span": list(self.span)} | counts


@dataclass(frozen=True)
class Verdict:
    """The result of `verify`.

    Attributes:
      verdict: "too-short" means that no mark was found, and that none could be expected to be.
      matches: Strongest first, one for each owner.
      owners_tried: How many owners the text was checked against.
      text: What was read, without markup.
    """

    verdict: Literal["match", "no-match", "too-short"]
    matches: tuple[Match, ...]
    alpha: float
    owners_tried: int
    text: str = field(repr=False)

    @property
    def words(self) -> int:
        return len(self.text.split())

    @property
    def message(self) -> str:
        """The verdict in plain words."""
        if self.matches:
            names = [match.owner for match in self.matches]
            listed = " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
            return f"This text carries the mark{'s' * (len(names) > 1)} of {listed}."
        if self.verdict == "too-short":
            return (
                f"This text is too short to tell: its {self.words:,} words cannot hold enough "
                "evidence. That says nothing about where it came from."
            )
        if not self.owners_tried:
            return "No mark was found: there are no owners to check this text against."
        return (
            "No mark was found. That does not show that the text was never marked: a short "
            "excerpt or heavy rewriting can leave too little evidence."
        )

    def as_json(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            "message": self.message,
            "matches": [match.as_json() for match in self.matches],
            "alpha": self.alpha,
            "words": self.words,
            "owners_tried": self.owners_tried,
        }
