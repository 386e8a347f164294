"""Rate limits against enumeration of registered phone numbers and user ids."""

from api_server.web.authentication import enforce_deferred_limit, get_principal
from shared.rate_limits import RateLimit

PHONE_LOOKUP_LIMIT = RateLimit("look-ups of new numbers", "60/hour; 200/day")
ID_LOOKUP_LIMIT = RateLimit("look-ups of new ids", "300/hour; 1000/day")
SEARCH_LIMIT = RateLimit("searches", "120/minute; 2000/day")


def consume_phone_lookup(phone: str | None) -> None:
    """Call this wherever a response reveals whether `phone` is registered. It also enforces the
    deferred request limit of a `looks_up_first` route, which shares its Redis round trip."""
    try:
        if phone:
            PHONE_LOOKUP_LIMIT.consume_distinct(get_principal().user_id, phone)
    finally:
        enforce_deferred_limit()
