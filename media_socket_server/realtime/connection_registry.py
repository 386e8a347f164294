"""The authenticated sockets on this server, by user and session."""

import orjson
from prometheus_client import Counter, Gauge
from socketio.exceptions import ConnectionRefusedError as SocketRefusedError

from media_socket_server.realtime.sockets import BoundedServer
from media_socket_server.realtime.ticket_validator import TicketRejectedError, TicketValidator
from shared.events import LiveEvent
from shared.tickets import Ticket

SESSION_ENDED = "session.ended"
MAX_SOCKETS_PER_USER = 5
SOCKETS = Gauge("payzer_live_sockets", "Open client sockets.")
EVENTS_SENT = Counter("payzer_live_events_sent", "Events emitted to a client socket.")


class ConnectionRegistry:
    """No method yields to the event loop, so a session cannot end between a check and a send."""

    def __init__(self, async_mode: str) -> None:
        self.server = BoundedServer(async_mode)
        self._ticket_validator = TicketValidator()
        self._tickets: dict[str, Ticket] = {}
        # Each user's sockets, oldest first.
        self._sids_by_user: dict[str, list[str]] = {}
        self.server.on("connect", self._handle_connect)
        self.server.on("renew", self._handle_renew)
        self.server.on("disconnect", self._handle_disconnect)
        SOCKETS.set_function(lambda: self.server.socket_count)

    def deliver_batch(self, batch: str) -> None:
        """Send each event of a JSON array to the sockets of the session that it names. So an ended
        session gets no later event, even if its `session.ended` is late or lost."""
        sids_by_user = self._sids_by_user
        if not sids_by_user and SESSION_ENDED not in batch:
            return
        for event in orjson.loads(batch):
            if event["type"] == SESSION_ENDED:
                self._end_session(event)
            elif event["user_id"] in sids_by_user:
                for sid in tuple(sids_by_user[event["user_id"]]):
                    if self._tickets[sid].session_id == event.get("session_id"):
                        self._emit_event(sid, event)

    def reset_connections(self) -> None:
        """Close every socket after missed events. Reconnecting needs a new ticket, which
        revalidates the session, and makes each client resynchronize."""
        self._ticket_validator.reject_earlier_tickets()
        self.server.close_all_transports()

    def _emit_event(self, sid: str, event: LiveEvent) -> None:
        payload = {"id": event["id"], "type": event["type"], "data": event["data"]}
        self.server.emit(event["type"], payload, to=sid)
        EVENTS_SENT.inc()

    def _end_session(self, event: LiveEvent) -> None:
        session_id = event["data"]["session_id"]
        self._ticket_validator.record_session_end(session_id)
        for sid in tuple(self._sids_by_user.get(event["user_id"], ())):
            if self._tickets[sid].session_id == session_id:
                self._emit_event(sid, event)
                self.server.disconnect_client(sid)

    def _handle_connect(self, sid: str, _environ: object, auth: object = None) -> None:
        try:
            ticket = self._ticket_validator.validate_ticket(auth)
        except TicketRejectedError as error:
            raise SocketRefusedError(str(error)) from None
        self._tickets[sid] = ticket
        self.server.set_close_deadline(sid, ticket.lease_ends_at)
        user_sids = self._sids_by_user.setdefault(ticket.user_id, [])
        user_sids.append(sid)
        # Disconnect the oldest socket, which is the most likely to be stale.
        if len(user_sids) > MAX_SOCKETS_PER_USER:
            self.server.disconnect_client(user_sids[0])

    def _handle_renew(self, sid: str, auth: object = None) -> dict[str, str]:
        try:
            ticket = self._ticket_validator.validate_ticket(auth)
        except TicketRejectedError as error:
            return {"code": str(error)}
        if ticket.session_id != self._tickets[sid].session_id:
            return {"code": "ticket_invalid"}
        self.server.set_close_deadline(sid, ticket.lease_ends_at)
        return {"code": "renewed"}

    def _handle_disconnect(self, sid: str, _reason: str) -> None:
        # Close the transport too, or it would bypass MAX_SOCKETS_PER_USER.
        self.server.set_close_deadline(sid, 0)
        if ticket := self._tickets.pop(sid, None):
            self._sids_by_user[ticket.user_id].remove(sid)
            if not self._sids_by_user[ticket.user_id]:
                del self._sids_by_user[ticket.user_id]
