"""A public Socket.IO server that limits each socket's lifetime, input and send queue."""

import socket
import time
from typing import Any

import socketio

AUTHENTICATION_TIMEOUT_SECONDS = 10
MESSAGE_BYTES_MAX = 2048
MAX_BYTES_PER_MINUTE = 16 * 1024
UNSENT_PACKETS_MAX = 5000
SWEEP_INTERVAL_SECONDS = 1


class MeteredSocket:
    """Wraps a WebSocket's TCP socket, and returns EOF after MAX_BYTES_PER_MINUTE. Counting here
    also limits pings and incomplete messages, which the higher layers never see."""

    def __init__(self, connection: socket.socket) -> None:
        self._connection = connection
        self._window_ends_at = 0.0
        self._remaining_bytes = 0

    def __getattr__(self, name: str) -> Any:
        return getattr(self._connection, name)

    def recv(self, size: int) -> bytes:
        received = self._connection.recv(size)
        if (now := time.monotonic()) > self._window_ends_at:
            self._window_ends_at, self._remaining_bytes = now + 60, MAX_BYTES_PER_MINUTE
        self._remaining_bytes -= len(received)
        return received if self._remaining_bytes >= 0 else b""


class _SingleRoomManager(socketio.Manager):  # type: ignore[misc]
    """The default manager scans every room, one per socket, on each disconnect. Sockets here are
    only in their own room and the namespace's, so this takes constant time."""

    def disconnect(self, sid: str, namespace: str, **_options: object) -> None:
        for room in (sid, None):
            self.basic_leave_room(sid, namespace, room)
        for pending in (self.pending_connect, self.pending_disconnect):
            if sid in pending.get(namespace, ()):
                pending[namespace].remove(sid)


class BoundedServer(socketio.Server):  # type: ignore[misc]
    """Closes a socket that passes its deadline, sends an invalid packet, or has more than
    UNSENT_PACKETS_MAX packets queued."""

    def __init__(self, async_mode: str) -> None:
        super().__init__(
            client_manager=_SingleRoomManager(),
            async_mode=async_mode,
            async_handlers=False,
            max_http_buffer_size=MESSAGE_BYTES_MAX,
            # Sockets authenticate with a ticket, never a cookie, so any origin is safe.
            cors_allowed_origins="*",
            cors_credentials=False,
        )
        self._deadlines: dict[str, float] = {}
        self.start_background_task(self._run_sweeper)

    @property
    def socket_count(self) -> int:
        return len(self._deadlines)

    def set_close_deadline(self, sid: str, unix_time: float) -> None:
        if (transport_id := self.manager.eio_sid_from_sid(sid, "/")) in self._deadlines:
            self._deadlines[transport_id] = unix_time

    def disconnect_client(self, sid: str) -> None:
        """Close a socket with a Socket.IO disconnect, after which the client does not reconnect."""
        transport_id = self.manager.eio_sid_from_sid(sid, "/")
        self.disconnect(sid)
        self._close_transport(transport_id, send_close_packet=True)

    def close_all_transports(self) -> None:
        for transport_id in list(self._deadlines):
            self._close_transport(transport_id)

    def _close_transport(self, transport_id: str, send_close_packet: bool = False) -> None:
        """Without a close packet, the client sees a network error and reconnects."""
        if transport := self.eio.sockets.get(transport_id):
            transport.close(wait=False, abort=not send_close_packet)

    def _run_sweeper(self) -> None:
        while True:
            self.sleep(SWEEP_INTERVAL_SECONDS)
            now = time.time()
            for transport_id, deadline in list(self._deadlines.items()):
                transport = self.eio.sockets.get(transport_id)
                if transport is None:
                    self._handle_eio_disconnect(transport_id, self.reason.TRANSPORT_ERROR)
                elif deadline < now or transport.queue.qsize() > UNSENT_PACKETS_MAX:
                    self._close_transport(transport_id)

    def _handle_eio_connect(self, eio_sid: str, environ: dict[str, Any]) -> None:
        self._deadlines[eio_sid] = time.time() + AUTHENTICATION_TIMEOUT_SECONDS
        super()._handle_eio_connect(eio_sid, environ)

    def _handle_eio_message(self, eio_sid: str, data: object) -> None:
        if eio_sid not in self._deadlines:
            return
        try:
            super()._handle_eio_message(eio_sid, data)
        except ValueError, TypeError, LookupError:  # not Socket.IO
            self._close_transport(eio_sid)

    def _handle_eio_disconnect(self, eio_sid: str, reason: str) -> None:
        self._deadlines.pop(eio_sid, None)
        super()._handle_eio_disconnect(eio_sid, reason)
