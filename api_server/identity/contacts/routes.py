from api_server.identity.contacts import queries, service
from api_server.identity.contacts.models import (
    BlockedUser,
    LookupRequest,
    ReceivableCurrency,
    RecentContact,
    SearchRequest,
    VisibleProfile,
)
from api_server.identity.contacts.schemas import (
    Contact,
    ContactListQuery,
    NumberQuery,
    OtherUser,
    RecipientCurrency,
    SearchQuery,
)
from api_server.web.authentication import Access, get_principal
from api_server.web.pagination import Page, PageRequest, build_list_schema, build_record_page
from api_server.web.routing import Routes
from shared.error_codes import ErrorCode

routes = Routes("people", "Look up, search for and block other users.")


@routes.declare_route(
    "GET /v1/people/lookup",
    Access.USER,
    query=NumberQuery,
    response=OtherUser,
    errors=[ErrorCode.RECIPIENT_NOT_FOUND],
)
def look_up_number(request: LookupRequest) -> VisibleProfile:
    """Look up a user by phone number, to confirm a recipient."""
    return service.look_up_by_phone(get_principal(), request.phone)


@routes.declare_route(
    "GET /v1/people/<id:person_id>",
    Access.USER,
    response=OtherUser,
    errors=[ErrorCode.RECIPIENT_NOT_FOUND],
)
def look_up_id(person_id: str) -> VisibleProfile:
    """Look up a user by id, such as one from a QR code."""
    return service.look_up_by_id(get_principal(), person_id)


@routes.declare_route(
    "GET /v1/people/<id:person_id>/currencies",
    Access.USER,
    response=build_list_schema(RecipientCurrency),
    errors=[ErrorCode.RECIPIENT_NOT_FOUND],
)
def list_recipient_currencies(person_id: str) -> Page[ReceivableCurrency]:
    """List the currencies that a user can be paid in, all on one page, the primary first."""
    return Page(service.list_receivable_currencies(get_principal(), person_id), next_cursor=None)


@routes.declare_route(
    "GET /v1/people/search", Access.USER, query=SearchQuery, response=build_list_schema(OtherUser)
)
def search_people(request: SearchRequest) -> Page[VisibleProfile]:
    """Search your contacts, and then those who chose to be discoverable.

    Case and accents are ignored. Only the visible part of a name or number matches. There is one
    page: type more to narrow it.
    """
    return Page(service.search_users(get_principal(), request), next_cursor=None)


@routes.declare_route(
    "GET /v1/people/recent",
    Access.USER,
    query=ContactListQuery,
    response=build_list_schema(Contact),
)
def list_recent_contacts(page: PageRequest) -> Page[RecentContact]:
    """List the counterparties of your last 500 transactions, newest first."""
    contacts = queries.list_recent_contacts(get_principal().user_id, page.limit + 1, page.before)
    return build_record_page(contacts, page.limit)


@routes.declare_route(
    "GET /v1/blocks", Access.USER, query=ContactListQuery, response=build_list_schema(OtherUser)
)
def list_blocks(page: PageRequest) -> Page[BlockedUser]:
    """List the users whom you block, newest first."""
    blocked_users = queries.list_blocks(get_principal().user_id, page.limit + 1, page.before)
    return build_record_page(blocked_users, page.limit)


@routes.declare_route(
    "PUT /v1/blocks/<id:person_id>",
    Access.USER_CHECKED_IN_SQL,
    status=204,
    errors=[ErrorCode.RECIPIENT_NOT_FOUND, ErrorCode.SELF_BLOCK],
)
def block_person(person_id: str) -> None:
    """Reject someone's requests and transfers, and decline their pending requests."""
    service.block_user(get_principal(), person_id)


@routes.declare_route("DELETE /v1/blocks/<id:person_id>", Access.USER, status=204)
def unblock_person(person_id: str) -> None:
    """Accept requests and transfers from someone again. This is idempotent."""
    queries.unblock_user(get_principal().user_id, person_id)
