"""A script: reads a PDF from standard input and writes its pages' text, or an error, as JSON.

PDFium is not thread-safe and has no limits of its own, so it gets a process to itself.
"""

import contextlib
import json
import sys

import pypdfium2


def extract(data: bytes, max_characters: int) -> dict[str, object]:
    pages, characters = [], 0
    try:
        for page in pypdfium2.PdfDocument(data):
            pages.append(page.get_textpage().get_text_range())
            page.close()
            characters += len(pages[-1])
            if characters > max_characters:
                break
    except pypdfium2.PdfiumError as error:
        locked = (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY)
        return {"error": "encrypted" if error.err_code in locked else "damaged"}
    return {"pages": pages}


def limit_memory(size: int) -> None:
    with contextlib.suppress(ImportError, ValueError):  # Windows and macOS have no such limit.
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_DATA, (size, size))


if __name__ == "__main__":
    limit_memory(int(sys.argv[2]))
    json.dump(extract(sys.stdin.buffer.read(), int(sys.argv[1])), sys.stdout)
