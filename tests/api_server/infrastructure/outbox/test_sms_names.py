import sys
import unicodedata

import pytest

from api_server.infrastructure.outbox.sms_names import sanitize_name


@pytest.mark.parametrize(
    "name",
    [
        *(
            "Ada Example",
            "Zoë O'Brien-Núñez",
            "山田 太郎",
            "佐々木 一郎",
            "山本 五十六",
            "ジョーンズ",
        ),
        *("प्रिया शर्मा", "مُحَمَّد", "Nguyễn Văn An", "김민준", "Ch**", "علی\u200cرضا"),
    ],
)
def test_ordinary_name_is_unchanged(name):
    assert sanitize_name(name) == unicodedata.normalize("NFKC", name)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Ben E.", "Ben E"),
        *[(f"bank-help{dot}com", "bank-help com") for dot in ".。｡．․·\ua4f8\u1427\u318d\ua78f"],
        ("Call ⁸⁰⁰⁵⁵⁵⁰¹⁰⁰", "Call"),
        ("Call ⑧⓪⓪ ❺❺❺ ٠١٠٠", "Call"),
        ("八零零五五五零一零零", "someone"),
        ("Eve\u202e\n$ + #", "Eve"),
        ("Z" + "\u0353" * 50, "Z" + "\u0353" * 3),
        ("payzer-help。com", "someone"),
        ("P a ý z e r Support", "someone"),
        ("\u3164", "someone"),
        (None, "someone"),
    ],
)
def test_link_number_or_brand_is_removed_from_name(name, expected):
    assert sanitize_name(name) == expected


def test_no_code_point_yields_a_digit_symbol_or_other_punctuation():
    assigned = (
        character
        for character in map(chr, range(sys.maxunicode + 1))
        if unicodedata.category(character) not in ("Cn", "Co", "Cs", "Lo")
    )
    output = {character for middle in assigned for character in sanitize_name(f"a{middle}b")}
    non_letters = {
        character for character in output if unicodedata.category(character)[0] not in "LM"
    }
    assert non_letters == set(" '-*\u200c\u200d")
