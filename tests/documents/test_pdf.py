import zlib
from pathlib import Path

import pytest
from fpdf import FPDF

from jaxwm.errors import JaxwmError
from jaxwm.text.documents import pdf, read_document


def make_pdf(pages, password=None, font=None):
    made = FPDF()
    if font:
        made.add_font("Own", fname=font)
    made.set_font("Own" if font else "Helvetica")
    if password:
        made.set_encryption(owner_password=password, user_password=password)
    for lines in pages:
        made.add_page()
        for line in lines:
            made.cell(text=line, new_x="LMARGIN", new_y="NEXT")
    return bytes(made.output())


def test_typesetting_is_undone():
    first = [
        "The international board met a well-",
        "known author, who spoke well of inter-",
        "national trade and was known to all.",
        "She left.",
        "Then the members began their extra-",
    ]
    second = ["ordinary meeting, which went on for", "hours."]
    pages = [["Board minutes", *lines, f"Page {n} of 2"] for n, lines in enumerate([first, second])]
    document = read_document(make_pdf(pages), "a.pdf")
    assert document.prose.text == (
        "The international board met a well-known author, who spoke well of international trade "
        "and was known to all. She left.\n\n"
        "Then the members began their extraordinary meeting, which went on for hours."
    )
    with pytest.raises(JaxwmError, match="verified but not marked"):
        document.require_editable()


def test_hyphens_stay_where_the_typesetter_adds_none():
    data = make_pdf([["They hired a rather absent-", "minded clerk that year."]])
    assert "absent-minded" in read_document(data, "a.pdf").prose.text


def test_ligatures_become_letters():
    matplotlib = pytest.importorskip("matplotlib")
    font = Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")
    data = make_pdf([["A di\ufb03cult \ufb01nish."]], font=font)
    assert read_document(data, "a.pdf").prose.text == "A difficult finish."


def test_refusals():
    refused = {
        "encrypted": make_pdf([["Secret."]], password="open-sesame"),
        "may be a scan": make_pdf([[], ["2"]]),
        "not a PDF": b"Just some text.",
    }
    for cause, data in refused.items():
        with pytest.raises(JaxwmError, match=cause):
            read_document(data, "a.pdf")


def test_a_page_that_inflates_past_the_memory_limit(monkeypatch):
    monkeypatch.setattr(pdf, "MAX_PDF_MEMORY_BYTES", 2**26)
    stream = zlib.compress(b" " * 2**26, 1)
    data = (
        b"%%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n"
        b"2 0 obj<</Type/Pages/Count 1/Kids[3 0 R]>>endobj\n"
        b"3 0 obj<</Type/Page/Parent 2 0 R/Contents 4 0 R>>endobj\n"
        b"4 0 obj<</Filter/FlateDecode/Length %d>>stream\n%b\nendstream endobj\n"
        b"trailer<</Root 1 0 R>>"
    ) % (len(stream), stream)
    with pytest.raises(JaxwmError, match="memory"):
        read_document(data, "a.pdf")
