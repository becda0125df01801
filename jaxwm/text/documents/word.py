"""DOCX: the body, then footnotes and endnotes. Only the content of text elements is rewritten."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from jaxwm.errors import JaxwmError
from jaxwm.text.documents.builder import Builder
from jaxwm.text.documents.document import Document
from jaxwm.text.documents.source import Source, escape_markup
from jaxwm.text.documents.word_package import Package
from jaxwm.text.documents.word_styles import (
    Styles,
    is_hidden,
    is_monospaced,
    is_typescript,
    look_of,
)
from jaxwm.text.documents.xmltree import Node
from jaxwm.text.prose import Edit, Span, apply_edits

_SILENT = frozenset(
    {"pPr", "rPr", "proofErr", "lastRenderedPageBreak", "bookmarkStart", "bookmarkEnd"}
)
# A Fallback repeats its Choice for older programs. Editing one would make the two disagree.
_NOT_PROSE = frozenset({"del", "moveFrom", "Fallback", "rt"})
_PROTECTED = frozenset({"ins", "moveTo", "hyperlink", "fldSimple", "oMath", "AlternateContent"})
_CHARACTERS = {"tab": "\t", "ptab": "\t", "noBreakHyphen": "-"}
_GENERATED_CONTROLS = ("dataBinding", "showingPlcHdr", "docPartObj", "citation", "bibliography")
_START_TAG = re.compile(r"""<(?:[^"'>]+|"[^"]*"|'[^']*')*+>""")


class _Part(NamedTuple):
    name: str
    source: Source
    start: int  # Offsets count through all parts, one after another.


def read_docx(data: bytes) -> Document:
    package = Package(data)
    main = package.related("", "officeDocument")
    if main is None:
        raise JaxwmError("The file is a zip, but not a Word document.")
    styles = package.related(main, "styles")
    reader = _Reader(Styles(package.parse(styles)[1] if styles else None))
    for name in filter(
        None, [main, *(package.related(main, n) for n in ("footnotes", "endnotes"))]
    ):
        reader.read_part(name, *package.parse(name))
    writer = _WordWriter(package, reader.parts, reader.texts)
    return Document("docx", reader.builder.finish(), reader.builder.pieces, writer)


class _Reader:
    def __init__(self, styles: Styles) -> None:
        self.builder = Builder()
        self.parts: list[_Part] = []
        self.texts: list[Span] = []  # The content of each text element.
        self._styles = styles
        self._typescript = False
        self._open_fields = 0
        self._open_comments: set[str | None] = set()
        self._text_boxes: list[tuple[Node, bool]] = []

    def read_part(self, name: str, source: Source, root: Node) -> None:
        if root.name not in ("document", "footnotes", "endnotes"):
            raise JaxwmError("The file is an Office file, but not a Word document.")
        start = sum(len(part.source.text) for part in self.parts)
        self.parts.append(_Part(name, source, start))
        self._typescript = is_typescript(root)
        self._read_children(root, False)

    def _read_children(self, node: Node, protected: bool) -> None:
        for child in node.children:
            if child.name == "t":
                self._read_text(child, protected)
            elif child.name == "r":
                self._read_run(child, protected)
            elif child.name == "p":
                self._read_paragraph(child, protected)
            elif child.name not in _SILENT:
                self._read_other(child, protected)

    def _read_paragraph(self, paragraph: Node, protected: bool) -> None:
        self._read_children(paragraph, protected or self._styles.protects_paragraph(paragraph))
        self.builder.end_block()
        boxes, self._text_boxes = self._text_boxes, []
        for box in boxes:  # After their paragraph, so that they do not cut a sentence in two.
            self._read_children(*box)

    def _read_run(self, run: Node, protected: bool) -> None:
        self.builder.style = look_of(run)
        if is_hidden(run):
            run = Node("r", {}, 0, children=list(run.find_all("fldChar")))
            self.builder.barrier()
        code = is_monospaced(run) and not self._typescript
        self._read_children(run, protected or code or self._styles.protects_run(run))

    def _read_text(self, node: Node, protected: bool) -> None:
        _, source, base = self.parts[-1]
        tag = _START_TAG.match(source.text, node.start)
        start = tag.end() if tag else node.end
        raw = source.text[start : node.end]
        self.builder.protect = protected or bool(self._open_fields or self._open_comments)
        if "<" in raw:  # A comment or a CDATA section.
            self.builder.unescape(re.sub(r"<!\[CDATA\[|\]\]>|<[^<>]*>", "", raw), None)
        else:
            self.texts.append((base + start, base + node.end))
            self.builder.unescape(raw, base + start)

    def _read_other(self, node: Node, protected: bool) -> None:
        self.builder.barrier()
        if node.name == "fldChar":
            step = {"begin": 1, "end": -1}.get(node.get("fldCharType") or "", 0)
            self._open_fields = max(self._open_fields + step, 0)
        elif node.name == "commentRangeStart":
            self._open_comments.add(node.get("id"))
        elif node.name in ("commentRangeEnd", "commentReference"):
            self._open_comments.discard(node.get("id"))
        elif node.name in ("br", "cr"):
            self.builder.end_line()
        elif node.name in _CHARACTERS:
            self.builder.protect = protected
            self.builder.copy(_CHARACTERS[node.name])
        elif node.name == "txbxContent":
            self._text_boxes.append((node, protected))
        elif node.name not in _NOT_PROSE:
            self._read_children(node, protected or node.name in _PROTECTED or _is_generated(node))
            self.builder.barrier()


def _is_generated(node: Node) -> bool:
    """Whether this is a content control that Word fills in."""
    return node.name == "sdt" and any(node.find("sdtPr", name) for name in _GENERATED_CONTROLS)


class _WordWriter:
    def __init__(self, package: Package, parts: list[_Part], texts: list[Span]) -> None:
        self._package, self._parts, self._texts = package, parts, sorted(texts)
        self.text = "".join(part.source.text for part in parts)

    def allows(self, old: str, new: str) -> bool:
        return True

    def escape(self, prose: str) -> str:
        return escape_markup(prose)

    def patched(self, splices: Sequence[Edit]) -> bytes:
        changed = {}
        splices = sorted([*splices, *self._space_attributes(sorted(splices))])
        for part, group in groupby(splices, self._part_of):
            changed[part.name] = part.source.patched([_moved(s, -part.start) for s in group])
        return self._package.replaced(changed)

    def _space_attributes(self, splices: Sequence[Edit]) -> Iterator[Edit]:
        """Word drops a space at either end of a text element unless told to preserve it."""
        for (start, end), group in groupby(splices, self._text_of):
            content = apply_edits(self.text[start:end], [_moved(s, -start) for s in group])
            tag = self.text[self.text.rfind("<", 0, start) : start]
            if content != content.strip(" ") and "xml:space" not in tag:
                yield Edit(start - 1, start - 1, ' xml:space="preserve"')

    def _part_of(self, splice: Edit) -> _Part:
        return next(part for part in reversed(self._parts) if part.start <= splice.start)

    def _text_of(self, splice: Edit) -> Span:
        return self._texts[bisect_right(self._texts, splice.start, key=lambda span: span[0]) - 1]


def _moved(splice: Edit, by: int) -> Edit:
    return Edit(splice.start + by, splice.end + by, splice.replacement)
