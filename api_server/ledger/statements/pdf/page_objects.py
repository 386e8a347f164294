"""Renumbers one PDF's pages and their dependencies, so that they can be appended to another."""

from io import BytesIO

from pypdf import PdfReader
from pypdf.generic import (
    ArrayObject,
    DictionaryObject,
    IndirectObject,
    NameObject,
    PdfObject,
    StreamObject,
)

from api_server.ledger.statements.pdf.concatenation import PAGE_TREE_NUMBER, serialize_object


def extract_page_objects(content: bytes, page_count: int, first_number: int) -> list[bytes]:
    """Serialize the first `page_count` pages of `content`, and then every object that they
    reference, numbered consecutively from `first_number`."""
    reader = PdfReader(BytesIO(content))
    pages = reader.pages[:page_count]
    queue: list[PdfObject | None] = list(pages)
    new_numbers = {pages[0].raw_get(NameObject("/Parent")).idnum: PAGE_TREE_NUMBER}

    def renumber_references(value: PdfObject) -> PdfObject:
        if isinstance(value, IndirectObject):
            if value.idnum not in new_numbers:
                new_numbers[value.idnum] = first_number + len(queue)
                queue.append(value.get_object())
            return IndirectObject(new_numbers[value.idnum], 0, reader)
        if isinstance(value, DictionaryObject):
            members = {key: renumber_references(member) for key, member in value.items()}
            copy = value if isinstance(value, StreamObject) else DictionaryObject()
            copy.update(members)
            return copy
        if isinstance(value, ArrayObject):
            return ArrayObject(map(renumber_references, value))
        return value

    objects = []
    # The queue grows during the iteration.
    for number, value in enumerate(queue, first_number):
        if value is None:
            raise ValueError(f"PDF object {number} is referenced but not defined")
        body = BytesIO()
        renumber_references(value).write_to_stream(body)
        objects.append(serialize_object(number, body.getvalue()))
    return objects
