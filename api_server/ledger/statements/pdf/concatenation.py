"""Streams rendered chunks as one PDF file (ISO 32000, section 7.5). pypdf's own writer would keep
every page in memory; this keeps only each object's offset."""

from array import array
from collections.abc import Iterator
from itertools import batched

from api_server.ledger.statements.pdf.models import RenderedChunk

# These objects are written last, when the pages are known.
PAGE_TREE_NUMBER, CATALOG_NUMBER, INFO_NUMBER = _RESERVED_NUMBERS = (1, 2, 3)
HEADER = b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n"
XREF_BATCH_SIZE = 2000


def serialize_object(number: int, body: bytes) -> bytes:
    return b"%d 0 obj\n%b\nendobj\n" % (number, body)


class PdfConcatenator:
    """The file is `HEADER`, each result of `append_chunk`, and then `write_trailer`."""

    def __init__(self) -> None:
        self._size_bytes = len(HEADER)
        self._offsets = array("Q", [0] * len(_RESERVED_NUMBERS))
        self._page_objects = array("Q")

    @property
    def next_object_number(self) -> int:
        return len(self._offsets) + 1

    @property
    def page_count(self) -> int:
        return len(self._page_objects)

    def append_chunk(self, chunk: RenderedChunk) -> bytes:
        first_number = self.next_object_number
        self._page_objects.extend(range(first_number, first_number + chunk.page_count))
        for content in chunk.objects:
            self._offsets.append(self._size_bytes)
            self._size_bytes += len(content)
        return b"".join(chunk.objects)

    def write_trailer(self, title: str) -> Iterator[bytes]:
        kids = " ".join(f"{number} 0 R" for number in self._page_objects)
        bodies = {
            PAGE_TREE_NUMBER: f"/Type /Pages /Count {self.page_count} /Kids [{kids}]",
            CATALOG_NUMBER: f"/Type /Catalog /Pages {PAGE_TREE_NUMBER} 0 R",
            INFO_NUMBER: f"/Title <feff{title.encode('utf-16-be').hex()}> /Producer (Payzer)",
        }
        for number, body in bodies.items():
            content = serialize_object(number, f"<< {body} >>".encode())
            self._offsets[number - 1] = self._size_bytes
            self._size_bytes += len(content)
            yield content
        yield b"xref\n0 %d\n0000000000 65535 f \n" % self.next_object_number
        for offsets in batched(self._offsets, XREF_BATCH_SIZE, strict=False):
            yield b"".join(b"%010d 00000 n \n" % offset for offset in offsets)
        yield (
            f"trailer\n<< /Size {self.next_object_number} /Root {CATALOG_NUMBER} 0 R "
            f"/Info {INFO_NUMBER} 0 R >>\nstartxref\n{self._size_bytes}\n%%EOF\n"
        ).encode()
