"""Fuzzes the input fields. Each returns a normalized value or raises a validation error."""

import base64
import os
import re
import unicodedata
from datetime import UTC, datetime, timedelta, timezone
from decimal import Decimal

import orjson
import phonenumbers
import pytest
from flask import Flask
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from marshmallow import ValidationError

from api_server.backoffice.forms import Number
from api_server.funding.method_schemas import NewPaymentMethod
from api_server.identity.phones import Phone, try_parse_phone
from api_server.ledger.activity.schemas import ActivityQuery
from api_server.web import fields
from api_server.web.pagination import build_next_cursor
from api_server.web.routing import load_payload
from shared.errors import ApiError

fuzz = settings(
    max_examples=int(os.environ.get("FUZZ_CASES", 100)),
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
# ASCII, Arabic-Indic, Persian, Devanagari and full-width.
SCRIPTS = "0٠۰०０"
ZEROS = st.sampled_from(SCRIPTS)
MOBILES = [
    number
    for region in sorted(phonenumbers.SUPPORTED_REGIONS)
    if (number := phonenumbers.example_number_for_type(region, phonenumbers.PhoneNumberType.MOBILE))
]
JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**63), 2**63) | st.floats() | st.text(),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(), inner, max_size=2),
    max_leaves=3,
)


def translate_digits(text, zero):
    return re.sub("[0-9]", lambda digit: chr(ord(zero) + int(digit[0])), text)


def generate_mutations(*samples):
    """Mutate valid samples, which reach deeper into a parser than random text does."""

    def apply_edits(text, edits):
        for index, length, inserted in edits:
            index %= len(text) + 1
            text = text[:index] + inserted + text[index + length :]
        return text

    inserts = st.text(max_size=2) | st.text("0123456789+-:.;,#()TZW ²\0", max_size=3)
    edits = st.lists(st.tuples(st.integers(0, 99), st.integers(0, 2), inserts), max_size=3)
    return st.builds(apply_edits, st.sampled_from(samples), edits)


def is_clean_line(text):
    controls = [
        character
        for character in text
        if unicodedata.category(character) == "Cc" or "\u202a" <= character <= "\u202e"
    ]
    return not controls and text == " ".join(text.split())


METHOD = NewPaymentMethod().fields
is_bank_code = re.compile("[A-Z0-9]{2,34}").fullmatch
FIELD_CASES = {
    "phone": (
        Phone(),
        ("+1 (202) 555-0123", "0044 7400 123456"),
        re.compile(r"\+[0-9]{6,17}").fullmatch,
    ),
    "digits": (fields.SixDigits(""), ("482913", "482 913"), re.compile("[0-9]{6}").fullmatch),
    "id": (fields.Id(""), (fields.EXAMPLE_ID.upper(),), fields.is_id),
    "text": (fields.Text("", "", length_max=20), ("Cafe\u0301 \u202eau lait",), is_clean_line),
    "amount": (
        fields.Amount(),
        ("1250",),
        lambda value: type(value) is int and 0 < value <= 10**15,
    ),
    "iban": (METHOD["iban"], ("IBAN: de89 3704 0044 0532 0130 00",), is_bank_code),
    "routing number": (
        METHOD["routing_number"],
        ("0110-0001-5",),
        re.compile("[0-9]{9}").fullmatch,
    ),
    "account number": (METHOD["account_number"], ("00 123.456/78",), is_bank_code),
    "staff's number": (Number(), ("1,250.50", "-0.000125"), Decimal.is_finite),
    "time": (
        fields.Time(""),
        ("2027-01-05T16:00:00.5+05:30", "0001-01-01T00:00 01:00", "9999-12-31T23:59:59-01:00"),
        lambda value: value.tzinfo is UTC,
    ),
}


@pytest.mark.parametrize("name", FIELD_CASES)
@fuzz
@given(st.data())
def test_arbitrary_input_is_normalized_or_rejected(name, data):
    field, samples, is_clean = FIELD_CASES[name]
    text = data.draw(generate_mutations(*samples) if data.draw(st.integers(0, 3)) else JSON_VALUES)
    if name == "staff's number":
        text = str(text)  # A form holds only text.
    try:
        value = field.deserialize(text)
    except ValidationError as error:
        assert error.messages
    else:
        assert is_clean(value)
        serialized = f"{value:f}" if isinstance(value, Decimal) else value
        assert field.deserialize(value.isoformat() if name == "time" else serialized) == value


