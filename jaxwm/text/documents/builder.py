"""Collects a document's prose, and where each piece of it stands in the source."""

import html
import re
from collections.abc import Hashable, Iterable
from typing import NamedTuple

from jaxwm.text.documents import conventions
from jaxwm.text.documents.limits import MAX_CHARACTERS, MAX_MARKUP, check_limit
from jaxwm.text.prose import Edit, Prose, Span, apply_edits

_INVISIBLE = re.compile("[\u00ad\u200b\u2060\ufeff]")
_ENTITY = re.compile(r"&(?:#[0-9]{1,8}|#[xX][0-9a-fA-F]{1,8}|[A-Za-z][A-Za-z0-9]{1,31});?")


class Piece(NamedTuple):
    """Prose that can be edited.

    It is a copy of its source if the two are as long, and else stands for all of it, as a
    character does for its entity. One edit may span neighbouring pieces of equal `style`.
    """

    start: int
    end: int
    source_start: int
    source_end: int
    style: Hashable


class Builder:
    """A reader sets `style` and `protect`, then adds the text to which they apply."""

    def __init__(self) -> None:
        self.style: Hashable = None
        self.protect = False
        self.pieces: list[Piece] = []
        self._parts: list[str] = []
        self._protected: list[Span] = []
        self._length = 0
        self._barriers = 0
        self._pending_newlines = 0
        self._pending_space: tuple[Span | None, Hashable] | None = None

    def copy(self, text: str, start: int | None = None) -> None:
        """Adds text that stands letter for letter at `start`. Without one it cannot be edited."""
        for index, part in enumerate(_INVISIBLE.split(text)):
            if index:
                self.barrier()
            self._add(part, None if start is None else (start, start + len(part)))
            start = None if start is None else start + len(part) + 1

    def unescape(self, raw: str, start: int | None) -> None:
        """Like `copy`, for source that may hold entities."""
        cursor = 0
        for match in _ENTITY.finditer(raw):
            self.copy(raw[cursor : match.start()], shift(start, cursor))
            span = None if start is None else (start + match.start(), start + match.end())
            self.stand_in(html.unescape(match[0]), span)
            cursor = match.end()
        self.copy(raw[cursor:], shift(start, cursor))

    def stand_in(self, text: str, source: Span | None) -> None:
        """Adds a character that the source spells another way."""
        if _INVISIBLE.fullmatch(text):
            self.barrier()
        else:
            self._add(text, source if len(text) == 1 else None)

    def space(self, source: Span | None = None) -> None:
        """Adds one space, unless the line starts or ends here or already has one."""
        if self._pending_space is not None:
            self.barrier()
        elif self._parts and not self._parts[-1].endswith(" "):
            self._pending_space = (None if self.protect else source, self._look())

    def end_line(self) -> None:
        self._pending_newlines = min(self._pending_newlines + 1, 2)

    def end_block(self) -> None:
        self._pending_newlines = 2

    def barrier(self) -> None:
        """Notes something that is not prose, such as a picture, which no edit may span."""
        self._barriers += 1

    def finish(self, protected: Iterable[Span] = ()) -> Prose:
        text, known = self.text, _merged([*self._protected, *protected])
        # A "$" or a "`" inside code must not pair with one outside it.
        rest = apply_edits(text, (Edit(start, end, " " * (end - start)) for start, end in known))
        evident = [*conventions.inline_spans(rest), *conventions.heading_spans(text)]
        return Prose(text, _merged([*known, *evident]))

    @property
    def text(self) -> str:
        return "".join(self._parts)

    def _look(self) -> Hashable:
        return self.style, self._barriers

    def _add(self, text: str, source: Span | None) -> None:
        if not text:
            return
        if self._pending_newlines and self._parts:
            self._append("\n" * self._pending_newlines, None, None)
        elif self._pending_space is not None:
            self._append(" ", *self._pending_space)
        self._pending_newlines, self._pending_space = 0, None
        if self.protect:
            self._protect(self._length, self._length + len(text))
        self._append(text, None if self.protect else source, self._look())

    def _protect(self, start: int, end: int) -> None:
        if self._protected and self._protected[-1][1] == start - 1 and self._parts[-1] == " ":
            start = self._protected.pop()[0]
        self._protected.append((start, end))

    def _append(self, text: str, source: Span | None, style: Hashable) -> None:
        end = self._length + len(text)
        check_limit(end, MAX_CHARACTERS, "characters of text")
        check_limit(len(self._parts), MAX_MARKUP, "pieces of markup")
        if source is not None:
            self.pieces.append(Piece(self._length, end, *source, style))
        self._parts.append(text)
        self._length = end


def shift(start: int | None, by: int) -> int | None:
    return None if start is None else start + by


def _merged(spans: Iterable[Span]) -> tuple[Span, ...]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return tuple(merged)
