"""Picks a reader for a file. Each parser is imported when its format is first read."""

import os
from pathlib import Path, PurePath

from jaxwm.errors import JaxwmError
from jaxwm.text.documents.document import Document
from jaxwm.text.documents.limits import MAX_CHARACTERS, MAX_FILE_BYTES, check_limit
from jaxwm.text.documents.plain import read_plain
from jaxwm.text.documents.source import Source, decode

_SUFFIXES = {
    "text": ("", ".txt", ".text"),
    "markdown": (".md", ".markdown", ".mdown", ".mkd"),
    "html": (".html", ".htm", ".xhtml"),
    "docx": (".docx",),
    "pdf": (".pdf",),
    "rst": (".rst",),
    "latex": (".tex",),
}
FORMATS = {suffix: format for format, suffixes in _SUFFIXES.items() for suffix in suffixes}
_SIGNATURES = {b"%PDF-": "a PDF", b"PK\x03\x04": "a DOCX or another zip", b"{\\rtf": "RTF"}


def open_document(path: str | os.PathLike[str]) -> Document:
    """Reads the file at `path`, in the format that its suffix names."""
    return read_document(read_file(path), Path(path).name)


def read_file(path: str | os.PathLike[str]) -> bytes:
    """A file's bytes, unless there are too many."""
    path = Path(path)
    try:
        if path.is_dir():
            raise JaxwmError(f"{path} is a folder, not a file.")
        check_limit(path.stat().st_size, MAX_FILE_BYTES, "bytes")
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise JaxwmError(f"Cannot read {path}: {error.strerror}.") from error
    check_limit(len(data), MAX_FILE_BYTES, "bytes")  # A pipe has no size to check beforehand.
    return data


def read_document(data: bytes, name: str) -> Document:
    """Reads a file's bytes, in the format that the suffix of `name` names."""
    try:
        check_limit(len(data), MAX_FILE_BYTES, "bytes")
        return _read_bytes(data, _format_of(name))
    except JaxwmError as error:
        raise type(error)(f"{name}: {error}") from error


def text_document(text: str, format: str = "text") -> Document:
    """Reads a string as "text", "markdown" or "html". Its edited bytes are UTF-8."""
    if format not in ("text", "markdown", "html"):
        raise JaxwmError(f"The format {format!r} is not one of text, markdown and html.")
    try:
        check_limit(len(text.encode()), MAX_FILE_BYTES, "bytes")
    except UnicodeEncodeError as error:
        raise JaxwmError(f"The text is not valid Unicode at character {error.start:,}.") from error
    return _read_source(Source(text), format)


def _format_of(name: str) -> str:
    suffix = PurePath(name).suffix.lower()
    if suffix not in FORMATS:
        raise JaxwmError(
            f"The format {suffix} is not supported. Save the document as .txt, .md, .html or "
            ".docx; .pdf, .rst and .tex can be verified too."
        )
    return FORMATS[suffix]


def _read_bytes(data: bytes, format: str) -> Document:
    if not data:
        raise JaxwmError("The file is empty.")
    if format == "docx":
        from jaxwm.text.documents.word import read_docx

        return read_docx(data)
    if format == "pdf":
        from jaxwm.text.documents.pdf import read_pdf

        return read_pdf(data)
    for signature, kind in _SIGNATURES.items():
        if data.startswith(signature):
            raise JaxwmError(f"The file is {kind}, not the text that its name suggests.")
    return _read_source(decode(data), format)


def _read_source(source: Source, format: str) -> Document:
    if (nul := source.text.find("\0")) >= 0:
        line = source.text.count("\n", 0, nul) + 1
        raise JaxwmError(f"The content is binary, not text: line {line:,} has a NUL character.")
    if format == "html":
        from jaxwm.text.documents.web import read_html

        return read_html(source)
    check_limit(len(source.text), MAX_CHARACTERS, "characters of text")
    if format == "markdown":
        from jaxwm.text.documents.commonmark import read_markdown

        return read_markdown(source)
    document = read_plain(source)
    # reStructuredText and LaTeX can define markup of their own, so no edit is known to be safe.
    return document if format == "text" else Document(format, document.prose)
