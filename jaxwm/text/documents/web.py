"""HTML and XHTML."""

import re
from html.parser import HTMLParser

from jaxwm.errors import JaxwmError
from jaxwm.text.documents.builder import shift
from jaxwm.text.documents.document import Document
from jaxwm.text.documents.elements import Flow
from jaxwm.text.documents.limits import MAX_MARKUP, check_limit
from jaxwm.text.documents.plain import TextWriter
from jaxwm.text.documents.source import Source, escape_markup


def read_html(source: Source) -> Document:
    check_limit(source.text.count("<") + source.text.count("&"), MAX_MARKUP, "tags and entities")
    if re.search(r"<!ENTITY\s", source.text):
        raise JaxwmError("The document declares its own XML entities, which are not supported.")
    flow = Flow()
    feed_html(flow, source.text, 0)
    return Document("html", flow.builder.finish(), flow.builder.pieces, _HtmlWriter(source))


def feed_html(flow: Flow, markup: str, start: int | None) -> None:
    """Passes `markup`, which stands at `start` in the source, through `flow`."""
    try:
        # The line end flushes the last text. `close` would add only an unfinished tag, which
        # browsers drop too, and takes quadratic time over one in some Python versions.
        _Parser(flow, markup, start).feed(markup + "\n")
    except AssertionError as error:  # How HTMLParser reports a bad declaration.
        raise JaxwmError(f"The HTML is damaged: {error}.") from error


def line_starts(text: str) -> list[int]:
    return [0, *(match.end() for match in re.finditer("\n", text))]


class _Parser(HTMLParser):
    def __init__(self, flow: Flow, markup: str, start: int | None) -> None:
        super().__init__()
        self._flow, self._markup, self._start = flow, markup, start
        self._lines = line_starts(markup)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._flow.start(tag.rpartition(":")[2] if tag.endswith(":math") else tag, dict(attrs))

    def handle_endtag(self, tag: str) -> None:
        self._flow.end(tag.rpartition(":")[2] if tag.endswith(":math") else tag)

    def handle_comment(self, data: str) -> None:
        self._flow.builder.barrier()

    def handle_data(self, data: str) -> None:
        line, column = self.getpos()
        start = self._lines[line - 1] + column
        # `data` has its entities resolved, so take the same stretch from the source.
        end = start + 1 if self._markup.startswith("<", start) else self._markup.find("<", start)
        self._flow.text(self._markup[start : None if end < 0 else end], shift(self._start, start))


class _HtmlWriter(TextWriter):
    def escape(self, prose: str) -> str:
        return escape_markup(prose)
