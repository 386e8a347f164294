"""An API client that retries as docs/api.md specifies, with injected network faults."""

import asyncio
import random
import time
from collections import deque
from typing import Any, NamedTuple

from tools.soak.http_client import (
    ConnectionFailedError,
    NetworkFault,
    Response,
    Server,
    encode_request,
)
from tools.soak.journal import Invariant, Journal, Operation
from tools.soak.users import PIN, User

RETRY_TIMEOUT_SECONDS = 120
BACKOFF_SECONDS_MAX = 0.5
# The probability of each of the three network faults, per attempt.
NETWORK_FAULT_PROBABILITY = 0.005
# The probability that an operation is never retried, so that its outcome stays unknown.
NO_RETRY_PROBABILITY = 0.1
# Any other error code contradicts an earlier response.
EXPECTED_ERROR_CODES = frozenset(
    {
        *("insufficient_funds", "daily_limit_exceeded", "recipient_unavailable", "pin_required"),
        *("refund_too_large", "request_not_pending", "too_many_requests_pending"),
        *("quote_used", "quote_expired", "amount_too_small", "idempotency_key_reused"),
        *("card_not_found", "card_not_empty", "too_many_cards"),
        *("debt_outstanding", "repayment_too_large", "funding_under_way"),
        *("too_many_deposits_pending", "batch_rejected"),
    }
)


class Call(NamedTuple):
    operation: Operation
    method: str
    path: str
    body: dict[str, Any] | None
    # The idempotency key, or empty if the route takes none.
    key: str


class SoakClient:
    """`completed_calls` is shared, and holds recent successful idempotent calls to replay."""

    def __init__(
        self, journal: Journal, servers: list[Server], seed: str, completed_calls: deque[Call]
    ) -> None:
        self.journal = journal
        self.random = random.Random(seed)
        self.completed_calls = completed_calls
        self._servers = servers

    async def post_idempotent(self, operation: Operation, path: str, body: dict[str, Any]) -> Any:
        """POST with the operation's idempotency key. Return the JSON body on success."""
        call = Call(operation, "POST", path, body, f"key-{operation.number}")
        if body_json := await self.send_with_retries(call):
            self.completed_calls.append(call)
        return body_json

    async def send_without_key(
        self, operation: Operation, method: str, path: str, body: dict[str, Any] | None = None
    ) -> Any:
        return await self.send_with_retries(Call(operation, method, path, body, ""))

    async def send_with_retries(self, call: Call) -> Any:
        """Retry until the call succeeds or is rejected, or `RETRY_TIMEOUT_SECONDS` elapses."""
        skips_retries = (
            call.operation.kind == "open card" or self.random.random() < NO_RETRY_PROBABILITY
        )
        deadline, backoff_seconds = time.monotonic() + RETRY_TIMEOUT_SECONDS, 0.005
        while time.monotonic() < deadline:
            outcomes = [item for item in await self._attempt_call(call) if item is not None]
            if done := [body_json for body_json in outcomes if not isinstance(body_json, str)]:
                return done[0]
            if "pin_required" in outcomes:
                call = call._replace(body={**(call.body or {}), "pin": PIN})
            elif outcomes or (skips_retries and call.operation.in_doubt):
                return None
            else:
                await asyncio.sleep(backoff_seconds)
                backoff_seconds = min(backoff_seconds * 3, BACKOFF_SECONDS_MAX)
        self.journal.violations.add(Invariant.AVAILABILITY, f"{call.operation} timed out")
        return None

    async def fetch_json(self, user: User, path: str) -> Any:
        """GET `path`, retrying connection errors, 429 and 503."""
        request = encode_request("GET", path, user.token)
        deadline = time.monotonic() + RETRY_TIMEOUT_SECONDS
        while time.monotonic() < deadline:
            try:
                response = await self.random.choice(self._servers).send_request(request)
            except ConnectionFailedError:
                response = None
            if response and response.status == 200:
                return response.json()
            if response and response.status not in (429, 503):
                self.journal.violations.add(Invariant.AVAILABILITY, f"GET {path}: {response}")
                return None
            await asyncio.sleep(0.1)
        raise TimeoutError(f"GET {path} timed out")

    async def _attempt_call(self, call: Call) -> list[Any]:
        request = encode_request(
            call.method, call.path, call.operation.user.token, call.body, call.key
        )
        network_fault: NetworkFault | None = None
        match int(self.random.random() / NETWORK_FAULT_PROBABILITY):
            case 0:
                network_fault = "request cut short"
            case 1:
                network_fault = "reply dropped"
            case 2 if call.key:
                self.journal.network_faults["sent to both instances at once"] += 1
                return await asyncio.gather(
                    *(
                        self._send_with_failover(call, [server], request, None)
                        for server in self._servers
                    )
                )
        servers = self._servers if self.random.random() < 0.5 else self._servers[::-1]
        return [await self._send_with_failover(call, servers, request, network_fault)]

    async def _send_with_failover(
        self, call: Call, servers: list[Server], request: bytes, network_fault: NetworkFault | None
    ) -> Any:
        """Return the JSON body of a success, the error code of a rejection, or None if unknown."""
        for server in servers:
            sent_at, was_done = time.time(), call.operation.outcome == "succeeded"
            try:
                response = await server.send_request(request, network_fault)
            except ConnectionFailedError:
                continue
            if response is None:
                self.journal.network_faults[network_fault or "no response, by a fault"] += 1
                call.operation.in_doubt = True
                return None
            if response.status < 300:
                return self._record_success(call.operation, response)
            return self._record_error(call.operation, response, sent_at, was_done)
        return None

    def _record_success(self, operation: Operation, response: Response) -> Any:
        body_json = response.json()
        if operation.response_hash is None:
            operation.response_hash = hash(response.body)
            operation.result_id = body_json.get("transaction_id") or body_json.get("id")
            if "sequence" in body_json:
                operation.receipt = (body_json["sequence"], body_json["balance_after_minor"])
        elif operation.response_hash != hash(response.body):
            self.journal.violations.add(
                Invariant.IDEMPOTENCY, f"{operation} got two different responses"
            )
        return body_json

    def _record_error(
        self, operation: Operation, response: Response, sent_at: float, was_done: bool
    ) -> str | None:
        code: str = response.json()["code"]
        if response.status not in (429, 503) and code not in EXPECTED_ERROR_CODES:
            self.journal.violations.add(
                Invariant.AVAILABILITY, f"{operation}: {response.body.decode()}"
            )
        if response.status == 429 or response.status >= 500:
            self.journal.network_faults[f"returned {response.status} {code}"] += 1
            operation.in_doubt |= response.status != 429
            return None
        if was_done:
            self.journal.violations.add(
                Invariant.IDEMPOTENCY, f"{operation} was later rejected: {code}"
            )
        operation.error_code, operation.rejected_at = code, sent_at
        return code
