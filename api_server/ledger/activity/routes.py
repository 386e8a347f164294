from api_server.infrastructure.database import FunctionResult
from api_server.ledger.activity import queries, service
from api_server.ledger.activity.models import ActivityRequest
from api_server.ledger.activity.schemas import ActivityQuery, Transaction, TransactionInFull
from api_server.web.authentication import Access, get_principal
from api_server.web.pagination import build_list_schema, build_page
from api_server.web.routing import Routes
from shared.error_codes import ErrorCode

routes = Routes("activity", "Everything that has moved on the user's cards.")


@routes.declare_route(
    "GET /v1/transactions",
    Access.USER_CHECKED_IN_SQL,
    query=ActivityQuery,
    response=build_list_schema(Transaction),
    errors=[ErrorCode.CARD_NOT_FOUND],
)
def list_transactions(query: ActivityRequest) -> FunctionResult:
    """List your transactions, newest first. Filters combine."""
    return build_page(service.list_transactions(get_principal(), query))


@routes.declare_route(
    "GET /v1/transactions/<id:transaction_id>", Access.USER, response=TransactionInFull
)
def get_transaction(transaction_id: str) -> FunctionResult:
    """Read one of your transactions, with its refunds."""
    return queries.get_transaction(get_principal().user_id, transaction_id)
