from io import BytesIO

import pytest
from pypdf import PdfReader

from api_server.ledger.statements.pdf import renderer, streaming
from api_server.ledger.statements.pdf.font_files import list_font_files
from api_server.ledger.statements.pdf.models import BODY, Chunk, PageTemplate, TableRow
from api_server.ledger.statements.settings import DEFAULT_FONT_DIRECTORIES
from tests.support.pdf import read_pdf

CHUNK_ROW_COUNT = 100


@pytest.fixture
def template(running_harness, monkeypatch):
    """`running_harness` installs the application context."""
    monkeypatch.setattr(streaming, "CHUNK_ROW_COUNT", CHUNK_ROW_COUNT)
    return PageTemplate("Title", {}, "USD", "footer", list_font_files(DEFAULT_FONT_DIRECTORIES))


def build_rows(row_count):
    return [TableRow([(f"línea-{number}", BODY)]) for number in range(row_count)]


@pytest.mark.parametrize("row_count", [CHUNK_ROW_COUNT, 2 * CHUNK_ROW_COUNT])
def test_chunked_pdf_has_the_same_pages_as_unchunked_pdf(template, monkeypatch, row_count):
    content = b"".join(streaming.stream_pdf(template, iter(build_rows(row_count))))
    monkeypatch.setattr(streaming, "CHUNK_ROW_COUNT", 10 * row_count)
    pages = read_pdf(b"".join(streaming.stream_pdf(template, iter(build_rows(row_count)))))
    assert read_pdf(content) == pages
    assert "".join(pages).count("línea-") == row_count
    # PDFium silently repairs a wrong cross-reference table; pypdf's strict mode raises.
    assert all(page.extract_text() for page in PdfReader(BytesIO(content), strict=True).pages)


def test_first_pages_are_streamed_after_reading_one_chunk_of_rows(template):
    rows = iter(build_rows(5 * CHUNK_ROW_COUNT))
    stream = streaming.stream_pdf(template, rows)
    _header, pages = next(stream), next(stream)
    assert b"/Type /Page" in pages
    assert len(list(rows)) == 4 * CHUNK_ROW_COUNT


def test_chunk_over_cpu_budget_ends_at_the_first_page_break(template, monkeypatch):
    monkeypatch.setattr(renderer, "CPU_SECONDS_MAX", -1)
    chunk = renderer.ChunkRenderer(Chunk(template, build_rows(99), True, 1, 4)).render_pages()
    assert chunk.page_count == 1
    assert 0 < chunk.row_count < 99
