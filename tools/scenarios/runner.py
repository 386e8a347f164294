"""The context in which scenarios run: it creates users and times their requests by route."""

import itertools
import re
import time
from collections import defaultdict
from typing import Any

import requests

from payzer.client import Client
from payzer.devstack.stack import Stack
from tools.bench.users import PIN

PHONE_PREFIXES = {"US": "+1202557", "IN": "+91812346", "DE": "+491512346"}


class TimedClient(Client):
    """An API client that records the duration of each successful request."""

    def __init__(self, runner: ScenarioRunner, phone: str) -> None:
        super().__init__(runner.stack.api_url)
        self.phone = phone
        self._runner = runner

    def request(
        self, method: str, path: str, body: object = None, **options: Any
    ) -> requests.Response:
        started_at = time.perf_counter()
        response = super().request(method, path, body, **options)
        if response.ok:
            self._runner.record_duration(method, path, time.perf_counter() - started_at)
        return response


class ScenarioRunner:
    def __init__(self, stack: Stack) -> None:
        self.stack = stack
        self.sandbox = Client(stack.sandbox_url)
        paths = Client(stack.api_url).request_json("GET", "/openapi.json")["paths"]
        self.routes = {
            f"{method.upper()} {path}": re.compile(
                f"{method.upper()} {re.sub(r'{\w+}', '[^/]+', path)}"
            )
            for path in sorted(paths, key=lambda path: path.count("{"))
            for method in paths[path].keys() - {"parameters"}
        }
        self.durations_seconds: dict[str, list[float]] = defaultdict(list)
        self._phone_serials = itertools.count()

    def generate_phone(self, country: str = "US") -> str:
        return f"{PHONE_PREFIXES[country]}{next(self._phone_serials):04}"

    def create_user(self, country: str = "US", balance_minor: int = 20_000) -> TimedClient:
        """Sign up a user with `tools.bench.users.PIN`, and credit `balance_minor` of test funds."""
        client = TimedClient(self, self.generate_phone(country))
        client.sign_up(self.sandbox, client.phone, "Bench User", PIN)
        if balance_minor:
            self.sandbox.request_json(
                "POST", "/faucet", {"phone": client.phone, "amount_minor": balance_minor}
            )
        return client

    def record_duration(self, method: str, path: str, seconds: float) -> None:
        request_line = f"{method} {path.partition('?')[0]}"
        route = next(
            name for name, pattern in self.routes.items() if pattern.fullmatch(request_line)
        )
        self.durations_seconds[route].append(seconds)

    def list_uncovered_routes(self) -> list[str]:
        return sorted(self.routes.keys() - self.durations_seconds.keys())
