from api_server.infrastructure.database import FunctionResult
from api_server.ledger.activity.schemas import Receipt
from api_server.payments.forfeits import queries
from api_server.payments.forfeits.schemas import Forfeit, ForfeitRequest
from api_server.web.authentication import Access
from api_server.web.idempotency import get_idempotent_call
from api_server.web.routing import Routes
from shared.error_codes import ErrorCode

routes = Routes("forfeits", "Close a card whose balance is too small to convert.")


@routes.declare_route(
    "POST /v1/cards/<id:card_id>/forfeit",
    Access.USER_CHECKED_IN_SQL,
    body=Forfeit,
    status=201,
    response=Receipt,
    idempotent=True,
    errors=[
        ErrorCode.CARD_NOT_FOUND,
        ErrorCode.BALANCE_CHANGED,
        ErrorCode.BALANCE_MOVABLE,
        ErrorCode.FUNDING_UNFINISHED,
        ErrorCode.ACCOUNT_FROZEN,
        ErrorCode.PAYMENTS_STOPPED,
    ],
)
def forfeit_balance(request: ForfeitRequest, card_id: str) -> FunctionResult:
    """Give up a balance that is too small to move to another of your cards, and close its card."""
    return queries.forfeit_balance(get_idempotent_call(), card_id, request.amount_minor)
