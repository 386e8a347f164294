"""Reads PDFs with PDFium, which shares no code with fpdf2 or pypdf."""

import pypdfium2


def read_pdf(content):
    """Return each page's text."""
    with pypdfium2.PdfDocument(content) as document:
        return [page.get_textpage().get_text_bounded() for page in document]
