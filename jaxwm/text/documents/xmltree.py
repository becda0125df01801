"""An XML tree that remembers where its text stands in the source."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.parsers import expat

from jaxwm.errors import JaxwmError
from jaxwm.text.documents.limits import check_depth


@dataclass(slots=True)
class Node:
    """An element, named without its prefix.

    Attributes:
      start: Where its start tag begins, in characters.
      end: Where its end tag begins.
    """

    name: str
    attributes: dict[str, str]
    start: int
    end: int = 0
    children: list["Node"] = field(default_factory=list)

    def get(self, name: str) -> str | None:
        """An attribute's value, whatever its prefix."""
        return next((v for k, v in self.attributes.items() if k.rpartition(":")[2] == name), None)

    def find(self, *path: str) -> "Node | None":
        child = next(self.find_all(path[0]), None)
        return child.find(*path[1:]) if child and path[1:] else child

    def find_all(self, name: str) -> Iterator["Node"]:
        return (child for child in self.children if child.name == name)

    def value(self, *path: str) -> str | None:
        """The `val` attribute of a descendant, which is how Word states a property."""
        node = self.find(*path)
        return node.get("val") if node else None


def parse_xml(text: str) -> Node:
    """The root element. A document type declaration, and so any entity of its own, is refused."""
    data = text.encode()
    parser = expat.ParserCreate("utf-8")
    stack = [Node("", {}, 0)]
    byte = character = 0

    def position() -> int:
        nonlocal byte, character
        character += len(data[byte : parser.CurrentByteIndex].decode())
        byte = parser.CurrentByteIndex
        return character

    def start(name: str, attributes: dict[str, str]) -> None:
        check_depth(len(stack))
        node = Node(name.rpartition(":")[2], attributes, position())
        stack[-1].children.append(node)
        stack.append(node)

    def end(name: str) -> None:
        stack.pop().end = position()

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.StartDoctypeDeclHandler = _refuse_doctype
    try:
        parser.Parse(data, True)
    except expat.ExpatError as error:
        raise JaxwmError(f"The document's XML is damaged: {error}.") from error
    return stack[0].children[0]


def _refuse_doctype(*_: object) -> None:
    raise JaxwmError("The document declares a type or entities in its XML, which Word never does.")
