from api_server.identity.contacts.enumeration_limits import consume_phone_lookup
from api_server.identity.phones import split_user_reference
from api_server.infrastructure.database import FunctionResult
from api_server.infrastructure.references import parse_reference
from api_server.ledger.activity import queries
from api_server.ledger.activity.models import ActivityPageQuery, ActivityRequest
from api_server.ledger.activity.search import parse_amounts
from api_server.web.access_tokens import Principal
from shared.rate_limits import RateLimit

SEARCH_SCAN_COUNT = 5000
SEARCHES = RateLimit("activity searches", "120/minute; 3000/day")


def list_transactions(principal: Principal, request: ActivityRequest) -> FunctionResult:
    """Return one page as a JSON array. A filter by phone number consumes the lookup limit."""
    with_id, with_phone = split_user_reference(request.counterparty)
    consume_phone_lookup(with_phone)
    query = ActivityPageQuery(
        user_id=principal.user_id,
        session_id=principal.session_id,
        limit=request.limit,
        before=request.before,
        after=request.after,
        card_id=request.card_id,
        with_id=with_id,
        with_phone=with_phone,
        type=request.type,
        since=request.since,
        until=request.until,
    )
    if not (text := request.search_text):
        return queries.list_activity(query)
    SEARCHES.consume(principal.user_id)
    return queries.search_activity(
        query, text, parse_amounts(text), parse_reference(text), SEARCH_SCAN_COUNT
    )
