"""Validates and normalizes a customer's bank account: an IBAN, or a local number and bank code."""

import re
import unicodedata
import warnings
from collections.abc import Callable
from typing import NamedTuple

import naija_data
from marshmallow import ValidationError
from schwifty import BIC, IBAN, exceptions
from stdnum.ar import cbu
from stdnum.no import kontonr
from stdnum.nz import bankaccount as nz_bankaccount
from stdnum.us import rtn

from api_server.web.fields import normalize_digits

CHECK_DIGITS_MESSAGE = "Its check digits do not match: look for a typing mistake."
CLABE_WEIGHTS = (3, 7, 1) * 6
_IBAN_PATTERN = re.compile(r"(IBAN:?)?[A-Z]{2}[0-9]{2}[A-Z0-9]{11,}")
_IFSC_PATTERN = re.compile("[A-Z]{4}0[A-Z0-9]{6}")
_CZECH_PATTERN = re.compile(r"(?:([0-9]{1,6})-)?([0-9]{2,10})(?:/([0-9]{4}))?")
# Territories whose banks have their own BIC country code and issue another country's IBANs.
_TERRITORIES = {
    "GB": {"GG", "IM", "JE"},
    "FI": {"AX"},
    "FR": {"BL", "GF", "GP", "MC", "MF", "MQ", "NC", "PF", "PM", "RE", "TF", "WF", "YT"},
}

# Most countries have no national check digits.
warnings.filterwarnings("ignore", category=exceptions.NationalChecksumNotVerified)


class LocalAccount(NamedTuple):
    account_number: str
    bank_code: str


def normalize_code(text: str) -> str:
    """Return `text` in upper case, with ASCII digits and hyphens, and without spacing or dots."""
    normalized = normalize_digits(unicodedata.normalize("NFKC", text)).upper()
    normalized = re.sub(r"[\u2010-\u2015\u2212]", "-", normalized)
    return re.sub(r"[\s.\u200b-\u200f\u202a-\u202e]", "", normalized)


def remove_separators(text: str) -> str:
    return re.sub("[/-]", "", normalize_code(text))


def parse_account_number(text: str) -> str:
    """Return the number as upper-case letters and digits, or raise ValidationError."""
    number = re.sub("^IBAN:?(?=[A-Z]{2}[0-9]{2})", "", remove_separators(text))
    if not re.fullmatch("[A-Z0-9]{2,34}", number):
        raise ValidationError("Must be 2 to 34 letters and digits.")
    return number


def parse_iban(text: str) -> str:
    """Return the IBAN in electronic format, or raise ValidationError."""
    number = remove_separators(text).removeprefix("IBAN").removeprefix(":")
    try:
        if number.isascii() and number.isalnum():
            # The national check of a German account varies by bank and quarter, so a stale table
            # would reject valid accounts.
            return str(IBAN(number, validate_bban=not number.startswith("DE")))
    except exceptions.InvalidChecksumDigits, exceptions.InvalidBBANChecksum:
        raise ValidationError(CHECK_DIGITS_MESSAGE) from None
    except exceptions.SchwiftyException:
        pass
    raise ValidationError("Not an IBAN: its country, length or layout is wrong.")


def is_bic(bank_code: str) -> bool:
    return bool(BIC(bank_code, allow_invalid=True).is_valid)


def resolve_bank_account(fields: dict[str, str], raw_account_number: str = "") -> dict[str, str]:
    """Return `country`, either `iban` or `account_number`, and `bank_code` if there is one.

    `fields` are those of a new payment method. `raw_account_number` is the number as typed, since
    its separators are significant in some countries. Raises ValidationError, keyed by field name.
    """
    bank_code, number = fields.get("bank_code", ""), fields.get("account_number", "")
    iban = fields.get("iban")
    if not iban and _IBAN_PATTERN.fullmatch(remove_separators(number)):
        try:
            iban = parse_iban(number)
        except ValidationError as error:
            raise ValidationError(error.messages, "account_number") from None
    country = _resolve_country(fields, iban)
    if iban:
        return {"iban": iban, "country": country} | ({"bank_code": bank_code} if bank_code else {})
    account = LocalAccount(number, bank_code)
    if country in ("CZ", "SK"):
        typed_number = normalize_code(raw_account_number or number)
        account = _parse_czech_account(LocalAccount(typed_number, bank_code), country)
    else:
        account = account._replace(account_number=remove_separators(number))
        if validate_account := _VALIDATORS.get(country):
            validate_account(account)
    return account._asdict() | {"country": country}


def _resolve_country(fields: dict[str, str], iban: str | None) -> str:
    """The IBAN, BIC or IFSC determines the country. `country` cannot override them."""
    bank_code, currency = fields.get("bank_code", ""), fields.get("currency", "EUR")
    country = bank_code[4:6] if is_bic(bank_code) else None
    if not country and _IFSC_PATTERN.fullmatch(bank_code):
        country = "IN"
    if iban:
        if country and country != iban[:2] and country not in _TERRITORIES.get(iban[:2], ()):
            raise ValidationError(f"The bank is in {country}, the IBAN in {iban[:2]}.", "bank_code")
        country = iban[:2]
    if country and fields.get("country", country) != country:
        raise ValidationError(f"The IBAN or bank code belongs to {country}.", "country")
    if country := country or fields.get("country"):
        return country
    if currency.startswith(("EUR", "X")):
        raise ValidationError(f"Needed for {currency}, unless the bank code is a BIC.", "country")
    return currency[:2]


