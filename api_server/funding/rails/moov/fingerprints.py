"""Reads from Moov the fingerprints of payment methods that were added without one."""

from sqlalchemy import select, update

from api_server.funding.queries import list_payment_methods
from api_server.funding.rails.moov.client import MoovRejectedError, open_client
from api_server.funding.rails.moov.settings import MoovSettings
from api_server.funding.rails.moov.sources import format_fingerprint
from api_server.funding.records import PaymentMethodRecord
from api_server.funding.tables import payment_methods
from api_server.infrastructure import database
from shared.context import get_settings

BATCH_SIZE = 200


def backfill_fingerprints() -> None:
    if not get_settings(MoovSettings).moov_account_id:
        return
    columns = payment_methods.c
    missing = select(payment_methods).where(
        columns.rail == "moov", columns.provider_fingerprint.is_(None)
    )
    for method in list_payment_methods(missing.limit(BATCH_SIZE)):
        fingerprint = format_fingerprint(method.kind, _fetch_fingerprint(method))
        statement = update(payment_methods).where(columns.id == method.id)
        database.fetch_all(statement.values(provider_fingerprint=fingerprint))


def _fetch_fingerprint(method: PaymentMethodRecord) -> str:
    account_id, source_id = method.route["account_id"], method.identity
    try:
        with open_client() as moov:
            if method.kind == "card":
                return moov.cards.get(account_id=account_id, card_id=source_id).result.fingerprint
            response = moov.bank_accounts.get(account_id=account_id, bank_account_id=source_id)
            return response.result.fingerprint
    except MoovRejectedError:
        # Moov no longer has it. Its ID matches no other method, and ends the retries.
        return str(source_id)
