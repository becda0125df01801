"""Helpers that edit a document by quoting its words, and that make Word files."""

import io
import zipfile

import pytest

from jaxwm.text.prose import Edit

OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006"
NAMESPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    f'xmlns:m="{OFFICE}/math" xmlns:v="urn:schemas-microsoft-com:vml" '
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
)


@pytest.fixture(scope="session")
def edit():
    def make(document, old, new):
        start = document.prose.text.index(old)
        return Edit(start, start + len(old), new)

    return make


@pytest.fixture(scope="session")
def protected():
    return lambda document: [document.prose.text[a:b] for a, b in document.prose.protected]


def links(targets):
    rows = "".join(
        f'<Relationship Id="{kind}" Type="{OFFICE}/relationships/{kind}" Target="{target}"/>'
        for kind, target in targets.items()
    )
    namespace = "http://schemas.openxmlformats.org/package/2006/relationships"
    return f'<Relationships xmlns="{namespace}">{rows}</Relationships>'


@pytest.fixture(scope="session")
def make_docx():
    """Takes the XML inside the body, and inside other parts by name, such as `footnotes`."""

    def make(body, prolog="", encoding="utf-8", **parts):
        output = io.BytesIO()
        with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("_rels/.rels", links({"officeDocument": "word/document.xml"}))
            archive.writestr("word/_rels/document.xml.rels", links({n: f"{n}.xml" for n in parts}))
            archive.writestr("word/media/image1.png", bytes(range(256)), zipfile.ZIP_STORED)
            for name, xml in {"document": f"<w:body>{body}</w:body>", **parts}.items():
                declaration = f'<?xml version="1.0" encoding="{encoding}"?>\r\n{prolog}'
                part = f"{declaration}<w:{name} {NAMESPACES}>{xml}</w:{name}>"
                archive.writestr(f"word/{name}.xml", part.encode(encoding))
        return output.getvalue()

    return make
