"""Font fallback, shaping, direction and clipping, checked on pages that PDFium renders."""

from functools import cache

import pypdfium2
import pytest
from fpdf import FPDF

from api_server.ledger.statements.pdf.font_files import list_font_files
from api_server.ledger.statements.pdf.models import TextStyle
from api_server.ledger.statements.pdf.text import TextRenderer
from api_server.ledger.statements.settings import DEFAULT_FONT_DIRECTORIES
from tests.support.pdf import read_pdf

NAMES = [
    *("Nguyễn Ẹ̀bùn", "Ελένη", "Пётр", "Արամ", "გიორგი", "ኃይሌ", "山田 たろう", "王小明", "김민준"),
    *("क्षिप्रा", "শ্রীকৃষ্ণ", "ਸਿੰਘ", "પટેલ", "ଶ୍ରୀ", "கொற்றவை", "లక్ష్మి", "ಕೃಷ್ಣ", "ലക്ഷ്മി"),
    *("ශ්‍රී", "สมศักดิ์", "ສົມ", "ខ្មែរ", "မြန်မာ", "محمد", "علی‌رضا", "ٹیپو", "שָׂרָה", "👍🏽❤️"),
    *("བོད", "ދިވެހި", "ⵜⴰⵎⴰ"),
]
LEFT, TOP, WIDTH = 20, 10, 200


@cache
def get_font_files():
    return list_font_files(DEFAULT_FONT_DIRECTORIES)


@cache
def render_text(text, width=WIDTH):
    pdf = FPDF(unit="pt", format=(300, 200))
    pdf.add_page()
    TextRenderer(pdf, get_font_files()).draw_paragraph(text, TextStyle(10), LEFT, TOP, width)
    return bytes(pdf.output())


def get_bounding_box(text):
    with pypdfium2.PdfDocument(render_text(text)) as document:
        image = document[0].render().to_pil()
        return image.convert("L").point(lambda level: level < 200).getbbox()


def measure_width(text):
    left, _, right, _ = get_bounding_box(text)
    return right - left


def list_characters(text, width=WIDTH):
    """Return (left, bottom, character) for each visible character."""
    with pypdfium2.PdfDocument(render_text(text, width)) as document:
        page = document[0].get_textpage()
        characters = [
            (*page.get_charbox(index)[:2], page.get_text_range(index, 1))
            for index in range(page.count_chars())
        ]
    return [character for character in characters if character[2].strip()]


def get_visual_order(text):
    return "".join(character for _, _, character in sorted(list_characters(text)))


@pytest.mark.parametrize("name", NAMES)
def test_name_in_each_script_is_drawn_with_glyphs(name, caplog):
    (text,) = read_pdf(render_text(name))
    assert set(filter(str.isalpha, text)) == set(filter(str.isalpha, name))
    assert "missing" not in caplog.text
    assert measure_width(name) > 5


@pytest.mark.parametrize(
    ("shaped_text", "unshaped_text"),
    [
        ("ببب", "ب\u200cب\u200cب"),
        ("क्ष", "क्\u200cष"),
        ("ශ්\u200dරී", "ශ්රී"),
        ("👨\u200d👩\u200d👧", "👨👩"),
    ],
    ids=["Arabic joining", "Devanagari conjunct", "Sinhala joiner", "emoji sequence"],
)
def test_joined_characters_are_narrower_than_unjoined_ones(shaped_text, unshaped_text):
    assert measure_width(shaped_text) < measure_width(unshaped_text) - 2


@pytest.mark.parametrize(
    ("text", "expected"),
    [("שלום 123 Visa", "Visa123םולש"), ("To אב גד now", "Toדגבאnow")],
)
def test_right_to_left_run_is_reversed_except_digits_and_latin(text, expected):
    assert get_visual_order(text) == expected


def test_brackets_in_right_to_left_text_are_mirrored():
    def render_first_columns(text):
        with pypdfium2.PdfDocument(render_text(text)) as document:
            return document[0].render(4).to_pil().crop((0, 0, 4 * (LEFT + 3), 200)).tobytes()

    assert render_first_columns("א(ב)") == render_first_columns("(")
    assert render_first_columns("א(ב)") != render_first_columns(")")


def test_right_to_left_paragraph_wraps_at_spaces_in_reading_order():
    bottoms = {character: bottom for _, bottom, character in list_characters("אאא בבב גגג", 30)}
    assert bottoms["א"] - 10 > bottoms["ב"] > bottoms["ג"] + 10


@pytest.mark.parametrize(
    "text", ["W" * 50, "字" * 50, "क्" * 140], ids=["Latin", "Han", "Devanagari"]
)
def test_text_without_spaces_wraps_within_its_column(text):
    assert WIDTH < get_bounding_box(text)[2] <= LEFT + WIDTH + 4


def test_stacked_marks_are_clipped_to_their_line():
    assert get_bounding_box("Z" + "\u0316" * 200)[3] < TOP + 20


@pytest.mark.parametrize("text", ["(a) \\ ) Tj ET", "é {nb} **b**", "山田 Пётр क्षिप्रा"])
def test_extracted_text_equals_input_including_pdf_and_fpdf_syntax(text):
    assert read_pdf(render_text(text)) == [text]


def test_character_without_font_is_escaped_as_code_point():
    assert read_pdf(render_text("A\U000f0000")) == ["A[U+F0000]"]
