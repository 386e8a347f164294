"""Reduces a user-chosen name to what is safe to quote in an SMS from the wallet's own sender."""

import unicodedata

from api_server.infrastructure.brand import get_brand_name

NAME_LENGTH_MAX = 30
CONSECUTIVE_MARKS_MAX = 3
# Names such as 一郎 and 五十六 contain numerals. More than this many could spell a phone number.
NUMERAL_LETTERS_MAX = 4
FALLBACK_NAME = "someone"
# A shorter brand, such as "Ali", occurs inside ordinary names, so it matches only as a word.
BRAND_SUBSTRING_LENGTH_MIN = 5

_LETTER_CATEGORIES = frozenset({"Lu", "Ll", "Lt", "Lo"})
# Most modifier letters (Lm) look like punctuation. Names need these: the Japanese long vowel,
# the Japanese, Thai and Lao iteration marks, and the Hawaiian and Uzbek okina.
_MODIFIER_LETTERS = frozenset("\u30fc\u3005\u309d\u309e\u30fd\u30fe\u0e46\u0ec6\u02bb")
# Letters by category that render as a dot, a slash, an exclamation mark or nothing.
_PUNCTUATION_HOMOGLYPHS = frozenset(
    "\u01c3\u115f\u1160\u119e\u11a2\u1427\u141f\u18df\u2d30\u4e36\u4e3f\ua78f"
)
_APOSTROPHES = str.maketrans("\u2019\u02bc", "''")
# An apostrophe, a hyphen, and the zero-width joiners that Persian and Indic spelling need.
_JOINERS = "'-\u200c\u200d"
# Pads a shortened name.
_MASK = "*"


def sanitize_name(name: str | None) -> str:
    """Keep only letters, their marks, and joiners inside words, so that `name` cannot form a link,
    a phone number, an amount or a new sentence. A name that contains the brand is not quoted."""
    text = unicodedata.normalize("NFKC", name or "").translate(_APOSTROPHES)
    words = (word.strip(_JOINERS) for word in _replace_disallowed_characters(text).split())
    sanitized = " ".join(filter(None, words))[:NAME_LENGTH_MAX].rstrip(f" {_JOINERS}")
    numeral_count = sum(character.isnumeric() for character in sanitized)
    if numeral_count > NUMERAL_LETTERS_MAX or _contains_brand(text):
        return FALLBACK_NAME
    return sanitized or FALLBACK_NAME


def _replace_disallowed_characters(text: str) -> str:
    characters: list[str] = []
    remaining_marks = 0
    for character in text:
        if unicodedata.category(character) in ("Mn", "Mc"):
            if remaining_marks:
                characters.append(character)
                remaining_marks -= 1
        elif _is_letter(character):
            characters.append(character)
            remaining_marks = CONSECUTIVE_MARKS_MAX
        else:
            characters.append(character if character in _JOINERS + _MASK else " ")
            remaining_marks = 0
    return "".join(characters)


def _is_letter(character: str) -> bool:
    if character in _PUNCTUATION_HOMOGLYPHS:
        return False
    return unicodedata.category(character) in _LETTER_CATEGORIES or character in _MODIFIER_LETTERS


def _contains_brand(text: str) -> bool:
    brand = _extract_letters(get_brand_name(), ascii_only=False)
    letters = _extract_letters(text, ascii_only=brand.isascii())
    if len(brand) >= BRAND_SUBSTRING_LENGTH_MIN or not brand.isascii():
        return brand in letters
    words = _replace_disallowed_characters(text).replace("-", " ").split()
    candidates = {letters, *(_extract_letters(word, ascii_only=True) for word in words)}
    return bool(brand) and brand in candidates


def _extract_letters(text: str, *, ascii_only: bool) -> str:
    letters = filter(str.isalpha, unicodedata.normalize("NFKD", text).casefold())
    return "".join(filter(str.isascii, letters) if ascii_only else letters)
