"""Concurrent raw HTTP clients, and sampling of the server's memory use."""

import http.client
import itertools
import json
import socket
import threading
import time
import uuid
from collections import Counter
from contextlib import ExitStack, contextmanager, suppress
from typing import NamedTuple

import psutil

from payzer.devstack import ports

# Clients stop after this long, even if their test hangs.
CLIENT_LIFETIME_SECONDS = 120
RESPONSE_TIMEOUT_SECONDS = 30
MIB = 1024 * 1024
ALL_SERVED = [200, 200, 200, 201]


class RawResponse(NamedTuple):
    status: int
    body: dict
    retry_after: str | None

    @property
    def outcome(self):
        return self.body.get("code", self.status)


def read_response(connection):
    response = http.client.HTTPResponse(connection)
    with response:
        response.begin()
        body = json.loads(response.read())
    return RawResponse(response.status, body, response.getheader("Retry-After"))


def build_request_head(call, *headers):
    """Build the request line and headers, without the terminating empty line."""
    return "\r\n".join([f"{call} HTTP/1.1", "Host: 127.0.0.1", *headers, ""]).encode()


def build_request(call, *headers, body=None):
    content = b"" if body is None else json.dumps(body).encode()
    body_headers = ("Content-Type: application/json", f"Content-Length: {len(content)}")
    return build_request_head(call, *headers, *body_headers) + b"\r\n" + content


def build_bearer_header(token):
    return f"Authorization: Bearer {token}"


def build_payment_request(token, to, key, **more):
    order = {"to": to, "amount_minor": 1, "currency": "USD", **more}
    return build_request(
        "POST /v1/transfers", build_bearer_header(token), f"Idempotency-Key: {key}", body=order
    )


def pair_cyclically(users):
    """Pair each user with the next, and the last with the first."""
    return itertools.pairwise([*users, users[0]])


def open_connection(port):
    return socket.create_connection(("127.0.0.1", port), RESPONSE_TIMEOUT_SECONDS)


def send_request(port, raw):
    """Send one request on a new connection. The server may respond before reading all of it."""
    with open_connection(port) as connection:
        with suppress(ConnectionError):
            connection.sendall(raw)
        return read_response(connection)


class LoadGenerator:
    """A context manager: a connection for each script, kept busy until the block ends.

    A script is a generator that yields requests and is sent their responses. `outcomes` counts
    them, and a connection that fails counts under its error's name.
    """

    def __init__(self, port, scripts):
        self.outcomes = Counter()
        self._outcomes_lock = threading.Lock()
        self._stopping = threading.Event()
        self._port = port
        self._connections = []
        self._threads = [
            threading.Thread(target=self._run_script, args=(script,)) for script in scripts
        ]

    def __enter__(self):
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_):
        self._stopping.set()
        for connection in self._connections:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
        for thread in self._threads:
            thread.join()

    def _run_script(self, script):
        deadline, response = time.monotonic() + CLIENT_LIFETIME_SECONDS, None
        try:
            with open_connection(self._port) as connection, suppress(StopIteration):
                self._connections.append(connection)
                while not self._stopping.is_set() and time.monotonic() < deadline:
                    connection.sendall(script.send(response))
                    response = read_response(connection)
                    assert response.status not in (429, 503) or response.retry_after
                    self._record_outcome(response.outcome)
        except Exception as error:
            if not self._stopping.is_set():
                self._record_outcome(type(error).__name__)

    def _record_outcome(self, outcome):
        with self._outcomes_lock:
            self.outcomes[outcome] += 1


@contextmanager
def open_stalled_connections(port, count, data):
    """Open `count` connections that send `data`, and then neither send nor read."""
    with ExitStack() as exit_stack:
        connections = []
        for _ in range(count):
            connection = exit_stack.enter_context(socket.socket())
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
            connection.settimeout(RESPONSE_TIMEOUT_SECONDS)
            connection.connect(("127.0.0.1", port))
            with suppress(ConnectionError):
                connection.sendall(data)
            connections.append(connection)
        yield connections


class MonitoredApi:
    """An API instance with one worker process, whose memory is sampled."""

    def __init__(self, process, port):
        self.port, self.url = port, f"http://127.0.0.1:{port}"
        (self.worker,) = psutil.Process(process.pid).children()

    def probe_and_pay(self, payer, payee):
        """Return the outcomes of three health checks and a payment, each on a new connection."""
        probes = [build_request(f"GET /validation/{name}") for name in ("api", "db", "ready")]
        payment = build_payment_request(payer.tokens["access_token"], payee.phone, uuid.uuid4())
        return [send_request(self.port, raw).outcome for raw in (*probes, payment)]

    @contextmanager
    def assert_memory_growth(self, mib):
        """Fails if the worker dies, or its resident memory ever grows by more than `mib` MiB."""
        samples, done = [self.worker.memory_info().rss], threading.Event()

        def sample_memory():
            with suppress(psutil.Error):
                while not done.wait(0.005):
                    samples.append(self.worker.memory_info().rss)

        threading.Thread(target=sample_memory, daemon=True).start()
        try:
            yield
        finally:
            done.set()
        samples.append(self.worker.memory_info().rss)
        initial_mib, peak_mib = samples[0] // MIB, max(samples) // MIB
        print(f"The worker grew from {initial_mib} MiB to {peak_mib} MiB.")
        assert self.worker.status() != psutil.STATUS_ZOMBIE
        assert peak_mib - initial_mib <= mib


@contextmanager
def start_monitored_api(harness, **settings):
    port = ports.find_free_port()
    with harness.start_service("api", port=port, **settings) as process:
        yield MonitoredApi(process, port)
