"""The relay's Socket.IO connection to a media server."""

from queue import SimpleQueue

import requests
import socketio

from api_server.infrastructure.settings import ApiSettings
from shared.context import get_settings
from shared.events import Ack, Channel
from shared.settings import HttpSettings

CONNECT_TIMEOUT_SECONDS = 3


class MediaConnectionError(Exception):
    """No media server is reachable, or the connected one disconnected or timed out."""


class MediaServerClient:
    """A single connection. Client threads put each ack in `acks`, with its outbox row ids."""

    def __init__(self) -> None:
        self.acks: SimpleQueue[tuple[list[str], Ack]] = SimpleQueue()
        for url in get_settings(ApiSettings).media_urls:
            http_session = requests.Session()
            http_session.trust_env = False
            self._client = socketio.Client(
                reconnection=False,
                handle_sigint=False,
                request_timeout=CONNECT_TIMEOUT_SECONDS,
                http_session=http_session,
            )
            try:
                self._client.connect(
                    url,
                    auth={"secret": get_settings(HttpSettings).service_secret},
                    transports=["websocket"],
                    wait_timeout=CONNECT_TIMEOUT_SECONDS,
                )
            except socketio.exceptions.ConnectionError:
                continue
            return
        raise MediaConnectionError

    def require_connection(self) -> None:
        if not self._client.connected:
            raise MediaConnectionError

    def send_message(self, channel: Channel, message: object, row_ids: list[str]) -> None:
        try:
            self._client.emit(channel, message, callback=lambda ack: self.acks.put((row_ids, ack)))
        except socketio.exceptions.SocketIOError:
            raise MediaConnectionError from None

    def close(self) -> None:
        self._client.eio.disconnect(abort=True)
