"""Validates socket tickets against the sessions that have ended."""

import time
from collections import OrderedDict

from shared.tickets import TICKET_SECONDS, Ticket, read_ticket

# Longer than a ticket's lifetime, with a margin for clock skew.
RETENTION_SECONDS = 4 * TICKET_SECONDS


class TicketRejectedError(Exception):
    """The argument is the error code that the client receives."""


class TicketValidator:
    """The media server has no database, so this relies on `session.ended` events. It accepts only
    tickets issued since it began receiving those without a gap."""

    def __init__(self) -> None:
        self._ended_at: OrderedDict[str, float] = OrderedDict()
        self._min_issued_at = time.time()

    def reject_earlier_tickets(self) -> None:
        self._min_issued_at = time.time()

    def record_session_end(self, session_id: str) -> None:
        now = time.monotonic()
        self._ended_at.setdefault(session_id, now)
        while self._ended_at and next(iter(self._ended_at.values())) < now - RETENTION_SECONDS:
            self._ended_at.popitem(last=False)

    def validate_ticket(self, auth: object) -> Ticket:
        """Return the ticket in a client's `{"ticket": ...}`. Raises TicketRejectedError."""
        ticket = read_ticket(auth.get("ticket") if isinstance(auth, dict) else None)
        if ticket is None:
            raise TicketRejectedError("ticket_invalid")
        if ticket.session_id in self._ended_at:
            raise TicketRejectedError("session_ended")
        if ticket.has_expired or ticket.issued_at < self._min_issued_at:
            raise TicketRejectedError("ticket_expired")
        return ticket
