"""A user's payment methods. Each currency that has any has exactly one default."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict

from sqlalchemy import Connection, delete, exists, insert, select, update

from api_server.funding import queries
from api_server.funding.fingerprints import compute_account_fingerprint, reject_disputed_method
from api_server.funding.rail_interface import LinkedPaymentMethod, get_rails
from api_server.funding.records import (
    MethodStatus,
    PaymentMethodRecord,
    PaymentMethodRequest,
    PaymentMethodUpdate,
)
from api_server.funding.tables import fundings, payment_methods
from api_server.infrastructure import database
from api_server.infrastructure.database.tables import users
from shared.error_codes import ErrorCode
from shared.errors import ApiError
from shared.rate_limits import RateLimit

MAX_METHODS = 20
# The provider charges for each link, and linking could be used for card testing.
LINK_RATE_LIMIT = RateLimit("new payment methods", "20/hour; 40/day")
_columns = payment_methods.c


def list_methods(user_id: str) -> list[PaymentMethodRecord]:
    query = select(payment_methods).where(_columns.user_id == user_id)
    return queries.list_payment_methods(
        query.order_by(_columns.is_default.desc(), _columns.created_at)
    )


def find_method(user_id: str, method_id: str) -> PaymentMethodRecord:
    """Raises `not_found` unless the method belongs to `user_id`."""
    return _select_method(list_methods(user_id), method_id)


def add_method(user_id: str, request: PaymentMethodRequest) -> PaymentMethodRecord:
    rail = next((rail for rail in get_rails().values() if request.kind in rail.method_kinds), None)
    if rail is None:
        raise ApiError(ErrorCode.RAIL_UNAVAILABLE, "This kind of card or account is not offered.")
    if len(list_methods(user_id)) >= MAX_METHODS:
        raise ApiError(ErrorCode.TOO_MANY_PAYMENT_METHODS)
    LINK_RATE_LIMIT.consume(user_id)
    # Never send a disputed account to a provider. A method without a provider cannot be debited.
    if rail.return_window:
        reject_disputed_method(compute_account_fingerprint(asdict(request)))
    linked = rail.link_method(user_id, request)
    reject_disputed_method(linked.provider_fingerprint)
    _require_served_market(rail.name, linked)
    with _lock_methods(user_id) as (connection, methods):
        same_currency = [method for method in methods if method.currency == linked.currency]
        if any(method.identity == linked.identity for method in same_currency):
            raise ApiError(ErrorCode.PAYMENT_METHOD_EXISTS)
        if len(methods) >= MAX_METHODS:
            raise ApiError(ErrorCode.TOO_MANY_PAYMENT_METHODS)
        statement = insert(payment_methods).values(
            **asdict(linked) | {"label": linked.label if request.label is None else request.label},
            user_id=user_id,
            rail=rail.name,
            kind=request.kind,
            is_default=not same_currency,
            account_fingerprint=compute_account_fingerprint(asdict(request) | linked.route),
        )
        return queries.list_payment_methods(statement.returning(payment_methods), connection)[0]


def _require_served_market(rail: str, linked: LinkedPaymentMethod) -> None:
    """A payout account needs a served country only, so that a balance in a currency that is no
    longer served can be withdrawn."""
    if linked.can_withdraw:
        country = queries.get_payout_country(rail, linked.route, linked.currency)
        if not queries.is_payout_country_served(country):
            raise ApiError(ErrorCode.PAYOUT_COUNTRY_NOT_SERVED)
    elif not queries.is_currency_served(linked.currency):
        raise ApiError(ErrorCode.CURRENCY_NOT_SERVED)


def update_method(
    user_id: str, method_id: str, changes: PaymentMethodUpdate
) -> PaymentMethodRecord:
    with _lock_methods(user_id) as (connection, methods):
        method = _select_method(methods, method_id)
        if changes.is_default:
            connection.execute(
                update(payment_methods)
                .where(_columns.user_id == user_id, _columns.currency == method.currency)
                .values(is_default=False)
            )
        statement = (
            update(payment_methods)
            .where(_columns.id == method_id)
            .values(
                label=method.label if changes.label is None else changes.label,
                is_default=method.is_default or changes.is_default,
            )
        )
        return queries.list_payment_methods(statement.returning(payment_methods), connection)[0]


def remove_method(user_id: str, method_id: str) -> None:
    """If the method was a default, the oldest other method in its currency becomes the default."""
    method = find_method(user_id, method_id)
    has_open_funding = exists().where(
        fundings.c.user_id == user_id,
        fundings.c.is_open,
        fundings.c.payment_method["id"].astext == method_id,
    )
    if database.fetch_all(select(has_open_funding))[0][0]:
        raise ApiError(
            ErrorCode.FUNDING_UNFINISHED, "A payment with this method is still under way."
        )
    if rail := get_rails().get(method.rail):
        rail.unlink_method(method)
    with _lock_methods(user_id) as (connection, methods):
        method = _select_method(methods, method_id)
        connection.execute(delete(payment_methods).where(_columns.id == method_id))
        remaining_ids = [
            other.id
            for other in methods
            if other.currency == method.currency and other.id != method_id
        ]
        if method.is_default and remaining_ids:
            statement = update(payment_methods).where(_columns.id == remaining_ids[0])
            connection.execute(statement.values(is_default=True))


def set_status(identity: str, status: MethodStatus) -> None:
    """Store the status that the provider reports for the method with `identity`."""
    database.fetch_all(
        update(payment_methods).where(_columns.identity == identity).values(status=status)
    )


@contextmanager
def _lock_methods(user_id: str) -> Iterator[tuple[Connection, list[PaymentMethodRecord]]]:
    """Begin a transaction, lock the user, and yield their methods, oldest first."""
    user = select(users.c.id).where(users.c.id == user_id, users.c.closed_at.is_(None))
    query = select(payment_methods).where(_columns.user_id == user_id).order_by(_columns.created_at)
    with database.begin_transaction() as connection:
        if not connection.execute(user.with_for_update(key_share=True)).first():
            raise ApiError(ErrorCode.SESSION_ENDED)
        yield connection, queries.list_payment_methods(query, connection)


def _select_method(methods: Sequence[PaymentMethodRecord], method_id: str) -> PaymentMethodRecord:
    for method in methods:
        if method.id == method_id:
            return method
    raise ApiError(ErrorCode.NOT_FOUND)
