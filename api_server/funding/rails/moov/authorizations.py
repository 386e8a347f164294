"""Standing authorizations for ACH debits. The database rejects an ACH deposit without one."""

import hashlib
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import column, select, table

from api_server.funding import methods
from api_server.funding.queries import list_records
from api_server.funding.rails.moov import queries
from api_server.funding.rails.moov.settings import MoovSettings
from api_server.funding.records import PaymentMethodRecord
from api_server.funding.tables import fundings
from api_server.infrastructure import database
from api_server.infrastructure.database.tables import ID, TIME
from shared.context import get_settings
from shared.error_codes import ErrorCode
from shared.errors import ApiError

ach_authorizations = table(
    "ach_authorizations",
    *(column(name, ID) for name in ("id", "user_id", "payment_method_id", "session_id")),
    *(column(name, TIME) for name in ("accepted_at", "revoked_at")),
    *map(column, ("ip_address", "terms")),
)
ach_debits = table("ach_debits", column("funding_id", ID), column("authorization_id", ID))

TERMS_TEMPLATE = (
    "I own the bank account ending in {last_digits}. I authorize {operator} to debit it by ACH "
    "each time I request a deposit from it, for the amount that I request, on or after that day, "
    "and to credit it to correct an error. This authorization stays in effect until I revoke it "
    "or remove the account under Payment methods. Revoking takes effect immediately, except for "
    "a debit that has already been sent to the bank."
)


@dataclass(frozen=True, slots=True)
class AuthorizationProof:
    """A row of `ach_authorizations`, and when a deposit was requested under it."""

    id: str
    user_id: str
    payment_method_id: str
    session_id: str
    accepted_at: datetime
    revoked_at: datetime | None
    ip_address: str
    terms: str
    requested_at: datetime


@dataclass(frozen=True, slots=True)
class Authorization:
    terms: str
    accepted_at: datetime | None

    @property
    def terms_digest(self) -> str:
        return hashlib.sha256(self.terms.encode()).hexdigest()


def get_authorization(user_id: str, method_id: str) -> Authorization:
    """Return the method's active authorization, or else the terms that the user must accept."""
    method = _find_bank_account(user_id, method_id)
    active = select(ach_authorizations).where(
        ach_authorizations.c.payment_method_id == method_id,
        ach_authorizations.c.revoked_at.is_(None),
    )
    if row := database.fetch_one(active):
        return Authorization(row.terms, row.accepted_at)
    operator = get_settings(MoovSettings).moov_operator_name
    terms = TERMS_TEMPLATE.format(last_digits=method.last_digits, operator=operator)
    return Authorization(terms, None)


def accept_authorization(
    user_id: str, method_id: str, *, terms_digest: str, session_id: str, ip_address: str
) -> Authorization:
    """Store the user's acceptance. `terms_digest` identifies the text that they were shown."""
    authorization = get_authorization(user_id, method_id)
    if terms_digest != authorization.terms_digest:
        raise ApiError(ErrorCode.AUTHORIZATION_TERMS_CHANGED)
    queries.accept_ach_authorization(
        user_id=user_id,
        session_id=session_id,
        payment_method_id=method_id,
        ip_address=ip_address,
        terms=authorization.terms,
    )
    return get_authorization(user_id, method_id)


def revoke_authorization(user_id: str, method_id: str) -> None:
    _find_bank_account(user_id, method_id)
    queries.revoke_ach_authorization(user_id, method_id)


def find_debit_authorization(reference: str) -> AuthorizationProof | None:
    """Return the authorization under which the deposit with `reference` was requested."""
    query = select(ach_authorizations, fundings.c.created_at.label("requested_at")).where(
        fundings.c.reference == reference,
        ~fundings.c.unasked,
        ach_debits.c.funding_id == fundings.c.id,
        ach_authorizations.c.id == ach_debits.c.authorization_id,
    )
    return next(iter(list_records(AuthorizationProof, query)), None)


def _find_bank_account(user_id: str, method_id: str) -> PaymentMethodRecord:
    method = methods.find_method(user_id, method_id)
    if method.kind != "us_bank":
        raise ApiError(
            ErrorCode.PAYMENT_METHOD_UNFIT, "Only a US bank account has a debit authorization."
        )
    return method
