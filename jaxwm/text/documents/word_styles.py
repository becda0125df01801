"""What Word's paragraph and run properties mean for prose."""

import re
from collections.abc import Hashable

from jaxwm.text.documents.limits import MAX_DEPTH
from jaxwm.text.documents.xmltree import Node

_PROTECTED_STYLE = re.compile(
    r"heading|title|caption|quot(?:e|ation)|block ?text|epigraph|\bverse|\bcit(?:e|ation)|\btoc"
    r"|code|verbatim|preformatted|source text|macro|html (?:keyboard|sample|typewriter|variable)"
    r"|hyperlink|bibliography|equation",
    re.IGNORECASE,
)
_MONOSPACED = re.compile(r"courier|consol|\bmono\b|menlo|monaco|\bcode\b", re.IGNORECASE)
_BODY_TEXT_LEVEL = "9"
# Word splits runs over these, though a reader sees no difference.
_UNSEEN_PROPERTIES = frozenset({"lang", "noProof", "webHidden"})


class Styles:
    def __init__(self, root: Node | None) -> None:
        styles = root.find_all("style") if root else ()
        self._styles = {style.get("styleId"): style for style in styles}
        self._protects: dict[str | None, bool] = {None: False}

    def protects_paragraph(self, paragraph: Node) -> bool:
        return _is_outline(paragraph) or self._protects_style(paragraph.value("pPr", "pStyle"))

    def protects_run(self, run: Node) -> bool:
        tracked = run.find("rPr", "rPrChange") is not None
        return tracked or self._protects_style(run.value("rPr", "rStyle"))

    def _protects_style(self, style_id: str | None) -> bool:
        if style_id not in self._protects:
            self._protects[style_id] = self._inherits_protection(style_id)
        return self._protects[style_id]

    def _inherits_protection(self, style_id: str | None) -> bool:
        for _ in range(MAX_DEPTH):  # Styles may be based on each other in a circle.
            style = self._styles.get(style_id)
            if style is None:
                return bool(_PROTECTED_STYLE.search(style_id or ""))
            if _is_outline(style) or _PROTECTED_STYLE.search(style.value("name") or ""):
                return True
            style_id = style.value("basedOn")
        return False


def is_hidden(run: Node) -> bool:
    vanish = run.find("rPr", "vanish")
    return vanish is not None and vanish.get("val") not in ("0", "false", "off")


def is_monospaced(run: Node) -> bool:
    fonts = run.find("rPr", "rFonts")
    return fonts is not None and bool(_MONOSPACED.search(fonts.get("ascii") or ""))


def is_typescript(root: Node) -> bool:
    """Whether most text is monospaced, as in a manuscript, so that the font is no sign of code."""
    balance, pending = 0, [root]
    while pending:
        node = pending.pop()
        if node.name == "r":
            length = sum(text.end - text.start for text in node.find_all("t"))
            balance += length if is_monospaced(node) else -length
        else:
            pending += node.children
    return balance > 0


def look_of(run: Node) -> Hashable:
    """Equal for runs that look the same."""
    properties = run.find("rPr")
    return tuple(
        (child.name, tuple(sorted(child.attributes.items())))
        for child in (properties.children if properties else ())
        if child.name not in _UNSEEN_PROPERTIES
    )


def _is_outline(node: Node) -> bool:
    return node.value("pPr", "outlineLvl") not in (None, _BODY_TEXT_LEVEL)
