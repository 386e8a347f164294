"""Fan-out between media servers, and the per-server limits."""

import time
from contextlib import closing, contextmanager

import pytest
import websocket

from payzer.devstack import ports
from tests.support.harness import wait_until
from tests.support.socket_client import (
    ConnectionRejectedError,
    SocketClient,
    create_ticket,
    open_transport,
)


@contextmanager
def start_media_server(harness, **settings):
    port = ports.find_free_port(2)
    with harness.start_service("media", media_port=port, media_internal_port=port + 1, **settings):
        yield f"http://127.0.0.1:{port}"


@pytest.fixture
def second_url(harness):
    with start_media_server(harness) as url:
        yield url


def test_ticket_issued_before_server_start_is_rejected(harness, ben):
    ticket = create_ticket(ben)
    with (
        start_media_server(harness) as url,
        pytest.raises(ConnectionRejectedError, match="ticket_expired"),
    ):
        SocketClient(url, {"ticket": ticket})


def test_events_reach_sockets_on_every_server(second_url, ada, ben):
    with (
        SocketClient.connect_user(ben) as local,
        SocketClient.connect_user(ben, second_url) as remote,
    ):
        for amount_minor in (1, 2):
            ada.pay(ben, amount_minor)
        wait_until(lambda: len(local.events) == len(remote.events) == 2)
        assert local.events == remote.events


def test_redis_outage_closes_only_sockets_that_missed_events(harness, second_url, ada, ben):
    with (
        SocketClient.connect_user(ben) as local,
        SocketClient.connect_user(ben, second_url) as remote,
    ):
        ada.pay(ben, 1)
        remote.wait_for_events("money.in")
        with harness.stop_process("redis"):
            ada.pay(ben, 2)
            wait_until(lambda: len(local.events) == 2)
            opened_during_outage = SocketClient.connect_user(ben)
        with opened_during_outage:
            remote.wait_until_closed()
            assert local.client.connected and opened_during_outage.client.connected


def test_logout_ends_the_session_on_every_server(second_url, ben):
    unused_ticket = create_ticket(ben)
    with SocketClient.connect_user(ben, second_url) as remote:
        ben.request_json("POST", "/v1/auth/logout")
        remote.wait_until_closed()
    with pytest.raises(ConnectionRejectedError, match="session_ended"):
        SocketClient(second_url, {"ticket": unused_ticket})


def test_server_at_socket_limit_returns_503_until_one_closes(harness, ben):
    with start_media_server(harness, sockets_max=1) as url:
        with SocketClient.connect_user(ben, url) as socket:
            with pytest.raises(websocket.WebSocketBadStatusException, match="503"):
                open_transport(url)
            ben.request_json("POST", "/v1/auth/logout")
            socket.wait_until_closed()
        with closing(open_transport(url)) as transport:
            assert transport.connected


def test_lease_expiry_closes_only_the_unrenewed_socket(harness, ada, ben):
    with (
        start_media_server(harness, socket_lease_seconds=3) as url,
        SocketClient.connect_user(ada, url) as renewed,
        SocketClient.connect_user(ben, url) as unrenewed,
    ):

        def renew_and_check_expiry():
            renewed.client.call("renew", {"ticket": create_ticket(ada)}, timeout=5)
            time.sleep(0.3)
            return not unrenewed.client.connected

        wait_until(renew_and_check_expiry)
        ada.pay(ben, 1)
        assert renewed.wait_for_events("money.out")


def test_connection_attempts_are_rate_limited_per_address(harness):
    with start_media_server(harness, rate_limit_factor=0.01, trusted_proxies=1) as url:

        def send_handshake(address):
            path, headers = "/socket.io/?EIO=4&transport=polling", {"X-Forwarded-For": address}
            return harness.create_client(url).request("GET", path, headers=headers).status_code

        assert [send_handshake("192.0.2.1") for _ in range(7)] == [200] * 6 + [429]
        assert send_handshake("192.0.2.2") == 200
