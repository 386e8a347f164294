"""Live event latency, and the memory use of idle sockets on one media server."""

import itertools
import resource
import selectors
import statistics
import threading
import time
import uuid
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection

import click
import orjson
import websocket

from payzer.client import Client
from payzer.devstack.stack import Stack
from tools.bench.footprint import measure_memory_mib
from tools.bench.users import User, create_users

TRANSFERS_PER_SECOND = 200
PAIR_COUNT = 50
WARM_UP_SECONDS = 1
EVENT_TIMEOUT_SECONDS = 10
SOCKETS_PER_USER = 5
# Long enough for the server to ping every socket, and to disconnect any that sent no pong.
IDLE_SECONDS = 50


class SocketListener:
    """Reads many sockets on one thread, with a minimal Socket.IO client."""

    def __init__(self, stack: Stack) -> None:
        self._url = f"{stack.media_url.replace('http', 'ws')}/socket.io/?EIO=4&transport=websocket"
        self._api = Client(stack.api_url)
        self._selector = selectors.DefaultSelector()
        self.stop_event = threading.Event()
        # The Unix time at which each transaction's `money.in` was read.
        self.received_at: dict[str, float] = {}

    @property
    def socket_count(self) -> int:
        return len(self._selector.get_map())

    def connect_user(self, user: User, socket_count: int = 1) -> None:
        self._api.tokens = {"access_token": user.token}
        auth = orjson.dumps(
            {"ticket": self._api.request_json("POST", "/v1/live/tickets")["ticket"]}
        )
        for _ in range(socket_count):
            connection = websocket.create_connection(
                self._url,
                timeout=EVENT_TIMEOUT_SECONDS,
                http_no_proxy=["127.0.0.1"],
                skip_utf8_validation=True,
            )
            connection.recv()
            connection.send(f"40{auth.decode()}")
            if not (response := str(connection.recv())).startswith("40"):
                raise click.ClickException(f"The media server rejected a socket: {response}")
            self._selector.register(connection.fileno(), selectors.EVENT_READ, connection)  # type: ignore[no-untyped-call]

    def read_packets(self) -> None:
        while not self.stop_event.is_set():
            for key, _ in self._selector.select(0.1):
                try:
                    packet = key.data.recv()
                except websocket.WebSocketException, OSError:
                    packet = ""
                if packet == "2":
                    key.data.send("3")
                elif packet.startswith('42["money.in"'):
                    now = time.time()
                    self.received_at[orjson.loads(packet[2:])[1]["data"]["transaction_id"]] = now
                elif not packet:
                    self._selector.unregister(key.fd)
        for key in list(self._selector.get_map().values()):
            key.data.shutdown()

    def wait_for_events(self, transaction_ids: set[str]) -> None:
        deadline = time.monotonic() + EVENT_TIMEOUT_SECONDS
        while missing_count := sum(
            transaction_id not in self.received_at for transaction_id in transaction_ids
        ):
            if time.monotonic() > deadline:
                raise click.ClickException(
                    f"{missing_count} of {len(transaction_ids)} events were missing "
                    f"after {EVENT_TIMEOUT_SECONDS} s."
                )
            time.sleep(0.05)


@contextmanager
def _run_listener(stack: Stack) -> Iterator[SocketListener]:
    listener = SocketListener(stack)
    thread = threading.Thread(target=listener.read_packets)
    thread.start()
    try:
        yield listener
    finally:
        listener.stop_event.set()
        thread.join()


def _send_transfer(api: HTTPConnection, payer: User, payee: User) -> str:
    """Uses http.client: `requests` would starve the thread that timestamps events."""
    order = {"to": payee.phone, "amount_minor": 1, "currency": "USD"}
    headers = {
        "Authorization": f"Bearer {payer.token}",
        "Content-Type": "application/json",
        "Idempotency-Key": str(uuid.uuid4()),
    }
    api.request("POST", "/v1/transfers", orjson.dumps(order), headers)
    if "id" not in (response := orjson.loads(api.getresponse().read())):
        raise click.ClickException(f"POST /v1/transfers failed: {response}")
    return str(response["id"])


def _measure_latencies_ms(
    stack: Stack, listener: SocketListener, transaction_ids: set[str]
) -> list[float]:
    """Measure from each transaction's `created_at`, which is set just before its commit."""
    listener.wait_for_events(transaction_ids)
    with stack.connect_as_owner() as connection:
        rows = connection.execute(
            "SELECT id::text, created_at FROM transactions WHERE id = ANY (%s::uuid[])",
            (list(transaction_ids),),
        )
        return [
            (listener.received_at[transaction_id] - created_at.timestamp()) * 1000
            for transaction_id, created_at in rows
        ]


def report_event_latency(stack: Stack, seconds: int = 10) -> None:
    users = create_users("+1202561", 2 * PAIR_COUNT)
    payers, payees = users[:PAIR_COUNT], users[PAIR_COUNT:]

    def send_transfers(pair_index: int) -> list[str]:
        api, sent_ids = HTTPConnection("127.0.0.1", stack.port), []
        for index in range(
            pair_index, (WARM_UP_SECONDS + seconds) * TRANSFERS_PER_SECOND, PAIR_COUNT
        ):
            time.sleep(max(0, started_at + index / TRANSFERS_PER_SECOND - time.monotonic()))
            transaction_id = _send_transfer(api, payers[pair_index], payees[pair_index])
            if index >= WARM_UP_SECONDS * TRANSFERS_PER_SECOND:
                sent_ids.append(transaction_id)
        api.close()
        return sent_ids

    with _run_listener(stack) as listener, ThreadPoolExecutor(PAIR_COUNT) as pool:
        for user in users:
            listener.connect_user(user)
        started_at = time.monotonic()
        transaction_ids = set(
            itertools.chain.from_iterable(pool.map(send_transfers, range(PAIR_COUNT)))
        )
        rate = len(transaction_ids) / (time.monotonic() - started_at - WARM_UP_SECONDS)
        percentiles = statistics.quantiles(
            _measure_latencies_ms(stack, listener, transaction_ids), n=100
        )
    click.echo(
        f"\nCommit to the recipient's socket, at {rate:.0f} transfers a second: "
        f"p50 {percentiles[49]:.0f} ms, p99 {percentiles[98]:.0f} ms"
    )


def report_idle_sockets(stack: Stack, socket_count: int = 5000) -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, socket_count + 1000), hard))
    users = create_users("+1202562", socket_count // SOCKETS_PER_USER)
    media_pid = stack.processes["media"].pid or 0
    before_mib = measure_memory_mib(media_pid)
    with _run_listener(stack) as listener:
        for user in users:
            listener.connect_user(user, SOCKETS_PER_USER)
        time.sleep(IDLE_SECONDS)
        with closing(HTTPConnection("127.0.0.1", stack.port)) as api:
            (latency_ms,) = _measure_latencies_ms(
                stack, listener, {_send_transfer(api, users[-1], users[0])}
            )
        open_count, after_mib = listener.socket_count, measure_memory_mib(media_pid)
    click.echo(
        f"\nIdle sockets on one media server: {open_count:,} in {after_mib:.0f} MiB "
        f"({(after_mib - before_mib) * 1024 / socket_count:.0f} KiB each); "
        f"an event then took {latency_ms:.0f} ms"
    )
    if open_count < socket_count:
        raise click.ClickException(f"{socket_count - open_count:,} sockets were dropped.")
