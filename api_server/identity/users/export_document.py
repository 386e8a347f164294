"""Streams a user's data export as one JSON document.

Each exporter in the registry maps section names to rows. A long section is an iterator that reads
in batches, and holds no connection between them.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from itertools import batched

import orjson
from marshmallow import Schema

from api_server.infrastructure import database
from api_server.web.pagination import Positioned

PAGE_ROWS = 500
type Exporter = Callable[[str], Mapping[str, Iterable[object]]]


def stream_export_document(user_id: str, exporters: Iterable[Exporter]) -> Iterator[bytes]:
    """Call `exporters` before the first chunk, so that a database outage gives an error response.
    A later error truncates the document to invalid JSON, which cannot be mistaken for complete."""
    sections: dict[str, Iterable[object]] = {}
    for export_user_data in exporters:
        sections |= export_user_data(user_id)
    return _encode_sections(sections)


def iterate_records(
    fetch_page: Callable[[int, int | None], Sequence[Positioned]], schema: Schema
) -> Iterator[object]:
    """Serialize every record of a keyset-paginated list, read by `fetch_page(limit, before)`."""
    before = None
    while True:
        records = fetch_page(PAGE_ROWS, before)
        yield from map(schema.dump, records)
        if len(records) < PAGE_ROWS:
            return
        before = records[-1].position


def _encode_sections(sections: dict[str, Iterable[object]]) -> Iterator[bytes]:
    yield b'{"exported_at":' + orjson.dumps(datetime.now(UTC))
    for name, rows in sections.items():
        yield b",\n" + orjson.dumps(name) + b":["
        for batch_index, batch in enumerate(batched(rows, PAGE_ROWS, strict=False)):
            lines = ",\n".join(map(database.encode_json, batch))
            yield f"{',' if batch_index else ''}\n{lines}".encode()
        yield b"]"
    yield b"}\n"