def _require_format(pattern: str, value: str, field_name: str, message: str) -> None:
    if not re.fullmatch(pattern, value):
        raise ValidationError(message, field_name)


def _require_checksum(is_valid: bool) -> None:
    if not is_valid:
        raise ValidationError(CHECK_DIGITS_MESSAGE, "account_number")


def _parse_czech_account(account: LocalAccount, country: str) -> LocalAccount:
    """The hyphen is significant: `19-123457` and `19123457` are different accounts."""
    number, bank_code = account
    if re.fullmatch("[0-9]{11,16}", number):
        number = f"{number[:-10]}-{number[-10:]}"
    if not (match := _CZECH_PATTERN.fullmatch(number)):
        raise ValidationError("Must be NUMBER or PREFIX-NUMBER, as in 19-123457.", "account_number")
    prefix, base, suffix = match.groups("")
    if suffix and is_bic(bank_code):
        bank_code = suffix
    _require_format("[0-9]{4}", bank_code, "bank_code", "Must be the bank's 4-digit code.")
    if suffix not in ("", bank_code):
        raise ValidationError("Differs from the bank code in the account number.", "bank_code")
    try:
        IBAN.from_bban(country, f"{bank_code}{prefix:0>6}{base:0>10}", validate_bban=True)
    except exceptions.SchwiftyException:
        raise ValidationError(CHECK_DIGITS_MESSAGE, "account_number") from None
    _require_checksum(int(base) > 0)
    return LocalAccount(
        f"{int(prefix)}-{int(base)}" if int(prefix or 0) else str(int(base)), bank_code
    )


def _validate_clabe(account: LocalAccount) -> None:
    number, bank_code = account
    _require_format("[0-9]{18}", number, "account_number", "A CLABE has 18 digits.")
    weighted = (int(digit) * weight for digit, weight in zip(number, CLABE_WEIGHTS, strict=True))
    _require_checksum(sum(weighted) % 10 == 0)
    if bank_code.isdigit() and bank_code[-3:].zfill(3) != number[:3]:
        raise ValidationError(f"The CLABE belongs to bank {number[:3]}.", "bank_code")


def _validate_nuban(account: LocalAccount) -> None:
    number, bank_code = account
    _require_format("[0-9]{10}", number, "account_number", "A NUBAN has 10 digits.")
    if is_bic(bank_code):
        return
    message = "Must be a CBN code of 3 or 5 digits, a NIP code of 6 digits, or a BIC."
    _require_format("[0-9]{3}|[0-9]{5,6}", bank_code, "bank_code", message)
    bank = naija_data.get_bank(bank_code)
    # Mobile money operators use phone numbers, without a check digit, as account numbers.
    cbn_code = (bank.cbn_code if bank else None) if len(bank_code) == 6 else bank_code
    if cbn_code and len(cbn_code) in (3, 5):
        is_phone_number = len(cbn_code) == 5 and bool(re.match("[789][01]", number))
        _require_checksum(is_phone_number or naija_data.is_valid_nuban(number, cbn_code))


def _validate_indian_account(account: LocalAccount) -> None:
    if not is_bic(account.bank_code):
        message = "Not an IFSC: 4 letters, a zero, then 6 letters or digits."
        _require_format(_IFSC_PATTERN.pattern, account.bank_code, "bank_code", message)
    message = "An Indian account number has 9 to 18 characters."
    _require_format("[A-Z0-9]{9,18}", account.account_number, "account_number", message)


def _validate_uk_account(account: LocalAccount) -> None:
    message = "Must be a sort code of 6 digits. With a BIC, give the IBAN."
    _require_format("[0-9]{6}", account.bank_code, "bank_code", message)
    message = "A UK account number has 8 digits. Pad a shorter one with leading zeros."
    _require_format("[0-9]{8}", account.account_number, "account_number", message)


def _validate_us_account(account: LocalAccount) -> None:
    if account.bank_code.isdigit() and not rtn.is_valid(account.bank_code):
        raise ValidationError(
            "Not a US routing number. For a bank elsewhere, give its BIC or country.", "bank_code"
        )


def _validate_new_zealand_account(account: LocalAccount) -> None:
    numbers = (account.account_number, account.bank_code + account.account_number)
    _require_checksum(any(map(nz_bankaccount.is_valid, numbers)))


_VALIDATORS: dict[str, Callable[[LocalAccount], None]] = {
    "AR": lambda account: _require_checksum(cbu.is_valid(account.account_number)),
    "GB": _validate_uk_account,
    "IN": _validate_indian_account,
    "MX": _validate_clabe,
    "NG": _validate_nuban,
    "NO": lambda account: _require_checksum(kontonr.is_valid(account.account_number)),
    "NZ": _validate_new_zealand_account,
    "US": _validate_us_account,
}
