"""Fingerprints identify one card or bank account across users, without storing its number."""

from collections.abc import Mapping

from sqlalchemy import literal_column, select, update

from api_server.funding import queries
from api_server.funding.tables import payment_methods
from api_server.identity.auth.settings import AuthSettings
from api_server.infrastructure import database
from shared.context import get_settings
from shared.error_codes import ErrorCode
from shared.errors import ApiError

BACKFILL_BATCH_SIZE = 1000


def compute_account_fingerprint(details: Mapping[str, str | None]) -> str | None:
    """Return a keyed hash of the bank account in `details`, or None if it names none. It does not
    depend on the rail, the currency, the holder's name or leading zeros."""
    if iban := details.get("iban"):
        parts = [iban]
    elif account_number := details.get("account_number"):
        bank_code = details.get("routing_number") or details.get("bank_code") or ""
        parts = [bank_code, account_number.lstrip("0")]
    else:
        return None
    return get_settings(AuthSettings).compute_keyed_hash("bank account", *parts).hex()


def reject_disputed_method(fingerprint: str | None) -> None:
    """Raise `payment_method_disputed` if a deposit from that card or account was disputed."""
    if fingerprint and queries.is_fingerprint_disputed(fingerprint):
        raise ApiError(ErrorCode.PAYMENT_METHOD_DISPUTED)


def backfill_fingerprints() -> None:
    """Compute `account_fingerprint` for bank-rail methods that lack it. The hash key is not
    available to a schema revision."""
    method = payment_methods.c
    missing = select(method.id, method.route).where(
        method.rail == literal_column("'bank'"), method.account_fingerprint.is_(None)
    )
    for method_id, route in database.fetch_all(missing.limit(BACKFILL_BATCH_SIZE)):
        fingerprint = compute_account_fingerprint(route)
        database.fetch_all(
            update(payment_methods)
            .where(method.id == method_id)
            .values(account_fingerprint=fingerprint)
        )
