"""Overloads one worker process that has the default rate limits."""

import socket
import threading
import time
import uuid
from contextlib import suppress

import pytest
from limits import parse

from api_server.identity.auth import pins
from api_server.web.server.connections import CONNECTIONS_PER_WORKER, SPARE_CONNECTIONS
from shared.open_files import raise_open_file_limit
from shared.rate_limits import PER_ADDRESS
from tests.support import load_generator
from tests.support.harness import wait_until
from tests.support.load_generator import (
    ALL_SERVED,
    LoadGenerator,
    build_payment_request,
    build_request,
    build_request_head,
    open_stalled_connections,
    pair_cyclically,
    send_request,
)
from tools.bench.users import PIN, create_users
from tools.bench.workloads import CONNECTION_COUNT

PAYERS = 10 * CONNECTION_COUNT
GUESSERS = 500
SLOW_CLIENTS = 300
# Each costs an SMS code, so they log in on several connections.
RETURNING_USERS = 24
LOGINS_PER_USER = 4
# Slow enough that log-ins queue, as they do at the default cost of 12.
HASH_COST = 9
JSON = "Content-Type: application/json"


@pytest.fixture(scope="module")
def api(running_harness):
    raise_open_file_limit(2 * CONNECTIONS_PER_WORKER)
    settings = {"rate_limit_factor": 1, "trusted_proxies": 1, "pin_hash_cost": HASH_COST}
    with load_generator.start_monitored_api(running_harness, **settings) as api:
        yield api


def build_forwarded_header(serial):
    """The address is in the IPv6 documentation range."""
    return f"X-Forwarded-For: 2001:db8:{serial:x}::1"


def generate_payments(payer, payee):
    while True:
        yield build_payment_request(payer.token, payee.phone, uuid.uuid4())


def generate_logins(phone, code, address):
    while True:
        credentials = {"phone": phone, "code": code, "pin": PIN}
        yield build_request("POST /v1/auth/login", address, body=credentials)


def create_valid_login_scripts(harness, api):
    """Real users with real codes. They share one PIN's hash, made at the API's own cost."""
    model, scripts = harness.create_user().clone_for_url(api.url), []
    model.request_json("PUT", "/v1/users/me/pin", {"pin": PIN, "new_pin": PIN})
    (stored,) = harness.run_sql("SELECT hash FROM pins WHERE user_id = %s", model.id)
    for serial, user in enumerate(create_users("+1202559", RETURNING_USERS), 1):
        harness.run_sql("UPDATE pins SET hash = %s WHERE user_id = %s", stored.hash, user.id)
        code = harness.create_client().get_code(harness.sandbox, user.phone)
        scripts += [
            generate_logins(user.phone, code, build_forwarded_header(serial))
            for _ in range(LOGINS_PER_USER)
        ]
    return scripts


def test_unfinished_headers_use_bounded_memory(api, ada, ben):
    """Each header is short enough, and there are few enough. Together they are 760 KB."""
    padded = build_request_head("GET /validation/api", *(f"X-{n}: {'x' * 8000}" for n in range(95)))
    with api.assert_memory_growth(mib=30), open_stalled_connections(api.port, 200, padded):
        assert api.probe_and_pay(ada, ben) == ALL_SERVED
    assert send_request(api.port, padded + b"\r\n").outcome == "bad_request"


@pytest.mark.parametrize(
    ("opening", "repeated"),
    [
        (
            build_request_head("POST /nowhere", "Transfer-Encoding: chunked") + b"\r\n",
            b"1\r\nx\r\n",
        ),
        (b"", build_request("GET /nowhere")),
    ],
    ids=["a body without end", "requests without a pause"],
)
def test_continuously_sending_client_does_not_starve_others(api, ada, ben, opening, repeated):
    def repeat_operation(operation):
        deadline = time.monotonic() + load_generator.CLIENT_LIFETIME_SECONDS
        with suppress(OSError):
            while operation() != b"" and time.monotonic() < deadline:
                pass

    with load_generator.open_connection(api.port) as connection, api.assert_memory_growth(mib=30):
        connection.sendall(opening + repeated * 1000)
        threads = [
            threading.Thread(target=repeat_operation, args=(operation,))
            for operation in (
                lambda: connection.sendall(repeated * 1000),
                lambda: connection.recv(65_536),
            )
        ]
        for thread in threads:
            thread.start()
        try:
            assert api.probe_and_pay(ada, ben) == ALL_SERVED
        finally:
            connection.shutdown(socket.SHUT_RDWR)
            for thread in threads:
                thread.join()


def test_payments_and_health_checks_succeed_during_a_flood(harness, api, ada, ben):
    assert RETURNING_USERS * LOGINS_PER_USER > pins.HASHING_QUEUE_MAX
    assert api.probe_and_pay(ada, ben) == ALL_SERVED
    payers = create_users("+1202558", PAYERS)
    # Otherwise thousands of receipts would delay the SMS of later tests.
    harness.run_sql("UPDATE users SET sms_receipts = false WHERE phone LIKE '+1202558%'")
    logins = create_valid_login_scripts(harness, api)
    guesses = [
        generate_logins(ben.phone, "000000", build_forwarded_header(0)) for _ in range(GUESSERS)
    ]
    slow = build_request_head(
        "POST /v1/auth/login", build_forwarded_header(999), JSON, "Content-Length: 60000"
    )
    with api.assert_memory_growth(mib=150), LoadGenerator(api.port, logins) as returning:
        wait_until(lambda: returning.outcomes["overloaded"])
        with_pin = build_payment_request(
            ada.tokens["access_token"], ben.phone, "with the PIN", pin=PIN
        )
        assert send_request(api.port, with_pin).outcome == 201
        with (
            open_stalled_connections(api.port, SLOW_CLIENTS // 2, slow),
            open_stalled_connections(api.port, SLOW_CLIENTS // 2, slow + b"\r\n" + b" " * 59_000),
            LoadGenerator(
                api.port, [generate_payments(*pair) for pair in pair_cyclically(payers)]
            ) as payments,
            LoadGenerator(api.port, guesses) as guessing,
        ):
            wait_until(lambda: guessing.outcomes["rate_limited"] > GUESSERS, seconds=60)
            assert api.probe_and_pay(ada, ben) == ALL_SERVED
            wait_until(lambda: payments.outcomes[201] > 2 * PAYERS and returning.outcomes[200])
    print(payments.outcomes, guessing.outcomes, returning.outcomes, sep="\n")
    assert set(payments.outcomes) == {201}
    assert set(guessing.outcomes) <= {"code_invalid", "rate_limited", "overloaded"}
    admitted_count = guessing.outcomes.total() - guessing.outcomes["rate_limited"]
    assert admitted_count <= parse(PER_ADDRESS.limits).amount
    assert set(returning.outcomes) <= {200, "code_invalid", "rate_limited", "overloaded"}
    assert ben.get_balance() == 3


def test_non_reading_clients_do_not_block_new_connections(api, ada, ben):
    """Each response exceeds the socket's buffers, so no read timeout closes the connection."""
    connection_count = CONNECTIONS_PER_WORKER + SPARE_CONNECTIONS
    unread = build_request("GET /openapi.json")
    with (
        api.assert_memory_growth(mib=200),
        open_stalled_connections(api.port, connection_count, unread),
    ):
        response = send_request(api.port, build_request("GET /validation/api"))
        assert (response.outcome, response.retry_after) in ((200, None), ("overloaded", "1"))
        wait_until(lambda: api.probe_and_pay(ada, ben) == ALL_SERVED, seconds=60)
