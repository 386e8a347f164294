"""The input and output of the renderer subprocess. Measures are in points."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class TextStyle:
    size: float
    is_bold: bool = False
    gray_level: int = 0

    @property
    def line_height(self) -> float:
        return self.size * 1.45


TITLE = TextStyle(17, is_bold=True)
BOLD = TextStyle(9, is_bold=True)
BODY = TextStyle(9)
LABEL = TextStyle(9, gray_level=90)
NOTE = TextStyle(8)
CAPTION = TextStyle(7.5, gray_level=90)


@dataclass(frozen=True, slots=True)
class TableRow:
    details: list[tuple[str, TextStyle]]
    date: str = ""
    amount: str = ""
    balance: str = ""
    style: TextStyle = BODY


@dataclass(frozen=True, slots=True)
class PageTemplate:
    title: str
    # The labels and values under the first page's title.
    summary: dict[str, str]
    currency: str
    footer: str
    # As `list_font_files` returns them.
    font_files: list[str]


@dataclass(frozen=True, slots=True)
class Chunk:
    template: PageTemplate
    rows: list[TableRow]
    is_last: bool
    first_page_number: int
    first_object_number: int


@dataclass(frozen=True, slots=True)
class RenderedChunk:
    # How many of the chunk's rows are on these pages. The rest belong to the next chunk.
    row_count: int
    # Serialized PDF objects, numbered consecutively from the chunk's `first_object_number`. The
    # first `page_count` of them are the pages.
    objects: list[bytes]
    page_count: int