@fuzz
@given(st.sampled_from(MOBILES), ZEROS, st.sampled_from(" -.\u00a0\u2013"), st.booleans())
def test_phone_formats_parse_to_e164(number, zero, separator, uses_exit_code):
    formats = phonenumbers.PhoneNumberFormat
    expected = phonenumbers.format_number(number, formats.E164)
    international = phonenumbers.format_number(number, formats.INTERNATIONAL).replace(
        " ", separator
    )
    assert (
        try_parse_phone(
            translate_digits(
                international.replace("+", "00") if uses_exit_code else international, zero
            ),
            None,
        )
        == expected
    )
    national = translate_digits(phonenumbers.format_number(number, formats.NATIONAL), zero)
    assert try_parse_phone(national, phonenumbers.region_code_for_number(number)) == expected


@pytest.mark.parametrize(
    ("name", "clean"),
    [
        ("iban", "DE89370400440532013000"),
        ("routing_number", "011000015"),
        ("account_number", "0012345678"),
    ],
)
@pytest.mark.parametrize("zero", SCRIPTS)
def test_bank_detail_digits_normalize_to_ascii(name, clean, zero):
    assert METHOD[name].deserialize(translate_digits(clean, zero)) == clean


@pytest.mark.parametrize("text", ["00 123.456/78", "0012-345678"])
def test_account_number_separators_are_removed(text):
    assert METHOD["account_number"].deserialize(text) == "0012345678"


@fuzz
@given(st.from_regex(r"([0-9][ -]?){6}", fullmatch=True), ZEROS)
def test_otp_formats_normalize_to_six_digits(text, zero):
    assert fields.SixDigits("").deserialize(translate_digits(text, zero)) == re.sub(
        "[ -]", "", text
    )


@fuzz
@given(
    st.datetimes(datetime(2, 1, 1), datetime(9998, 1, 1), timezones=st.just(UTC)),  # noqa: DTZ001
    st.integers(-14 * 60, 14 * 60),
    st.sampled_from("T "),
    st.sampled_from("+ "),
)
def test_timestamp_formats_parse_to_same_instant(moment, offset_minutes, separator, plus):
    text = moment.astimezone(timezone(timedelta(minutes=offset_minutes))).isoformat(separator)
    assert fields.Time("").deserialize(text.replace("+", plus)) == moment


FILTERS = st.fixed_dictionaries(
    {},
    optional={
        "limit": st.integers(1, 100).map(str),
        "type": st.just("transfer"),
        "with": st.just("+1 202 555 0123"),
        "since": st.dates().map(str),
    },
)
_app = Flask(__name__)


@fuzz
@given(FILTERS, st.integers(1, 2**62))
def test_cursor_round_trips_filters_and_position(filters, position):
    with _app.test_request_context(query_string=filters):
        cursor = build_next_cursor(position)
    expected = load_payload(ActivityQuery(), filters) | {"before": position}
    assert load_payload(ActivityQuery(), {"cursor": cursor}) == expected


def encode_cursor(value):
    return base64.urlsafe_b64encode(orjson.dumps(value)).decode()


NAMES = st.sampled_from(["cursor", "before", "limit", "after", "since", "with", "type", "card_id"])
FORGED = (JSON_VALUES | st.dictionaries(NAMES, JSON_VALUES, min_size=1, max_size=2)).map(
    encode_cursor
)


@fuzz
@given(FORGED | generate_mutations(encode_cursor({"type": "transfer", "before": "12"})), FILTERS)
@example(encode_cursor({"before": [[1]], "cursor": {}}), {})
def test_forged_cursor_is_valid_or_rejected(cursor, filters):
    try:
        query = load_payload(ActivityQuery(), filters | {"cursor": cursor})
    except ApiError as error:
        assert error.code == "invalid_request"
    else:
        assert 1 <= query["limit"] <= 100 and 1 <= query.get("before", 1) <= 2**62
        with _app.test_request_context(query_string=filters | {"cursor": cursor}):
            assert load_payload(ActivityQuery(), {"cursor": build_next_cursor(7)}) == query | {
                "before": 7
            }
