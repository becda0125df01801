"""Plain text."""

from collections.abc import Sequence

from jaxwm.text.documents import conventions
from jaxwm.text.documents.builder import Builder
from jaxwm.text.documents.document import Document
from jaxwm.text.documents.source import Source
from jaxwm.text.prose import Edit


class TextWriter:
    """Writes prose as it is. Formats with markup narrow `allows` or extend `escape`."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self.text = source.text

    def allows(self, old: str, new: str) -> bool:
        return self._source.can_encode(self.escape(new))

    def escape(self, prose: str) -> str:
        return prose

    def patched(self, splices: Sequence[Edit]) -> bytes:
        return self._source.patched(splices)


def read_plain(source: Source) -> Document:
    builder = Builder()
    builder.copy(source.text, 0)
    prose = builder.finish(conventions.layout_spans(builder.text))
    return Document("text", prose, builder.pieces, TextWriter(source))
