"""Account closure."""

from sqlalchemy import select

from api_server.identity.auth.phone_policy import hash_phone
from api_server.identity.auth.pins import check_pin
from api_server.identity.users import queries
from api_server.identity.users.models import ClosureRequest
from api_server.infrastructure import database
from api_server.infrastructure.database.tables import users
from api_server.web.access_tokens import Principal


def close_account(principal: Principal, request: ClosureRequest) -> None:
    check_pin(principal.user_id, request.pin)
    (user,) = database.fetch_all(select(users.c.phone).where(users.c.id == principal.user_id))
    # `phone` is None after a concurrent closure, for which SQL raises `session_ended`.
    number_digest = hash_phone(user.phone or "")
    queries.close_account(principal, number_digest, return_payments=request.return_payments)
