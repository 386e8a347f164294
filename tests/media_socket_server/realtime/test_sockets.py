"""Socket authentication and resource limits."""

import time
from contextlib import ExitStack, closing, suppress

import jwt
import pytest
import websocket

from api_server.identity.socket_tickets.settings import LiveSettings
from media_socket_server.realtime.connection_registry import MAX_SOCKETS_PER_USER
from media_socket_server.realtime.sockets import MAX_BYTES_PER_MINUTE, MESSAGE_BYTES_MAX
from shared.context import AppContext
from shared.settings import SettingsError, SettingsStore
from shared.tickets import TICKET_SECONDS, read_ticket
from tests.support.harness import get_outcome
from tests.support.socket_client import (
    ConnectionRejectedError,
    SocketClient,
    create_ticket,
    open_transport,
)


def test_invalid_ticket_is_rejected(harness, ben):
    ticket = create_ticket(ben)
    claims = jwt.decode(ticket, options={"verify_signature": False})
    forged = jwt.encode(claims, jwt.Key.from_secret("another secret" * 3), "HS256")
    invalid_tickets = [forged, ben.tokens["access_token"], ticket[:-4], "\ud800", 7, None]
    for auth in (None, ticket, [], *({"ticket": value} for value in invalid_tickets)):
        with pytest.raises(ConnectionRejectedError, match="ticket_invalid"):
            SocketClient(harness.stack.media_url, auth)


def test_expired_ticket_is_rejected(harness, ben):
    ticket = create_ticket(ben)
    expired_ticket = read_ticket(ticket)._replace(issued_at=time.time() - TICKET_SECONDS - 1)
    assert expired_ticket.has_expired and not read_ticket(ticket).has_expired
    with pytest.raises(ConnectionRejectedError, match="ticket_expired"):
        SocketClient(harness.stack.media_url, {"ticket": expired_ticket.sign_token()})


def test_token_signed_with_ticket_secret_returns_401(harness, ben):
    claims = jwt.decode(ben.tokens["access_token"], options={"verify_signature": False})
    secret = harness.stack.environment["PAYZER_TICKET_SECRET"]
    for token in (create_ticket(ben), jwt.encode(claims, jwt.Key.from_secret(secret), "HS256")):
        headers = {"Authorization": f"Bearer {token}"}
        assert get_outcome(ben.request("GET", "/v1/cards", headers=headers)) == "unauthenticated"


def test_ticket_secret_equal_to_a_token_key_is_rejected(harness):
    environment = harness.stack.environment
    store = SettingsStore(environment | {"PAYZER_TOKEN_KEYS": environment["PAYZER_TICKET_SECRET"]})
    with (
        AppContext(store).bind(),
        pytest.raises(SettingsError, match="PAYZER_TICKET_SECRET must differ"),
    ):
        store.get(LiveSettings)


def test_renewal_with_another_users_ticket_is_rejected(ada, ben):
    with SocketClient.connect_user(ben) as socket:
        assert (
            socket.client.call("renew", {"ticket": create_ticket(ada)})["code"] == "ticket_invalid"
        )
        assert socket.client.call("renew", {"ticket": create_ticket(ben)})["code"] == "renewed"


def test_socket_over_user_limit_closes_the_oldest(ada, ben):
    with ExitStack() as stack:
        oldest, *newer_sockets = [
            stack.enter_context(SocketClient.connect_user(ben))
            for _ in range(MAX_SOCKETS_PER_USER + 1)
        ]
        oldest.wait_until_closed()
        ada.pay(ben, 5)
        assert [socket.wait_for_events("money.in")["amount_minor"] for socket in newer_sockets] == [
            5
        ] * len(newer_sockets)


def test_namespace_disconnect_closes_the_transport(harness, ben):
    with closing(open_transport(harness.stack.media_url)) as transport:
        transport.send(f'40{{"ticket": "{create_ticket(ben)}"}}')
        assert transport.recv().startswith("40")
        transport.send("41")
        assert transport.recv() == ""


def send_endless_fragments(transport):
    for opcode in [1] + [0] * (MAX_BYTES_PER_MINUTE // 1000):
        transport.send_frame(websocket.ABNF.create_frame("x" * 1000, opcode, fin=0))


@pytest.mark.parametrize(
    "send",
    [
        lambda transport: transport.send("4 not Socket.IO"),
        lambda transport: transport.send("42" + "[" * 2000),
        lambda transport: transport.send("40" + " " * MESSAGE_BYTES_MAX),
        send_endless_fragments,
    ],
)
def test_malformed_or_oversized_input_closes_only_that_socket(harness, ada, ben, send):
    with (
        SocketClient.connect_user(ben) as socket,
        closing(open_transport(harness.stack.media_url)) as transport,
    ):
        # Below AUTHENTICATION_TIMEOUT_SECONDS, after which any unauthenticated socket is closed.
        transport.settimeout(5)
        with suppress(ConnectionError):
            send(transport)
            assert transport.recv() == ""
        ada.pay(ben, 5)
        assert socket.wait_for_events("money.in")
