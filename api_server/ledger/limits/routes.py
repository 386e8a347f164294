from api_server.ledger.limits import service
from api_server.ledger.limits.models import LimitsRequest, UserLimits
from api_server.ledger.limits.schemas import Limits, LimitsQuery
from api_server.web.authentication import Access, get_principal
from api_server.web.routing import Routes

routes = Routes("limits", "What the user may send and hold.")


@routes.declare_route("GET /v1/limits", Access.USER, query=LimitsQuery, response=Limits)
def get_limits(request: LimitsRequest) -> UserLimits:
    """Read your caps, what is left of each and when it frees up, and the next tier."""
    return service.get_limits(get_principal().user_id, request)
