"""Test clients of a running sandbox."""

import itertools
import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from psycopg.rows import namedtuple_row
from psycopg.types.string import TextLoader

from api_server.infrastructure import database
from payzer.client import Client
from payzer.devstack import ports
from tests.support.contract import Contract

PIN = "135790"
# A prefix, and then four digits, makes a valid mobile number.
NUMBERS = {
    "US": "+1202556",
    "GB": "+44740012",
    "DE": "+491512345",
    "IN": "+91812345",
    "KE": "+25471212",
    "JP": "+81901234",
    "KW": "+9655001",
}


def wait_until(condition, seconds=20):
    """Poll `condition` until it returns a true value, and return that value."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"{condition} returned {result!r} after {seconds} s"
        time.sleep(0.02)
    return result


def run_concurrently(functions):
    """Start each function in its own thread at the same moment. Return their results in order."""
    functions = list(functions)
    barrier = threading.Barrier(len(functions))

    def run_call(function):
        barrier.wait()
        return function()

    with ThreadPoolExecutor(len(functions)) as pool:
        return list(pool.map(run_call, functions))


def get_outcome(response):
    """Return the error code, or the status of a successful response."""
    return response.status_code if response.ok else response.json()["code"]


class CheckedClient(Client):
    """Validates each response against the OpenAPI document."""

    def __init__(self, url, contract):
        super().__init__(url)
        self._contract = contract

    def request(self, method, path, body=None, **options):
        response = super().request(method, path, body, **options)
        self._contract.validate_response(method, path.partition("?")[0], response)
        return response

    def request_unchecked(self, method, path, body=None, **options):
        return super().request(method, path, body, **options)

    def get(self, path, **params):
        return self.request("GET", path, params=params)

    def post(self, path, body=None, **options):
        return self.request("POST", path, body, **options)


class UserClient(CheckedClient):
    """A signed-in user, with `id`, `phone`, `name`, `currency` and their first `card_id`."""

    def clone_for_url(self, url):
        """The same user, calling another API instance."""
        other_user = UserClient(url, self._contract)
        vars(other_user).update(vars(self), url=url)
        return other_user

    def list_cards(self):
        return self.request_json("GET", "/v1/cards")["data"]

    def get_balance(self, card_id=None):
        expected_id = card_id or self.card_id
        return next(
            card["balance_minor"] for card in self.list_cards() if card["id"] == expected_id
        )

    def list_transactions(self, **filters):
        return self.request_json("GET", "/v1/transactions", params={"limit": 100, **filters})[
            "data"
        ]

    def pay(self, other_user, amount_minor, key=None, **fields):
        payload = {"to": other_user.phone, "amount_minor": amount_minor, "currency": self.currency}
        return self.post("/v1/transfers", payload | fields, key=key)


class SandboxHarness:
    def __init__(self, stack):
        self.stack = stack
        self.sandbox = Client(stack.sandbox_url)
        self.contract = Contract(Client(stack.api_url).request_json("GET", "/openapi.json"))
        self._serial_numbers = itertools.count(1)
        self._connect()

    def _connect(self):
        self._owner = self.stack.connect_as_owner()
        self._owner.row_factory = namedtuple_row
        self._owner.adapters.register_loader("uuid", TextLoader)

    def create_client(self, url=None):
        """Return an unauthenticated client."""
        return CheckedClient(url or self.stack.api_url, self.contract)

    def generate_phone(self, country="US"):
        return f"{NUMBERS[country]}{next(self._serial_numbers):04}"

    def create_user(self, balance_minor=0, country="US", name="Test Person"):
        """Sign up a user through the API, and credit `balance_minor` of test funds."""
        user = UserClient(self.stack.api_url, self.contract)
        user.phone, user.name = self.generate_phone(country), name
        user.sign_up(self.sandbox, user.phone, name, PIN)
        user.id = user.tokens["user"]["id"]
        (card,) = user.list_cards()
        user.card_id, user.currency = card["id"], card["currency"]
        if balance_minor:
            self.credit_test_funds(user, balance_minor)
        return user

    def credit_test_funds(self, user, amount_minor):
        self.sandbox.request_json(
            "POST", "/faucet", {"phone": user.phone, "amount_minor": amount_minor}
        )

    def list_sms(self, user):
        """Return the user's SMS, except OTPs, newest first."""
        inbox = self.sandbox.request_json("GET", "/sms", params={"to": user.phone})["data"]
        return [text["body"] for text in inbox if text["body"].startswith("Payzer:")]

    def run_sql(self, query, *values):
        """Run SQL as the schema's owner, and return its rows."""
        cursor = self._owner.execute(query, values or None)
        return cursor.fetchall() if cursor.description else []

    def run_cli(self, *arguments, **options):
        """Run the `payzer` command on this sandbox."""
        environment = (
            os.environ | self.stack.environment | {"PAYZER_DATA_DIR": str(self.stack.data_dir)}
        )
        command = [sys.executable, "-m", "payzer", *map(str, arguments)]
        return subprocess.run(command, env=environment, capture_output=True, text=True, **options)

    def reset_hash_chain(self):
        """Have the worker seal the ledger again. Call it after editing posted rows."""
        self.run_sql("SET LOCAL session_replication_role = replica; TRUNCATE ledger_blocks")

    def run_job(self, name):
        """Make a timed job due now, and wait until the worker has run it."""
        (request_time,) = self.run_sql("SELECT clock_timestamp() AS at")
        has_run_query = "SELECT FROM job_runs WHERE name = %s AND succeeded_at > %s"
        self.run_sql("UPDATE job_runs SET due_at = now() WHERE name = %s", name)
        wait_until(
            lambda: self.run_sql(f"SELECT EXISTS ({has_run_query})", name, request_time.at)[0][0]
        )

    @contextmanager
    def start_service(self, kind, **settings):
        """Start an additional service with `settings` overridden."""
        name = f"{kind}-{next(self._serial_numbers)}"
        process = self.stack.create_service(kind, name, **settings)
        try:
            process.start()
            yield process
        finally:
            process.kill()
            del self.stack.processes[name]

    @contextmanager
    def start_api(self, **settings):
        """Start an additional API instance, and yield its URL."""
        port = ports.find_free_port()
        with self.start_service("api", port=port, **settings):
            yield f"http://127.0.0.1:{port}"

    @contextmanager
    def stop_process(self, name):
        """Kill the named process, and restart it when the block ends."""
        process = self.stack.processes[name]
        process.kill()
        try:
            yield
        finally:
            if name == "postgres":
                self.stack.postgres.start()
                self._connect()
                database.get_engine().dispose()
            else:
                process.start()
