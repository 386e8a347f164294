"""Lays a chunk out on A4 pages. Measures are in points, from the top left.

As a program, it reads a pickled `Chunk` from stdin and writes a pickled `RenderedChunk` to stdout.
"""

import os
import pickle
import sys
import time
from collections.abc import Iterator

from fpdf import FPDF

from api_server.ledger.statements.pdf.models import (
    BODY,
    BOLD,
    CAPTION,
    LABEL,
    NOTE,
    TITLE,
    Chunk,
    RenderedChunk,
    TableRow,
)
from api_server.ledger.statements.pdf.page_objects import extract_page_objects
from api_server.ledger.statements.pdf.text import TextRenderer

LEFT, RIGHT, TOP, BOTTOM = 40, 555, 40, 792
DETAILS_LEFT, DETAILS_WIDTH, AMOUNT_RIGHT = 120, 232, 452
ROW_PADDING = 3
# A chunk ends at the first page break after this, so other downloads do not queue for long.
CPU_SECONDS_MAX = 3
NICENESS = 10


class ChunkRenderer:
    def __init__(self, chunk: Chunk) -> None:
        self._chunk = chunk
        self._template = chunk.template
        self._pdf = FPDF(unit="pt", format="A4")
        self._pdf.set_auto_page_break(False)
        self._text = TextRenderer(self._pdf, chunk.template.font_files)
        self._y: float = TOP

    def render_pages(self) -> RenderedChunk:
        """Render whole pages only, unless the statement ends in this chunk."""
        deadline = time.process_time() + CPU_SECONDS_MAX
        row_count = page_count = 0
        for page_row_count in self._draw_pages():
            row_count += page_row_count
            page_count += 1
            if time.process_time() > deadline:
                break
        objects = extract_page_objects(
            bytes(self._pdf.output()), page_count, self._chunk.first_object_number
        )
        return RenderedChunk(row_count, objects, page_count)

    def _draw_pages(self) -> Iterator[int]:
        """Yield the row count of each page as it is completed."""
        self._start_page()
        row_count = 0
        for row in self._chunk.rows:
            if row_count and self._y + self._measure_row(row) > BOTTOM:
                yield row_count
                self._start_page()
                row_count = 0
            self._draw_row(row)
            row_count += 1
        if self._chunk.is_last:
            yield row_count

    def _measure_row(self, row: TableRow) -> float:
        heights = (self._text.measure_height(*detail, DETAILS_WIDTH) for detail in row.details)
        return sum(heights) + 2 * ROW_PADDING

    def _draw_row(self, row: TableRow) -> None:
        self._y += ROW_PADDING
        self._text.draw_label(row.date, NOTE, LEFT, self._y + 1)
        self._text.draw_label(row.amount, row.style, AMOUNT_RIGHT, self._y, align_right=True)
        self._text.draw_label(row.balance, row.style, RIGHT, self._y, align_right=True)
        for text, style in row.details:
            self._y += self._text.draw_paragraph(text, style, DETAILS_LEFT, self._y, DETAILS_WIDTH)
        self._y += ROW_PADDING
        self._pdf.line(LEFT, self._y, RIGHT, self._y)

    def _start_page(self) -> None:
        self._pdf.add_page()
        self._pdf.set_draw_color(204)
        self._pdf.set_line_width(0.4)
        self._y = TOP
        page_number = self._chunk.first_page_number + self._pdf.page - 1
        if page_number == 1:
            self._draw_summary()
        draw_label, currency = self._text.draw_label, self._template.currency
        draw_label("Date", BOLD, LEFT, self._y)
        draw_label("Details", BOLD, DETAILS_LEFT, self._y)
        draw_label(f"Amount ({currency})", BOLD, AMOUNT_RIGHT, self._y, align_right=True)
        draw_label(f"Balance ({currency})", BOLD, RIGHT, self._y, align_right=True)
        self._y += 16
        self._pdf.line(LEFT, self._y, RIGHT, self._y)
        draw_label(self._template.footer, CAPTION, LEFT, BOTTOM + 10)
        draw_label(f"Page {page_number}", CAPTION, RIGHT, BOTTOM + 10, align_right=True)

    def _draw_summary(self) -> None:
        self._text.draw_label(self._template.title, TITLE, LEFT, self._y)
        self._y += 34
        for label, value in self._template.summary.items():
            self._text.draw_label(label, LABEL, LEFT, self._y)
            self._y += self._text.draw_paragraph(
                value, BODY, DETAILS_LEFT, self._y, RIGHT - DETAILS_LEFT
            )
        self._y += 18


def main() -> None:
    os.nice(NICENESS)
    chunk = pickle.load(sys.stdin.buffer)  # noqa: S301 - written by the parent process
    pickle.dump(ChunkRenderer(chunk).render_pages(), sys.stdout.buffer)


if __name__ == "__main__":
    main()
