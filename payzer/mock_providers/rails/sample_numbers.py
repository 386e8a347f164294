"""Valid card and account numbers that differ for each seed. A shared number links accounts."""

import hashlib

from stdnum import iban, luhn

_DUTCH_BANK_CODE = "INGB"


def derive_account_number(seed: str) -> str:
    digest = int.from_bytes(hashlib.sha256(seed.encode()).digest())
    return f"{digest % 10**10:010}"


def derive_card_number(seed: str) -> str:
    """Return a 16-digit Visa number."""
    prefix = f"41111{derive_account_number(seed)}"
    return f"{prefix}{luhn.calc_check_digit(prefix)}"


def derive_iban(seed: str) -> str:
    account = f"{_DUTCH_BANK_CODE}{derive_account_number(seed)}"
    return f"NL{iban.calc_check_digits(f'NL00{account}')}{account}"
