"""Graceful shutdown, signing key rotation and connection rebalancing."""

import secrets
import socket

import psutil

from api_server.web.server import runner
from payzer.client import Client
from payzer.devstack import ports
from tests.support.harness import get_outcome, wait_until


def test_sigterm_closes_idle_connections_and_finishes_in_flight_payment(harness, ada, ben):
    port = ports.find_free_port()
    with harness.start_service("api", port=port) as api:
        # The body is withheld, so this request stays in flight until the test sends it.
        in_flight = socket.create_connection(("127.0.0.1", port), timeout=30)
        body = f'{{"to": "{ben.phone}", "amount_minor": 700, "currency": "USD"}}'.encode()
        in_flight.sendall(
            f"POST /v1/transfers HTTP/1.1\r\nHost: payzer\r\nIdempotency-Key: drain\r\n"
            f"Authorization: Bearer {ada.tokens['access_token']}\r\nExpect: 100-continue\r\n"
            f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n".encode()
        )
        assert b"100 Continue" in in_flight.recv(65536)
        idle = socket.create_connection(("127.0.0.1", port), timeout=30)
        idle.sendall(b"GET /validation/api HTTP/1.1\r\nHost: payzer\r\n\r\n")
        while not idle.recv(65536).endswith(b"}"):
            pass

        api.request_stop()
        # Had the idle connection timed out instead, the body would have timed out too.
        assert idle.recv(1) == b""
        assert api.pid
        in_flight.sendall(body)
        assert in_flight.makefile("rb").readline() == b"HTTP/1.1 201 CREATED\r\n"
        wait_until(lambda: api.pid is None, seconds=runner.KEEP_ALIVE_SECONDS - 2)
    assert ben.get_balance() == 700


def test_signing_key_rotation_keeps_sessions(harness, ada, ben):
    old, new = harness.stack.environment["PAYZER_TOKEN_KEYS"], secrets.token_hex(32)

    def refresh_tokens(user):
        return user.request_json(
            "POST", "/v1/auth/refresh", {"refresh_token": user.tokens["refresh_token"]}
        )

    with harness.start_api(token_keys=f"{new}, {old}") as url:
        ada = ada.clone_for_url(url)
        assert ada.get_balance() == 40_000
        ada.tokens = refresh_tokens(ada)
    with harness.start_api(token_keys=new) as url:
        assert ada.clone_for_url(url).get_balance() == 40_000
        # This access token has the removed key's signature, but its session is still valid.
        ben = ben.clone_for_url(url)
        assert get_outcome(ben.get("/v1/cards")) == "unauthenticated"
        ben.tokens = refresh_tokens(ben)
        assert ben.get_balance() == 0


def test_worker_with_every_connection_sheds_to_the_other(harness):
    port = ports.find_free_port()
    with harness.start_service("api", port=port, api_workers=2) as api:
        master = psutil.Process(api.pid)
        wait_until(lambda: len(master.children()) == 2)
        first, second = master.children()
        clients = [Client(f"http://127.0.0.1:{port}") for _ in range(10)]

        def send_requests():
            for client in clients:
                client.request_json("GET", "/validation/api")

        def count_connections(worker):
            connections = worker.net_connections("tcp")
            return sum(tcp.laddr.port == port and bool(tcp.raddr) for tcp in connections)

        # The kernel decides which worker accepts a reconnection. test_load_balancing.py checks
        # the exact threshold; this checks that shedding moves connections.
        second.suspend()
        try:
            send_requests()
            assert count_connections(second) == 0
        finally:
            second.resume()
        wait_until(lambda: send_requests() or count_connections(second) > 0)
        assert count_connections(first) < len(clients)
