"""How large and how deep a document may be."""

from jaxwm.errors import JaxwmError

MAX_FILE_BYTES = 64 * 2**20
MAX_CHARACTERS = 6_000_000  # Of prose: about a million words.
MAX_MARKUP = 2_000_000  # Tags, entities and the like.
MAX_MARKDOWN_MARKUP = 300_000  # Lines and signs such as "*", which cost far more to parse.
MAX_DEPTH = 100
MAX_UNPACKED_BYTES = 128 * 2**20
MAX_ZIP_MEMBERS = 10_000
MAX_PDF_SECONDS = 60
MAX_PDF_MEMORY_BYTES = 2**30


class TooLargeError(JaxwmError):
    """A document is past one of the limits of size."""


def check_limit(amount: int, limit: int, unit: str) -> None:
    if amount > limit:
        raise TooLargeError(f"The document is too large: the limit is {limit:,} {unit}.")


def check_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise JaxwmError(f"The document is nested too deeply: the limit is {MAX_DEPTH} levels.")
