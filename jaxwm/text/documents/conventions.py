"""Spans that writers mark by convention alone: addresses, maths, code, headings and quotations."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from jaxwm.text.prose import Span

FRONT_MATTER = re.compile(
    r"\A\s*(---|\+\+\+)[ \t]*\n(?=[ \t]*(?:#|\[|[\w\"'. -]{1,80}[:=])).*?\n(?:\1|\.\.\.)[ \t]*$",
    re.DOTALL | re.MULTILINE,
)

BRACKETED_MATHS = r"\\\((?:[^\\]|\\[^()])*+\\\)|\\\[(?:[^\\]|\\[^][])*+\\\]"

# Each stops at its own opening mark, which keeps the search linear on unbalanced input.
_INLINE = re.compile(
    r"""
      `[^`\n]+(?:\n[^`\n]+)?`                                     # code
    | \$\$[^$]{1,2000}\$\$
    | \$(?![\s$])[^$\n]+(?:\n[^$\n]+)?(?<!\s)\$(?!\d)             # maths, but not two prices
    | \\begin\{(?:[^\\]|\\(?!begin\{|end\{))*+\\end\{\w+\*?\}
    | \{\{[^{}]*\}\} | \{%[^{}]*%\} | \[\[[^][]*\]\]              # templates and wiki links
    | </?[A-Za-z][^<>\n]*>
    | """
    + BRACKETED_MATHS,
    re.VERBOSE,
)
# URLs, e-mail addresses, host and file names, paths, handles, tags and snake_case names.
_ADDRESS = re.compile(
    r"(?<![^\s—])(?=[^\s—]*?(?:://|[@#]\w|\w\.[a-z]{2}|\w/\w+/|[^\W_]_[^\W_]|\\\w))[^\s—]+"
)
_FENCED = re.compile(r"^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)", re.DOTALL | re.MULTILINE)
_MARKED_LINE = re.compile(
    r"^[ \t]*(?:>|#{1,6} |=+ ).*|^.+\n[ \t]*([-=~^*])\1{2,}[ \t]*$", re.MULTILINE
)
_LIST_ITEM = re.compile(r"\s*(?:[-*+•]|\(?\w{1,2}[.)])\s")
_SENTENCE_END = re.compile(r"[.!?…:;,—][\"'”’)\]*_ ]*$")
_CHAPTER = re.compile(r"(?i:chapter|part|book|section|appendix) (?:\d+|[IVXLC]+)[.:]")
_HEADING_WORDS = 14
_HEADING_CHARACTERS = 120


def inline_spans(text: str) -> Iterator[Span]:
    for pattern in (_INLINE, _ADDRESS):
        yield from (match.span() for match in pattern.finditer(text))


def layout_spans(text: str) -> Iterator[Span]:
    """Front matter, code, block quotations and underlined headings of plain text."""
    for pattern in (FRONT_MATTER, _FENCED, _MARKED_LINE):
        yield from (match.span() for match in pattern.finditer(text))
    yield from _indented_blocks(text)


def heading_spans(text: str) -> Iterator[Span]:
    """Short lines that stand alone and are not sentences."""
    lines = text.rstrip().split("\n")
    start, previous = 0, ""
    for line, following in zip(lines, lines[1:], strict=False):
        if _is_heading(previous, line.strip(), following.strip()):
            yield start, start + len(line)
        start, previous = start + len(line) + 1, line.strip()


def _is_heading(previous: str, line: str, following: str) -> bool:
    if not 0 < len(line) <= _HEADING_CHARACTERS or len(line.split()) > _HEADING_WORDS:
        return False
    if _CHAPTER.fullmatch(line + "."):
        return True
    if previous and not _SENTENCE_END.search(previous[-8:]):
        return False
    if following and (following[0].islower() or len(line) > 0.7 * len(following)):
        return False
    if line.isupper() or _CHAPTER.match(line) or (line.istitle() and " " in line):
        return True
    return line[0].isalnum() and not line[0].islower() and not _SENTENCE_END.search(line)


def _indented_blocks(text: str) -> Iterator[Span]:
    """Lines set in from the usual margin, other than first lines of paragraphs and list items."""
    lines = text.split("\n")
    margin = _usual_margin(lines)
    start, index = 0, 0
    for indented, group in groupby(lines, lambda line: _indent(line) >= margin + 2):
        run = list(group)
        end = start + sum(len(line) + 1 for line in run)
        before = lines[index - 1].strip() if index else ""
        index += len(run)
        after = lines[index].strip() if index < len(lines) else ""
        set_apart = before.endswith(":") or (not before and (len(run) > 1 or not after))
        if indented and set_apart and not _LIST_ITEM.match(run[0]):
            yield start, end - 1
        start = end


def _usual_margin(lines: list[str]) -> int:
    """The least indent that a fair share of the text has, so that long listings do not set it."""
    characters: Counter[int] = Counter()
    for line in lines:
        characters[_indent(line)] += len(line.strip())
    total = characters.total()
    return min((indent for indent, n in characters.items() if n >= total / 10), default=0)


def _indent(line: str) -> int:
    content = line.lstrip()
    return len(line[: -len(content)].expandtabs(4)) if content else 0
