import phonenumbers
import pytest

from api_server.identity.phones import (
    InvalidPhoneError,
    get_phone_region,
    parse_phone,
    try_parse_phone,
)
from payzer.mock_providers.rates.samples import PER_EURO


def test_every_countrys_currency_has_sandbox_rate():
    examples = [
        phonenumbers.example_number_for_type(country, phonenumbers.PhoneNumberType.MOBILE)
        for country in phonenumbers.SUPPORTED_REGIONS
    ]
    regions = [
        get_phone_region(phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164))
        for number in filter(None, examples)
    ]
    assert len(regions) > 230
    assert {region.currency for region in regions} <= {"EUR", *PER_EURO}


def test_region_comes_from_whole_number():
    assert get_phone_region("+18762101234")[:2] == ("JM", "JMD")
    assert get_phone_region("+26650123456")[:2] == ("LS", "LSL")


def test_national_number_is_parsed_in_callers_country():
    assert try_parse_phone("(202) 555-0123", "US") == "+12025550123"
    assert try_parse_phone("011 44 7400 123456", "US") == "+447400123456"
    assert try_parse_phone("0712 123456", "KE") == "+254712123456"
    assert try_parse_phone("000 44 7400 123456", "KE") == "+447400123456"


@pytest.mark.parametrize(
    ("text", "country", "expected"),
    [
        ("+52 1 222 123 4567", None, "+522221234567"),
        ("+54 11 2345-6789", None, "+5491123456789"),
        ("+54 9 11 2345-6789", None, "+5491123456789"),
        ("011 15-2345-6789", "AR", "+5491123456789"),
        ("+33\u202f6\u202f12\u202f34\u200956\u00a078", None, "+33612345678"),
        ("\u202a+1 (202) 555\u20110123\u202c", None, "+12025550123"),
    ],
)
def test_number_as_typed_is_parsed(text, country, expected):
    assert parse_phone(text, country) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("202 555 0123", "country code"),
        ("+1 202 555 012", "too few digits"),
        ("+1 555 0123", "lacks its area code"),
        ("+1 202 555 01234", "too many digits"),
        ("+1 202 555 O123", "letters"),
        ("+1 099 555 0123", "that area code"),
        ("+1 202 555 0123 #4", "extension"),
    ],
)
def test_invalid_number_error_names_the_cause(text, cause):
    with pytest.raises(InvalidPhoneError, match=cause):
        parse_phone(text, None)
