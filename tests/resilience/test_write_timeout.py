"""A client that stops reading loses its connection, whatever kind of response it requested."""

import errno
import socket
from datetime import UTC, datetime

import pytest

from payzer.devstack import ports
from tests.support.harness import wait_until
from tests.support.load_generator import build_bearer_header, build_request, read_response

# Enough for an export or a statement to exceed both sockets' buffers.
ENTRY_COUNT = 2000


@pytest.fixture(scope="module")
def port(running_harness):
    port = ports.find_free_port()
    with running_harness.start_service("api", port=port, socket_timeout_seconds=0.5):
        yield port


@pytest.fixture(scope="module")
def customer(running_harness):
    customer = running_harness.create_user()
    running_harness.run_sql(
        """SELECT core.post_transaction(
            'faucet', ARRAY[core.build_card_leg(c, 1), core.build_house_leg('faucet', -1, 'USD')]
        ) FROM cards c, generate_series(1, %s) WHERE c.id = %s""",
        *(ENTRY_COUNT, customer.card_id),
    )
    return customer


@pytest.fixture
def connection(port):
    with socket.socket() as connection:
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        connection.connect(("127.0.0.1", port))
        yield connection


def wait_for_reset(connection):
    wait_until(
        lambda: (
            connection.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR)
            in (errno.ECONNRESET, errno.EPIPE)
        )
    )


@pytest.mark.parametrize(
    "path",
    [
        "/v1/users/me/export",
        "/v1/cards/{card_id}/statements/{now:%Y-%m}?format=json",
        "/docs/swagger-ui-bundle.js",
        "/openapi.json",
    ],
)
def test_unread_response_resets_the_connection(connection, customer, path):
    path = path.format(card_id=customer.card_id, now=datetime.now(UTC))
    connection.sendall(
        build_request(f"GET {path}", build_bearer_header(customer.tokens["access_token"]))
    )
    assert connection.recv(12) == b"HTTP/1.1 200"
    wait_for_reset(connection)


def test_export_that_is_read_arrives_whole(connection, customer):
    connection.sendall(
        build_request(
            "GET /v1/users/me/export", build_bearer_header(customer.tokens["access_token"])
        )
    )
    assert len(read_response(connection).body["transactions"]) == ENTRY_COUNT
