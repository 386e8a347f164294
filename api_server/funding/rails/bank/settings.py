import re
from functools import cached_property
from typing import NamedTuple

from iso4217 import Currency

from api_server.funding.configuration import require_all_or_none
from shared.settings import Settings, SettingsError, declare_setting

# Each address setting's ISO 20022 element and maximum length, in schema order.
ADDRESS_ELEMENTS = {
    "bank_holder_street": ("StrtNm", 70),
    "bank_holder_building_number": ("BldgNb", 16),
    "bank_holder_postal_code": ("PstCd", 16),
    "bank_holder_town": ("TwnNm", 35),
    "bank_holder_country": ("Ctry", 2),
}


class OperatorAccount(NamedTuple):
    number: str
    bank_code: str
    bank_name: str


class BankSettings(Settings):
    """The bank rail, which is off until the holder and the accounts are set"""

    bank_holder: str = declare_setting("The name on your bank accounts.", default="")
    bank_holder_street: str = declare_setting("Your street, for SEPA payment files.", default="")
    bank_holder_building_number: str = declare_setting("Your building number.", default="")
    bank_holder_postal_code: str = declare_setting("Your postal code.", default="")
    bank_holder_town: str = declare_setting(
        "Your town. SEPA payments to countries outside the EEA require the address.", default=""
    )
    bank_holder_country: str = declare_setting("Your country, as in `DE`.", default="")
    bank_accounts: list[str] = declare_setting(
        "One account for each currency, as `CURRENCY:NUMBER:BANK_CODE:BANK NAME`. The number is "
        "an IBAN where there is one, and the code a BIC or its local equivalent.",
        default=[],
    )
    bank_deposit_days: int = declare_setting(
        "An unpaid deposit expires after this many days. A later payment is still credited.",
        default=14,
        minimum=1,
    )
    bank_inbox_dir: str = declare_setting(
        "A directory whose statement files the worker imports without approval. Only the bank's "
        "feed may have write access to it.",
        default="",
    )

    def __post_init__(self) -> None:
        require_all_or_none(self, "bank_holder", "bank_accounts")
        self._validate_address()
        if len(self.accounts) < len(self.bank_accounts):
            raise SettingsError("PAYZER_BANK_ACCOUNTS has two accounts in one currency.")

    def _validate_address(self) -> None:
        for name, (_, max_length) in ADDRESS_ELEMENTS.items():
            if len(value := getattr(self, name)) > max_length:
                raise SettingsError(f"PAYZER_{name.upper()} exceeds {max_length} characters.")
            if value and not (self.bank_holder_town and self.bank_holder_country):
                raise SettingsError(
                    f"PAYZER_{name.upper()} is set, so both PAYZER_BANK_HOLDER_TOWN and "
                    "PAYZER_BANK_HOLDER_COUNTRY are required."
                )
        if not re.fullmatch("([A-Z]{2})?", self.bank_holder_country):
            raise SettingsError(
                "PAYZER_BANK_HOLDER_COUNTRY must be 2 upper-case letters, as in DE."
            )

    @cached_property
    def accounts(self) -> dict[str, OperatorAccount]:
        """The operator's accounts by currency."""
        return dict(
            _parse_account(entry, position) for position, entry in enumerate(self.bank_accounts, 1)
        )


def _parse_account(text: str, position: int) -> tuple[str, OperatorAccount]:
    *codes, bank_name = [*text.split(":", 3), "", "", ""][:4]
    currency, number, bank_code = (re.sub(r"[\s.-]", "", code).upper() for code in codes)
    if not (number.isalnum() and bank_code.isalnum()):
        cause = "is not CURRENCY:NUMBER:BANK_CODE:BANK NAME"
    elif currency not in Currency:
        cause = "does not start with an ISO 4217 currency code"
    elif re.fullmatch(r"[A-Z]{2}[0-9]{2}[A-Z0-9]{11,}", number) and not _has_valid_checksum(number):
        cause = "has an IBAN that is not valid"
    else:
        return currency, OperatorAccount(number, bank_code, bank_name.strip())
    raise SettingsError(f"PAYZER_BANK_ACCOUNTS: entry {position} {cause}.")


def _has_valid_checksum(iban: str) -> bool:
    """Avoids stdnum, which imports ssl: settings are read before gevent patches that module."""
    return int("".join(str(int(character, 36)) for character in iban[4:] + iban[:4])) % 97 == 1
