"""Documents as prose over untouched bytes: read one, edit its words, and get the file back."""

from jaxwm.text.documents.document import Document
from jaxwm.text.documents.formats import open_document, read_document, text_document
from jaxwm.text.documents.language import require_english
from jaxwm.text.documents.limits import (
    MAX_CHARACTERS,
    MAX_DEPTH,
    MAX_FILE_BYTES,
    MAX_MARKUP,
    MAX_UNPACKED_BYTES,
)

__all__ = [
    "MAX_CHARACTERS",
    "MAX_DEPTH",
    "MAX_FILE_BYTES",
    "MAX_MARKUP",
    "MAX_UNPACKED_BYTES",
    "Document",
    "open_document",
    "read_document",
    "require_english",
    "text_document",
]
