"""Maps the account identifiers in statements to one name for each of the operator's accounts."""

from schwifty import IBAN
from sqlalchemy import Connection, select

from api_server.funding.rails.bank import queries
from api_server.funding.rails.bank.settings import BankSettings
from api_server.funding.rails.bank.statements import InvalidStatementError, Statement
from api_server.funding.rails.bank.tables import bank_lines, bank_statements
from shared.context import get_settings

# The shortest part of an IBAN that identifies its account.
MIN_NUMBER_LENGTH = 5
# German banks append this sub-account number to the account number in MT940.
MAIN_ACCOUNT_SUFFIX = "888"
# Some countries put check digits, or a currency, after the local number in an IBAN.
MAX_IBAN_SUFFIX_LENGTH = 3


def resolve_account(connection: Connection, statement: Statement, allow_new: bool) -> str:
    """Return the name that the account is stored under.

    Raise InvalidStatementError if it is neither configured nor stored, unless `allow_new`.
    """
    number = statement.account.removesuffix(statement.currency).rstrip("/").rpartition("/")[2]
    number = number or statement.account
    stored = _list_stored_accounts(connection, statement.currency)
    configured = get_settings(BankSettings).accounts.get(statement.currency)
    bank_code = configured.bank_code if configured else ""
    candidates = [configured.number, *stored] if configured else stored
    name = next(
        (candidate for candidate in candidates if is_same_account(candidate, number, bank_code)),
        None,
    )
    if name is None:
        if not allow_new:
            raise InvalidStatementError(
                f"it is for {statement.currency} account {statement.account}, which is not in "
                "PAYZER_BANK_ACCOUNTS. If that is another account of yours, add --new-account"
            )
        _reject_unknown_alias(connection, statement)
        return number
    return name


def merge_aliases(connection: Connection, account: str, currency: str) -> None:
    """Move what is stored under another spelling of `account` to it."""
    for alias in _list_stored_accounts(connection, currency):
        if alias != account and is_same_account(account, alias, ""):
            queries.merge_bank_account(connection, currency=currency, alias=alias, account=account)


def _list_stored_accounts(connection: Connection, currency: str) -> list[str]:
    """The longest first, so that an IBAN is preferred to its local number."""
    names = select(bank_statements.c.account).where(bank_statements.c.currency == currency)
    return sorted(connection.scalars(names.distinct()), key=lambda name: (-len(name), name))


def is_same_account(first: str, second: str, bank_code: str) -> bool:
    return any(
        right.lstrip("0") in (left.lstrip("0"), (bank_code + left).lstrip("0"))
        or _is_iban_of(left, right)
        for left, other in ((first, second), (second, first))
        for right in {other, other.removesuffix(MAIN_ACCOUNT_SUFFIX)}
    )


def _is_iban_of(iban: str, local_number: str) -> bool:
    digits = local_number.lstrip("0")
    if iban.startswith("HU") and len(local_number) in (8, 16):
        # A Hungarian number of 16 digits is padded to 24 with zeros on the right.
        digits += "0" * 8 * iban.endswith("0" * 8)
    return (
        len(local_number.lstrip("0")) >= MIN_NUMBER_LENGTH
        and digits in iban[-len(digits) - MAX_IBAN_SUFFIX_LENGTH :]
        and IBAN(iban, allow_invalid=True).is_valid
    )


def _reject_unknown_alias(connection: Connection, statement: Statement) -> None:
    """An unrecognized spelling of a stored account would credit its deposits a second time."""
    columns = bank_lines.c
    keys = {
        (line.booked_on, line.amount_minor, line.quoted) for line in statement.lines if line.quoted
    }
    if not keys:
        return
    recorded = select(
        columns.account, columns.booked_on, columns.amount_minor, columns.quoted
    ).where(
        columns.currency == statement.currency,
        columns.booked_on.between(min(keys)[0], max(keys)[0]),
    )
    for account, booked_on, amount_minor, quoted in connection.execute(recorded):
        if (booked_on, amount_minor, tuple(quoted)) in keys:
            raise InvalidStatementError(
                f"new account {statement.account} repeats the payment {quoted[0]} of {booked_on} "
                f"on account {account}. If they are one account, export it under that number; "
                "otherwise first import a statement of another period"
            )
