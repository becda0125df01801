"""What a scheme sees of a document, and what it hands back."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

Span = tuple[int, int]  # Start and end, in code points of `Prose.text`.
Progress = Callable[[int, int], None]  # Work done, and work in all.


@dataclass(frozen=True)
class Prose:
    """The text that a reader of a document sees, without its markup.

    Attributes:
      text: Blocks (paragraphs, headings, cells) are separated by a blank line.
      protected: Sorted, disjoint spans that the markup rules out for edits, such as code, links
        and headings. A copy may have lost its markup, so a verifier cannot count on them.
    """

    text: str
    protected: tuple[Span, ...] = ()


@dataclass(frozen=True, order=True)
class Edit:
    """Replaces `text[start:end]`."""

    start: int
    end: int
    replacement: str


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    """Applies edits that do not overlap, given in any order."""
    parts, cursor = [], 0
    for edit in sorted(edits):
        parts += [text[cursor : edit.start], edit.replacement]
        cursor = edit.end
    return "".join([*parts, text[cursor:]])
