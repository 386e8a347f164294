"""Socket.IO clients for the media server."""

import requests
import socketio
import websocket

from tests.support.harness import wait_until


class ConnectionRejectedError(Exception):
    """The argument is the server's error code."""


def create_ticket(user):
    return user.request_json("POST", "/v1/live/tickets")["ticket"]


class SocketClient:
    """A context manager. `events` holds every event received."""

    def __init__(self, url, auth, transports=("websocket",), **options):
        http_session = requests.Session()
        http_session.trust_env = False
        self.client = socketio.Client(
            reconnection=False, handle_sigint=False, http_session=http_session
        )
        self.events, connect_results = [], []
        self.client.on("*", lambda _type, event: self.events.append(event))
        self.client.on("connect", lambda: connect_results.append(None))
        self.client.on("connect_error", connect_results.append)
        self.client.connect(url, auth=auth, transports=list(transports), wait=False, **options)
        if error := wait_until(lambda: connect_results)[0]:
            self.__exit__()
            raise ConnectionRejectedError(error["message"])

    @classmethod
    def connect_user(cls, user, url=None, **options):
        grant = user.request_json("POST", "/v1/live/tickets")
        return cls(url or grant["url"], {"ticket": grant["ticket"]}, **options)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.client.eio.disconnect(abort=True)

    def wait_for_events(self, event_type):
        """Wait for an event of that type, and return the first one's data."""
        return wait_until(lambda: [event for event in self.events if event["type"] == event_type])[
            0
        ]["data"]

    def wait_until_closed(self):
        wait_until(lambda: not self.client.connected)


def open_transport(url):
    """Open an unauthenticated Engine.IO WebSocket."""
    address = f"{url.replace('http', 'ws')}/socket.io/?EIO=4&transport=websocket"
    transport = websocket.create_connection(address, timeout=20, http_no_proxy=["127.0.0.1"])
    transport.recv()
    return transport
