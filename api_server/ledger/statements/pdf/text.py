"""Draws text in any script: font fallback, HarfBuzz shaping, line wrapping and clipping."""

import re
import unicodedata
from functools import cache
from itertools import pairwise
from typing import NamedTuple, cast

import uharfbuzz  # type: ignore[import-untyped]
from fpdf import FPDF

from api_server.ledger.statements.pdf.font_files import CJK_FONT, EMOJI_FONT
from api_server.ledger.statements.pdf.models import TextStyle

# The faces of the CJK font collection, which draw their shared characters differently.
JAPANESE_FACE, KOREAN_FACE, CHINESE_FACE = range(3)
_has_kana = re.compile("[\u3040-\u30ff]").search
_has_hangul = re.compile("[\uac00-\ud7af]").search
_VARIATION_SELECTORS = re.compile("[\ufe00-\ufe0f\U000e0100-\U000e01ef]")
_JOINERS = "\N{ZERO WIDTH JOINER}\N{ZERO WIDTH NON-JOINER}"
_RANGES_WITHOUT_JOINERS = ((0, 0x200B), (0x200E, 0x1FFFF))


class FontFace(NamedTuple):
    path: str
    face_index: int = 0
    has_joiners: bool = True


@cache
def _get_code_points(face: FontFace) -> frozenset[int]:
    blob = uharfbuzz.Blob.from_file_path(face.path)
    return frozenset(uharfbuzz.Face(blob, face.face_index).unicodes)


def _is_right_to_left(text: str) -> bool:
    classes = map(unicodedata.bidirectional, text)
    return next((name != "L" for name in classes if name in ("L", "R", "AL")), False)


class TextRenderer:
    """Loads a font into `pdf` on first use, because parsing the CJK font is slow."""

    def __init__(self, pdf: FPDF, font_files: list[str]) -> None:
        self._pdf = pdf
        regular_path, bold_path, *self._fallback_paths = font_files
        self._regular, self._bold = FontFace(regular_path), FontFace(bold_path)
        self._families: dict[FontFace, str] = {}
        self._line_counts: dict[tuple[str, TextStyle, float], int] = {}
        # Otherwise fpdf2 replaces "{nb}" in a user's text with the page count.
        pdf.alias_nb_pages("")
        pdf.c_margin = 0

    def draw_label(
        self, text: str, style: TextStyle, x: float, y: float, *, align_right: bool = False
    ) -> None:
        """Draw one line of ASCII without shaping, which is many times faster."""
        if text:
            self._set_style(style)
            left = x - self._pdf.get_string_width(text) if align_right else x
            self._pdf.text(left, y + style.line_height / 2 + 0.3 * style.size, text)

    def measure_height(self, text: str, style: TextStyle, width: float) -> float:
        if (key := (text, style, width)) not in self._line_counts:
            self._line_counts[key] = self._count_lines(text, style, width)
        return self._line_counts[key] * style.line_height

    def draw_paragraph(
        self, text: str, style: TextStyle, x: float, y: float, width: float
    ) -> float:
        """Draw `text` wrapped to `width`, and return its height."""
        pdf, height = self._pdf, self.measure_height(text, style, width)
        is_multiline = height > style.line_height
        if text.isascii() and not is_multiline:
            self.draw_label(text, style, x, y)
            return height
        # Clipped, so that stacked combining marks cannot cover an amount or another row.
        margin = style.size / 3
        with (
            pdf.local_context(),
            pdf.rect_clip(x - margin, y - margin, width + 2 * margin, height + 2 * margin),
        ):
            drawable_text = self._prepare_shaping(text, style)
            pdf.set_xy(x, y)
            align = "R" if is_multiline and _is_right_to_left(text) else "L"
            pdf.multi_cell(width, style.line_height, drawable_text, align=align)
        return height

    def _count_lines(self, text: str, style: TextStyle, width: float) -> int:
        if text.isascii():
            self._set_style(style)
            if self._pdf.get_string_width(text) <= width:
                return 1
        drawable_text = self._prepare_shaping(text, style)
        lines = self._pdf.multi_cell(
            width, style.line_height, drawable_text, align="L", dry_run=True, output="LINES"
        )
        return len(cast(list[str], lines))

    def _set_style(self, style: TextStyle, face: FontFace | None = None) -> None:
        self._pdf.set_text_shaping(False)
        self._pdf.set_fallback_fonts([])
        default_face = self._bold if style.is_bold else self._regular
        self._pdf.set_font(self._load_family(face or default_face), size=style.size)
        self._pdf.set_text_color(style.gray_level)

    def _prepare_shaping(self, text: str, style: TextStyle) -> str:
        """Select the fonts for `text`, and return it without characters that they lack."""
        text = _VARIATION_SELECTORS.sub("", text)
        cjk_face = (
            JAPANESE_FACE if _has_kana(text) else KOREAN_FACE if _has_hangul(text) else CHINESE_FACE
        )
        faces = {character: self._find_face(character, cjk_face) for character in text}
        # A joiner must be in the same font as the characters that it joins, but fpdf2 takes it
        # from the current font if it can. The emoji font cannot be current: its digits are keycaps.
        joined_faces = (faces[first] for first, second in pairwise(text) if second in _JOINERS)
        current_face = joined_face = next(filter(None, joined_faces), None)
        if joined_face and joined_face.path.endswith(EMOJI_FONT):
            current_face = self._regular._replace(has_joiners=False)
        self._set_style(style, current_face)
        fallback_faces = dict.fromkeys(filter(None, [joined_face, self._regular, *faces.values()]))
        self._pdf.set_fallback_fonts(list(map(self._load_family, fallback_faces)))
        self._pdf.set_text_shaping(True)
        return "".join(
            character if faces[character] else _escape_character(character) for character in text
        )

    def _find_face(self, character: str, cjk_face: int) -> FontFace | None:
        if ord(character) in _get_code_points(self._regular):
            return self._regular
        faces = (
            FontFace(path, cjk_face if path.endswith(CJK_FONT) else 0)
            for path in self._fallback_paths
        )
        return next((face for face in faces if ord(character) in _get_code_points(face)), None)

    def _load_family(self, face: FontFace) -> str:
        if face not in self._families:
            family = self._families[face] = f"font{len(self._families)}"
            self._pdf.add_font(
                family,
                fname=face.path,
                collection_font_number=face.face_index,
                unicode_range=None if face.has_joiners else _RANGES_WITHOUT_JOINERS,
            )
        return self._families[face]


def _escape_character(character: str) -> str:
    """Unlike a placeholder box, the code point still distinguishes two names."""
    return "" if unicodedata.category(character) == "Cf" else f"[U+{ord(character):04X}]"
