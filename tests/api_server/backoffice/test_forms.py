from decimal import Decimal

import pytest
from marshmallow import ValidationError

from api_server.backoffice.forms import Number


@pytest.mark.parametrize(
    "text", ["123456.5", "123,456.50", "123 456,5", "123.456,50", "1,23,456.5", "123'456.5"]
)
def test_number_parses_common_locale_formats(text):
    assert Number().deserialize(text) == Decimal("123456.5")


def test_comma_after_zero_is_a_decimal_separator():
    assert Number().deserialize("0,125") == Decimal("0.125")


def test_ambiguous_number_names_both_values():
    with pytest.raises(ValidationError, match=r"1234 or 1\.234"):
        Number().deserialize("1,234")


@pytest.mark.parametrize("text", ["-5", "1e3", "NaN", "1,2,3", "ten"])
def test_malformed_number_is_rejected(text):
    with pytest.raises(ValidationError, match="Not a number"):
        Number().deserialize(text)
