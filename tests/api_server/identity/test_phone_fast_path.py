"""Plain E.164 skips the full parser. A space after the plus sign forces that parser."""

import random

import phonenumbers
import pytest

from api_server.identity.phones import parse_phone, try_parse_phone


def generate_numbers(region, generator):
    """Yield the region's example mobile number with digits replaced, removed and inserted."""
    example = phonenumbers.example_number_for_type(region, phonenumbers.PhoneNumberType.MOBILE)
    if example is None:
        return
    digits = phonenumbers.national_significant_number(example)
    for kept_count in [*range(len(digits) + 1)] * 4:
        varied = digits[:kept_count] + "".join(
            generator.choices("0123456789", k=len(digits) - kept_count)
        )
        for national in (varied, varied[1:], f"{varied}0", *(f"{n}{varied}" for n in "0189")):
            yield f"+{example.country_code}{national}"


def test_plain_e164_matches_full_parser_in_every_region():
    generator = random.Random(0)
    numbers = [
        number
        for region in sorted(phonenumbers.SUPPORTED_REGIONS)
        for number in generate_numbers(region, generator)
    ]
    assert len(numbers) > 50_000
    mismatches = [
        number
        for number in numbers
        if try_parse_phone(number, "US") != try_parse_phone(f"+ {number[1:]}", "US")
    ]
    assert mismatches == []


@pytest.mark.parametrize("number", ["+12025550199", "+14165550199", "+254712123456"])
def test_plain_e164_mobile_number_skips_full_parser(monkeypatch, number):
    parse_phone.cache_clear()
    monkeypatch.delattr(phonenumbers, "parse")
    assert parse_phone(number, None) == number


def test_non_ascii_digits_after_calling_code_are_normalized():
    assert parse_phone("+1202555012\u0663", None) == "+12025550123"
