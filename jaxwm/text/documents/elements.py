"""What HTML elements mean for prose. Markdown is read as the elements that it renders to."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from jaxwm.text.documents.builder import Builder, shift
from jaxwm.text.documents.limits import check_depth

Attributes = Mapping[str, str | None]


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


_HEADINGS = _names("h1 h2 h3 h4 h5 h6 hgroup caption legend summary th")
_BLOCKS = _HEADINGS | _names(
    "address article aside blockquote body center dd details dialog div dl dt fieldset figcaption "
    "figure footer form header hr li main menu nav ol option p pre section table tbody td textarea "
    "tfoot thead tr ul xmp"
)
_VOID = _names("area base br col embed hr img input link meta param source track wbr")
_HIDDEN = _names(
    "annotation annotation-xml desc iframe metadata noscript script style template title xml"
)
_PREFORMATTED = _names("pre textarea xmp")
_PROTECTED = (_HEADINGS | _PREFORMATTED) | _names(
    "abbr address blockquote button cite code del dfn ins kbd label math nav q s samp select "
    "strike svg time tt var"
)
_WHOLE_PAGE = _names("html body main article")
_PROTECTED_ROLE = re.compile(
    r"(?i)(?:\w+[-_:])?(?:mso)?(?:intense|block|pull|sub|source)?"
    r"(?:title|heading\d?|quote|quotation|epigraph|verse|math|mathjax|katex|code|notranslate)"
    r"|se:name\S*"
)
# The open elements that a start tag ends, where end tags are left out.
_ENDS = {
    "li": _names("li"),
    "dd": _names("dd dt"),
    "dt": _names("dd dt"),
    "td": _names("td th"),
    "th": _names("td th"),
    "tr": _names("td th tr caption"),
    "tbody": _names("td th tr thead tbody caption"),
    "option": _names("option"),
}
_NOT_DISPLAYED = re.compile(r"display\s*:\s*none")
# White space, other than the single spaces between words that need no collapsing.
_COLLAPSIBLE = re.compile(r"[ \t\n\f]{2,}|[\t\n\f]|\A | \Z")


class _Element(NamedTuple):
    tag: str
    style: int
    hidden: bool
    protected: bool
    preformatted: bool


class Flow:
    """Follows start tags, end tags and text, and adds to `builder` what a browser would show."""

    def __init__(self) -> None:
        self.builder = Builder()
        self._open = [_Element("", 0, False, False, False)]
        self._open_tags: Counter[str] = Counter()
        self._styles: dict[tuple[int, str, str], int] = {}

    @property
    def hidden(self) -> bool:
        return self._open[-1].hidden

    @property
    def in_cell(self) -> bool:
        return self._open[-1].tag in ("td", "th")

    def start(self, tag: str, attributes: Attributes) -> None:
        if tag in _BLOCKS:
            while (block := self._innermost_block()) == "p" or block in _ENDS.get(tag, ()):
                self.end(block)
        if tag not in _VOID:
            check_depth(len(self._open))
            self._open.append(self._child(self._open[-1], tag, attributes))
            self._open_tags[tag] += 1
        if tag in _VOID or self.hidden:
            self.builder.barrier()
        self._boundary(tag)
        self._apply()

    def end(self, tag: str) -> None:
        if not self._open_tags[tag]:
            return
        self._boundary(tag)
        while True:
            ended = self._open.pop().tag
            self._open_tags[ended] -= 1
            if ended == tag:
                return self._apply()

    def text(self, raw: str, start: int | None) -> None:
        """Adds character data, with its entities still spelled out, that stands at `start`."""
        if self.hidden:
            return
        cursor = 0
        for match in () if self._open[-1].preformatted else _COLLAPSIBLE.finditer(raw):
            self.builder.unescape(raw[cursor : match.start()], shift(start, cursor))
            cursor = match.end()
            self.builder.space(None if start is None else (start + match.start(), start + cursor))
        self.builder.unescape(raw[cursor:], shift(start, cursor))

    def _child(self, parent: _Element, tag: str, attributes: Attributes) -> _Element:
        look = parent.style, tag, repr(attributes)
        return _Element(
            tag,
            self._styles.setdefault(look, len(self._styles) + 1),
            parent.hidden or _is_hidden(tag, attributes),
            parent.protected or _is_protected(tag, attributes),
            parent.preformatted or tag in _PREFORMATTED,
        )

    def _innermost_block(self) -> str:
        return next((each.tag for each in reversed(self._open) if each.tag in _BLOCKS), "")

    def _boundary(self, tag: str) -> None:
        if tag in _BLOCKS and not self.hidden:
            self.builder.end_block()
        elif tag == "br" and not self.hidden:
            self.builder.end_line()

    def _apply(self) -> None:
        self.builder.style, self.builder.protect = self._open[-1].style, self._open[-1].protected


def _is_hidden(tag: str, attributes: Attributes) -> bool:
    if tag in _WHOLE_PAGE:  # Scripts reveal these once the page has loaded.
        return False
    unseen = "hidden" in attributes or _NOT_DISPLAYED.search(attributes.get("style") or "")
    return tag in _HIDDEN or bool(unseen)


def _is_protected(tag: str, attributes: Attributes) -> bool:
    if tag in _PROTECTED or (tag == "a" and "href" in attributes):
        return True
    if tag in _WHOLE_PAGE or not attributes:
        return False
    roles = " ".join(attributes.get(name) or "" for name in ("class", "role", "epub:type"))
    return attributes.get("translate") == "no" or any(map(_PROTECTED_ROLE.fullmatch, roles.split()))
