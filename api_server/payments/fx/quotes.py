"""Creates quotes. SQL computes the price."""

from datetime import timedelta

from api_server.identity.contacts.enumeration_limits import consume_phone_lookup
from api_server.identity.phones import split_user_reference
from api_server.infrastructure.database import FunctionResult
from api_server.payments.fx import queries
from api_server.payments.fx.models import QuoteRequest
from api_server.payments.fx.settings import FxSettings
from api_server.web.access_tokens import Principal
from shared.context import get_settings


def create_quote(payer: Principal, request: QuoteRequest) -> FunctionResult:
    _, recipient_phone = split_user_reference(request.to)
    consume_phone_lookup(recipient_phone)
    settings = get_settings(FxSettings)
    lifetime = timedelta(seconds=settings.quote_seconds)
    return queries.create_quote(payer, request, lifetime, settings.open_quotes_max)
