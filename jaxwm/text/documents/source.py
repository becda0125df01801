"""A file's characters as parsers see them, and the way back to its bytes."""

import codecs
import html
import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from jaxwm.errors import JaxwmError
from jaxwm.text.prose import Edit, apply_edits

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")


class Source:
    """Decoded text. `text` has no byte-order mark and only "\\n" line ends; `patched` has both."""

    def __init__(self, raw: str, encoding: str = "utf-8") -> None:
        self._raw = raw
        self._encoding = encoding
        self._skipped = int(raw.startswith("\ufeff"))
        self.text = raw[self._skipped :].replace("\r\n", "\n").replace("\r", "\n")

    def can_encode(self, text: str) -> bool:
        return text.encode(self._encoding, "ignore").decode(self._encoding) == text

    def patched(self, splices: Sequence[Edit]) -> bytes:
        """The file's bytes after `splices`, whose offsets count in `text`."""
        moved = [replace(s, start=self._offset(s.start), end=self._offset(s.end)) for s in splices]
        return apply_edits(self._raw, moved).encode(self._encoding)

    def _offset(self, position: int) -> int:
        return self._skipped + position + bisect_left(self._two_character_line_ends, position)

    @cached_property
    def _two_character_line_ends(self) -> list[int]:
        matches = re.finditer("\r\n", self._raw)
        return [match.start() - self._skipped - index for index, match in enumerate(matches)]


def escape_markup(prose: str) -> str:
    """For HTML and XML. Character references are right whatever encoding the file declares."""
    return html.escape(prose, quote=False).encode("ascii", "xmlcharrefreplace").decode()


def encoding_of(data: bytes) -> str:
    """A codec that leaves any byte-order mark in the text."""
    import chardet

    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)["encoding"]
    if found is None:
        raise JaxwmError("The file is binary, not text.")
    utf16 = "utf-16-be" if data.startswith(codecs.BOM_UTF16_BE) else "utf-16-le"
    return {"utf-8-sig": "utf-8", "utf-16": utf16}.get(found.lower(), found)


def decode(data: bytes) -> Source:
    encoding = encoding_of(data)
    try:
        return Source(data.decode(encoding), encoding)
    except UnicodeDecodeError as error:
        raise damaged(error.start) from error


def damaged(position: int) -> JaxwmError:
    return JaxwmError(
        f"The file is damaged, or is not UTF-8, UTF-16 or Windows-1252 text (see byte "
        f"{position:,}). Save it again as UTF-8."
    )
