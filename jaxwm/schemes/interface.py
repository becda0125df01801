"""The text-in, text-out interface through which every scheme is attacked and measured."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

Bits = tuple[int, ...]

# One text in, one text out, of any length.
Attack = Callable[[str], str]
# The same for many texts at once, which suits a model.
BatchAttack = Callable[[Sequence[str]], list[str]]


@dataclass(frozen=True)
class Marked:
    """One marked text.

    Attributes:
      text: What is published, and all that an attacker sees.
      bits: The leading bits of the offered message that the text carries.
      side_info: The paper's K, which `extract` gets back.
    """

    text: str
    bits: Bits
    side_info: Any = None


class Scheme(Protocol):
    """Hides bits in texts and reads them back."""

    def embed(self, texts: Sequence[str], messages: Sequence[Bits]) -> list[Marked]:
        """Marks each text with as many leading bits of its message as the scheme can carry."""
        ...

    def extract(self, texts: Sequence[str], side_info: Sequence[Any]) -> list[Bits]:
        """Reads bits from texts that may have been attacked, or never marked."""
        ...
