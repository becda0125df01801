"""Time to read and edit a book in each format, and to refuse files that are past a limit.

python benchmarks/documents.py TEXT_FOLDER
"""

import html
import io
import itertools
import re
import sys
import time
import zipfile
from pathlib import Path

import docx
from fpdf import FPDF
from tabulate import tabulate

from jaxwm.errors import JaxwmError
from jaxwm.text.documents import read_document
from jaxwm.text.prose import Edit

WORDS, PARAGRAPH_WORDS = 200_000, 80


def book(folder: Path) -> list[str]:
    text = " ".join(path.read_text("utf-8") for path in sorted(folder.glob("*.txt")))
    words = itertools.cycle(re.findall(r"[A-Za-z][A-Za-z,.']*", text))
    count = WORDS // PARAGRAPH_WORDS
    return [" ".join(itertools.islice(words, PARAGRAPH_WORDS)) + "." for _ in range(count)]


def as_docx(paragraphs: list[str]) -> bytes:
    """In runs of a few words, as a much edited manuscript has."""
    made, output = docx.Document(), io.BytesIO()
    for text in paragraphs:
        paragraph = made.add_paragraph()
        for run in re.findall(".{1,50}", text):
            paragraph.add_run(run)
    made.save(output)
    return output.getvalue()


def as_pdf(paragraphs: list[str]) -> bytes:
    made = FPDF()
    made.set_font("Times")
    made.add_page()
    for line in (line for text in paragraphs for line in re.findall(r"(.{1,90})(?: |$)", text)):
        made.cell(text=line, new_x="LMARGIN", new_y="NEXT")
    return bytes(made.output())


def zip_bomb() -> bytes:
    output = io.BytesIO()
    with (
        zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("word/document.xml", "w") as member,
    ):
        member.writelines(itertools.repeat(bytes(2**20), 512))
    return output.getvalue()


def measure(name: str, data: bytes) -> tuple[object, ...]:
    start = time.perf_counter()
    try:
        document = read_document(data, name)
    except JaxwmError as error:
        return name, time.perf_counter() - start, None, str(error).partition(": ")[2]
    read = time.perf_counter()
    edits = [Edit(*found.span(), "plus") for found in re.finditer(r"\band\b", document.prose.text)]
    if edits := list(filter(document.can_edit, edits)):
        document.edited(edits)
    result = f"{len(document.prose.text.split()):,} words, {len(edits):,} edits"
    return name, read - start, time.perf_counter() - read if edits else None, result


def main(folder: Path) -> None:
    paragraphs = book(folder)
    files = {
        "book.txt": "\n\n".join(paragraphs).encode(),
        "book.md": "\n\n".join(f"*So* {text}" for text in paragraphs).encode(),
        "book.html": "".join(f"<p><i>So</i> {html.escape(p)}</p>" for p in paragraphs).encode(),
        "book.docx": as_docx(paragraphs),
        "book.pdf": as_pdf(paragraphs),
        "bomb.docx": zip_bomb(),
        "deep.html": b"<div>" * 1_000_000,
        "deep.md": b">" * 100_000,
        "long.txt": b"word " * 12_000_000,
    }
    rows = [measure(name, data) for name, data in files.items()]
    print(tabulate(rows, ["File", "Read (s)", "Edit (s)", "Result"], "github", floatfmt=".2f"))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
