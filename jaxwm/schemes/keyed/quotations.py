"""Where a text quotes someone. Frozen with lexicon format 1, since blind weights depend on it.

A mark opens or closes by what stands around it, so straight and curly marks read alike.
"""

import re
from collections.abc import Iterator

from jaxwm.text.prose import Span

# A quotation that lacks a mark is taken to be about this many characters long, at most.
_LONGEST = 2000
_DOUBLE = re.compile(r'["“”„«»]')
_SINGLE = re.compile(
    r"(?P<opens>(?<![^\s(\[—–\-\"“_*])['‘’](?!(?:tis|twas|em|til|cause|n|\d0s)\b)(?=[\w\"“(\[*]))"
    r"|(?<=\S)['’](?![^\W_])",
    re.IGNORECASE,
)


def quotations(text: str) -> list[Span]:
    """Spans between quotation marks. They may overlap, and err on the side of too much."""
    return [*_double(text), *_single(text)]


def _opens(text: str, at: int, inside: bool) -> bool:
    before, after = text[at - 1 : at] or " ", text[at + 1 : at + 2] or " "
    if before.isspace() != after.isspace():
        return before.isspace()
    if before.isalnum() != after.isalnum():
        return after.isalnum()
    return not inside


def _unclosed(text: str, start: int, limit: int) -> Span:
    """A speech of several paragraphs opens each one, and closes only the last."""
    end = text.find("\n\n", start + _LONGEST, limit)
    return start, limit if end < 0 else end


def _double(text: str) -> Iterator[Span]:
    start, previous = None, 0
    for match in _DOUBLE.finditer(text):
        at = match.start()
        if _opens(text, at, start is not None):
            if start is not None:
                yield _unclosed(text, start, at)
            start = at
        elif start is not None:
            yield start, at + 1
            start = None
        elif not text[at - 1].isdigit():  # An excerpt that begins in mid-speech, and not inches.
            yield max(previous, at - _LONGEST), at + 1
        previous = at + 1
    if start is not None:
        yield _unclosed(text, start, len(text))


def _single(text: str) -> Iterator[Span]:
    start, closed = None, False
    for match in _SINGLE.finditer(text):
        at = match.start()
        if match["opens"]:
            if start is not None and not closed:
                yield start, min(at, start + _LONGEST)
            start, closed = at, False
        elif start is not None and (not closed or at - start < _LONGEST):
            yield start, at + 1
            # After an "s" this may be a possessive, and the true end still to come.
            start, closed = start if text[at - 1] in "sS" else None, True
    if start is not None and not closed:
        yield start, min(len(text), start + _LONGEST)
