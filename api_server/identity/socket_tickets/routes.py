import time
from dataclasses import dataclass

from marshmallow import Schema, fields

from api_server.identity.socket_tickets.settings import LiveSettings
from api_server.web.authentication import Access, check_session, get_principal
from api_server.web.fields import build_field_metadata
from api_server.web.routing import Routes
from shared.context import get_settings
from shared.ticket_settings import TicketSettings
from shared.tickets import TICKET_SECONDS, Ticket

routes = Routes("live", "Real-time events, over Socket.IO.")


@dataclass(frozen=True, slots=True, repr=False)
class IssuedTicket:
    ticket: str
    url: str
    expires_in: int
    lease_seconds: int


class LiveTicket(Schema):
    ticket = fields.String(
        required=True,
        metadata=build_field_metadata("Send it as Socket.IO's `auth: {ticket}`.", "eyJhbGciOi..."),
    )
    url = fields.String(
        required=True,
        metadata=build_field_metadata("The Socket.IO server.", "https://live.example.com"),
    )
    expires_in = fields.Integer(
        required=True, metadata=build_field_metadata("Seconds in which to use it.", TICKET_SECONDS)
    )
    lease_seconds = fields.Integer(
        required=True,
        metadata=build_field_metadata(
            "The socket closes after this, unless you emit `renew` with another.", 300
        ),
    )


@routes.declare_route(
    "POST /v1/live/tickets", Access.USER_CHECKED_IN_SQL, status=201, response=LiveTicket
)
def issue_ticket() -> IssuedTicket:
    """Get a ticket that opens a socket for your own events. Get a new one for each connection."""
    principal = get_principal()
    # The timestamp precedes the session check, so a later `session.ended` revokes the ticket.
    ticket = Ticket(principal.user_id, principal.session_id, time.time())
    check_session(principal)
    return IssuedTicket(
        ticket=ticket.sign_token(),
        url=get_settings(LiveSettings).media_public_url,
        expires_in=TICKET_SECONDS,
        lease_seconds=get_settings(TicketSettings).socket_lease_seconds,
    )
