"""Renders rows chunk by chunk in subprocesses. Threads would compete with the event loop for
the GIL."""

import os
import pickle
import sys
from collections.abc import Iterator
from itertools import islice

from gevent import subprocess
from gevent.lock import BoundedSemaphore

from api_server.ledger.statements.pacing import yield_periodically
from api_server.ledger.statements.pdf.concatenation import HEADER, PdfConcatenator
from api_server.ledger.statements.pdf.models import Chunk, PageTemplate, RenderedChunk, TableRow
from shared.context import context_resource

# Must exceed the number of rows that fit on one page.
CHUNK_ROW_COUNT = 5000
RENDER_PROCESSES_MAX = 2
RENDER_TIMEOUT_SECONDS = 300
_RENDER_COMMAND = (sys.executable, "-P", "-m", "api_server.ledger.statements.pdf.renderer")


@context_resource
def _get_render_slots() -> BoundedSemaphore:
    return BoundedSemaphore(RENDER_PROCESSES_MAX)


def stream_pdf(template: PageTemplate, rows: Iterator[TableRow]) -> Iterator[bytes]:
    """Yield one PDF file, holding at most `CHUNK_ROW_COUNT` of `rows` in memory."""
    concatenator = PdfConcatenator()
    yield HEADER
    pending_rows: list[TableRow] = []
    while pending_rows := [*pending_rows, *islice(rows, CHUNK_ROW_COUNT - len(pending_rows))]:
        chunk = Chunk(
            template,
            pending_rows,
            is_last=len(pending_rows) < CHUNK_ROW_COUNT,
            first_page_number=concatenator.page_count + 1,
            first_object_number=concatenator.next_object_number,
        )
        rendered_chunk = _render_chunk(chunk)
        yield concatenator.append_chunk(rendered_chunk)
        pending_rows = pending_rows[rendered_chunk.row_count :]
    yield from yield_periodically(concatenator.write_trailer(template.title))


def _render_chunk(chunk: Chunk) -> RenderedChunk:
    """The subprocess gets no settings, and its stderr is discarded as it may quote users' text."""
    with _get_render_slots():
        process = subprocess.run(
            _RENDER_COMMAND,
            input=pickle.dumps(chunk),
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={name: value for name, value in os.environ.items() if "PAYZER_" not in name}
            | {"PYTHONPATH": os.pathsep.join(sys.path)},
            timeout=RENDER_TIMEOUT_SECONDS,
            check=True,
        )
    rendered_chunk: RenderedChunk = pickle.loads(process.stdout)  # noqa: S301 - our subprocess
    return rendered_chunk
