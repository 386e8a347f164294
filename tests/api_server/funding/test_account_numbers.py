import pytest
from marshmallow import ValidationError

from api_server.funding.method_schemas import NewPaymentMethod

# The `currency` field reads the list of currencies from the database.
pytestmark = [
    pytest.mark.usefixtures("running_harness"),
    pytest.mark.filterwarnings("ignore::schwifty.exceptions.NationalChecksumNotVerified"),
]
IBAN = "DE89370400440532013000"


def load_account(currency, account_number, bank_code, **fields):
    payload = {"currency": currency, "account_number": account_number, "bank_code": bank_code}
    return NewPaymentMethod().load(
        {"kind": "bank_account", "holder_name": "Ada"} | payload | fields
    )


@pytest.mark.parametrize(
    ("payload", "expected"),
    [
        (("MXN", "002 010 07777777777 1", "002"), ("MX", "002010077777777771", "002")),
        (("INR", "0012345678", "hdfc0001234"), ("IN", "0012345678", "HDFC0001234")),
        (("USD", "0012345678", "HDFC0001234"), ("IN", "0012345678", "HDFC0001234")),
        (("GBP", "3192 6819", "60-16-13"), ("GB", "31926819", "601613")),
        (("NGN", "0000014579", "011"), ("NG", "0000014579", "011")),
        (("CZK", "19–123457", "0800"), ("CZ", "19-123457", "0800")),
        (("CZK", "000019-0000123457/0800", "GIBACZPX"), ("CZ", "19-123457", "0800")),
        (("CZK", "19123457", "0800"), ("CZ", "19123457", "0800")),
        (("USD", "40817-810", "SABRRUMM"), ("RU", "40817810", "SABRRUMM")),
    ],
)
def test_valid_local_account_is_normalized_with_its_country(payload, expected):
    account = load_account(*payload)
    assert (account["country"], account["account_number"], account["bank_code"]) == expected


@pytest.mark.parametrize(
    ("payload", "field", "cause"),
    [
        (("MXN", "002010077777777772", "002"), "account_number", "check digits"),
        (("MXN", "002010077777777771", "012"), "bank_code", "belongs to bank 002"),
        (("INR", "0012345678", "HDFC1001234"), "bank_code", "Not an IFSC"),
        (("GBP", "3192681", "601613"), "account_number", "8 digits"),
        (("GBP", "31926819", "60161"), "bank_code", "sort code"),
        (("NGN", "0000014578", "011"), "account_number", "check digits"),
        (("NGN", "000001457", "011"), "account_number", "10 digits"),
        (("CZK", "19-123458", "0800"), "account_number", "check digits"),
        (("CZK", "19-123457/0100", "0800"), "bank_code", "Differs"),
        (("ARS", "2850590940090418135202", "285"), "account_number", "check digits"),
        (("USD", "0012345678", "044525225"), "bank_code", "Not a US routing number"),
        (("EUR", IBAN[:-1] + "1", "COBADEFF"), "account_number", "check digits"),
        (("EUR", IBAN, "SABRRUMM"), "bank_code", "bank is in RU"),
        (("EUR", "0532013000", "37040044"), "country", "Needed"),
    ],
)
def test_invalid_local_account_names_the_field_and_cause(payload, field, cause):
    with pytest.raises(ValidationError) as error:
        load_account(*payload)
    assert cause in error.value.normalized_messages()[field][0]


def test_country_cannot_override_the_bic():
    with pytest.raises(ValidationError, match="belongs to RU"):
        load_account("USD", "40817810", "SABRRUMM", country="US")


def test_iban_typed_as_a_plain_account_is_stored_as_an_iban():
    account = load_account("EUR", "de89 3704 0044 0532 0130 00", "COBADEFF")
    assert (account["iban"], "account_number" in account) == (IBAN, False)


def test_moroccan_iban_is_accepted():
    payload = {"kind": "iban", "holder_name": "Ada", "iban": "MA64 0115 1900 0001 2050 0053 4921"}
    assert NewPaymentMethod().load(payload)["country"] == "MA"


@pytest.mark.parametrize("name", ["'t Hart", "’s Jacob", "(株)山田"])
def test_holder_name_may_start_with_an_apostrophe_or_parenthesis(name):
    assert load_account("EUR", IBAN, "COBADEFF", holder_name=name)["holder_name"] == name


@pytest.mark.parametrize("name", ["=1+1", "'=1+1", "@SUM(A1)", "-2", "'"])
def test_holder_name_that_could_be_a_formula_is_rejected(name):
    with pytest.raises(ValidationError, match="Must start with"):
        load_account("EUR", IBAN, "COBADEFF", holder_name=name)
