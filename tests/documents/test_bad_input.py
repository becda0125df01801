import io
import random
import struct
import zipfile

import pytest

from jaxwm.errors import JaxwmError
from jaxwm.text.documents import (
    MAX_CHARACTERS,
    MAX_FILE_BYTES,
    MAX_MARKUP,
    MAX_UNPACKED_BYTES,
    open_document,
    read_document,
    text_document,
)

BAD_FILES = {
    "empty.txt": (b"", "empty"),
    "noise.txt": (random.Random(0).randbytes(4000), "binary"),
    "zero.md": (b"Some words. " * 500 + b"\0", "binary"),
    "cut.txt": ("Some words.".encode("utf-16") + b"x", "damaged|binary"),
    "renamed.txt": (b"%PDF-1.7 ...", "is a PDF"),
    "letter.odt": (b"x", r"\.odt is not supported"),
    "text.docx": (b"Some words.", "not a DOCX"),
    "locked.docx": (b"\xd0\xcf\x11\xe0" + bytes(600), "password"),
    "long.txt": (b"word " * (MAX_CHARACTERS // 5 + 1), "characters"),
    "tags.html": (b"<br>" * (MAX_MARKUP + 1), "tags"),
    "signs.md": (b"*a" * 1_000_000, "Markdown signs"),
    "deep.html": (b"<div>" * 5000, "nested"),
    "quotes.md": (b">" * 5000 + b" a", "nested"),
    "lists.md": (b"- " * 5000 + b"a", "nested"),
    "brackets.md": (b"[" * 5000, "nested"),
    "entity.xhtml": (b'<!DOCTYPE html [<!ENTITY a "b">]><p>&a;</p>', "entities"),
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_bad_files_name_the_file_and_the_cause(name):
    data, cause = BAD_FILES[name]
    with pytest.raises(JaxwmError, match=f"^{name}: .*({cause})"):
        read_document(data, name)


def test_bad_paths(tmp_path):
    with (tmp_path / "huge.txt").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    for name, cause in {"missing.txt": "No such file", "": "folder", "huge.txt": "large"}.items():
        with pytest.raises(JaxwmError, match=cause):
            open_document(tmp_path / name)


def test_bad_strings():
    with pytest.raises(JaxwmError, match="not valid Unicode"):
        text_document("a \ud800")
    with pytest.raises(JaxwmError, match="not one of"):
        text_document("a", "pdf")


def with_first_member(data, offset, value):
    """Overwrites four bytes of the first entry in the zip's directory."""
    start = data.index(b"PK\x01\x02") + offset
    return data[:start] + struct.pack("<I", value) + data[start + 4 :]


def test_bad_word_files(make_docx):
    other = io.BytesIO()
    with zipfile.ZipFile(other, "w") as archive:
        archive.writestr("a.txt", "words")
    good = make_docx("<w:p/>")
    refused = [
        (with_first_member(good, 24, MAX_UNPACKED_BYTES + 1), "once unpacked"),
        (with_first_member(good, 24, 5), "damaged"),
        (with_first_member(good, 8, 1), "encrypted"),
        (good[:-100], "damaged"),
        (other.getvalue(), "not a Word document"),
        (make_docx("<w:p>"), "XML is damaged"),
        (make_docx("&a;", prolog='<!DOCTYPE d [<!ENTITY a "b">]>'), "entities"),
        (make_docx("<w:p>" * 500 + "</w:p>" * 500), "nested"),
    ]
    for data, cause in refused:
        with pytest.raises(JaxwmError, match=cause):
            read_document(data, "a.docx")


def test_a_damaged_word_file_never_crashes(make_docx):
    good, rng, refusals = make_docx("<w:p><w:r><w:t>Words.</w:t></w:r></w:p>"), random.Random(0), 0
    for _ in range(500):
        data = bytearray(good)
        data[rng.randrange(len(data))] = rng.randrange(256)
        try:
            read_document(bytes(data), "a.docx")
        except JaxwmError:
            refusals += 1
    assert refusals > 250
