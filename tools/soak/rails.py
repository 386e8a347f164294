"""Deposit and withdrawal actions. An amount's last three digits select the mock's outcome."""

import asyncio
import math
import time
from typing import Any

from payzer.mock_providers.rails.outcomes import SimulatedOutcome
from tools.soak.client import SoakClient
from tools.soak.http_client import Server, encode_request
from tools.soak.journal import Invariant
from tools.soak.payments import (
    Action,
    Payments,
    PaymentTerms,
    choose_concurrency,
    choose_user,
    get_party,
)
from tools.soak.rail_settings import HOLD_SECONDS
from tools.soak.readback import Account
from tools.soak.users import BASE_CURRENCY, PIN, User

POLL_TIMEOUT_SECONDS = 20
LARGE_DEPOSIT_MINOR = 200_000
SLOW_OUTCOMES = (SimulatedOutcome.STALL, SimulatedOutcome.TIME_OUT)
_COMMON_OUTCOMES = (
    SimulatedOutcome.SETTLE,
    SimulatedOutcome.FAIL,
    SimulatedOutcome.DUPLICATE,
    SimulatedOutcome.REORDER,
    SimulatedOutcome.RETURN_LATE,
)
SIMULATED_OUTCOMES = {
    ("bank", "deposit"): (
        *_COMMON_OUTCOMES,
        SimulatedOutcome.STALL,
        SimulatedOutcome.PAY_SHORT,
        SimulatedOutcome.PAY_OVER,
        SimulatedOutcome.WAIT,
    ),
    ("bank", "withdrawal"): (*_COMMON_OUTCOMES, SimulatedOutcome.STALL),
    ("moov", "deposit"): (*_COMMON_OUTCOMES, *SLOW_OUTCOMES, SimulatedOutcome.NO_WEBHOOK),
    ("moov", "withdrawal"): (*_COMMON_OUTCOMES, *SLOW_OUTCOMES, SimulatedOutcome.NO_WEBHOOK),
}
# The clients script their own invoices, because only an invoice that was returned can be paid.
CRYPTO_PAYMENT_SCRIPTS = {
    "pays": [["pay 1"], ["confirm"]],
    "pays short": [["pay 0.5", "expire"], ["confirm"]],
    "pays over": [["pay 1.5"], ["confirm"]],
    "pays late": [["expire"], ["pay 1", "confirm"]],
    "never pays": [["expire"]],
    "pays, and the coins are dropped": [["pay 1"], ["drop", "expire"]],
}


class Rails:
    def __init__(self, payments: Payments, sandbox: Server, *, skips_delays: bool) -> None:
        self._payments = payments
        self._sandbox = sandbox
        self._excluded_outcomes = SLOW_OUTCOMES if skips_delays else ()

    def get_weights(self) -> dict[Action, float]:
        return {
            self.deposit_by_bank: 0.05,
            self.deposit_by_moov: 0.04,
            self.deposit_coins: 0.03,
            self.withdraw_by_bank: 0.06,
            self.withdraw_by_moov: 0.05,
            self.withdraw_and_cancel: 0.02,
            self.spend_reversed_deposit: 0.005,
            self.reverse_during_hold: 0.01,
            self.repay_debt: 0.03,
        }

    async def deposit_by_bank(self, client: SoakClient) -> None:
        user = _choose_funding_user(client)
        currency = client.random.choice(list(user.cards))
        amount = self._choose_amount(client, "bank", "deposit")
        funding = await _create_funding(client, user, "deposit", "bank", amount, currency)
        if funding and amount % 1000 == SimulatedOutcome.WAIT:
            await _cancel_funding(client, user, "deposit", funding["id"])

    async def deposit_by_moov(self, client: SoakClient) -> None:
        amount = self._choose_amount(client, "moov", "deposit")
        await _create_funding(client, _choose_funding_user(client), "deposit", "moov", amount)

    async def deposit_coins(self, client: SoakClient) -> None:
        amount = client.random.randint(1, 3) * 1000 + SimulatedOutcome.WAIT
        if funding := await _create_funding(
            client, _choose_funding_user(client), "deposit", "crypto", amount
        ):
            payer = client.random.choice(list(CRYPTO_PAYMENT_SCRIPTS))
            client.journal.scripted_outcomes[funding["id"]] = payer
            for actions in CRYPTO_PAYMENT_SCRIPTS[payer]:
                await self._control_mock(
                    client, f"/btcpay/control/{funding['id']}", {"actions": actions}
                )
                await asyncio.sleep(client.random.random())

    async def withdraw_by_bank(self, client: SoakClient) -> None:
        user = _choose_funding_user(client)
        currency = client.random.choice(list(user.cards))
        amount = self._choose_amount(client, "bank", "withdrawal")
        await _create_funding(client, user, "withdrawal", "bank", amount, currency)

    async def withdraw_by_moov(self, client: SoakClient) -> None:
        amount = self._choose_amount(client, "moov", "withdrawal")
        await _create_funding(client, _choose_funding_user(client), "withdrawal", "moov", amount)

    async def withdraw_and_cancel(self, client: SoakClient) -> None:
        """The cancellation races the submission to the rail."""
        user, rail = _choose_funding_user(client), client.random.choice(("bank", "moov"))
        if funding := await _create_funding(
            client, user, "withdrawal", rail, client.random.randint(1, 900)
        ):
            await asyncio.sleep(client.random.random())
            await _cancel_funding(client, user, "withdrawal", funding["id"])

    async def spend_reversed_deposit(self, client: SoakClient) -> None:
        """Spend a deposit and reverse it, which creates a debt."""
        user, amount = _choose_funding_user(client), LARGE_DEPOSIT_MINOR
        while (recipient := choose_user(client, excluded=user)).is_capped:
            pass
        funding = await _create_funding(client, user, "deposit", "moov", amount)
        if not (funding and await _wait_for_deposit(client, user, funding["id"], "settled")):
            return
        await self._payments.send_payment(
            client, PaymentTerms(get_party(user), get_party(recipient), amount, amount)
        )
        client.journal.scripted_outcomes[funding["id"]] = "is reversed"
        await self._control_mock(client, f"/moov/control/{funding['id']}", {"status": "reversed"})
        await _wait_for_deposit(client, user, funding["id"], "returned")
        for _ in range(4):
            part = amount // 4
            await self._payments.send_payment(
                client, PaymentTerms(get_party(recipient), get_party(user), part, part)
            )
            await _race_repayments(client, user)

    async def reverse_during_hold(self, client: SoakClient) -> None:
        """The reversal races the release of the deposit's hold."""
        user, amount = _choose_funding_user(client), client.random.randint(1, 900)
        funding = await _create_funding(client, user, "deposit", "moov", amount)
        if funding and await _wait_for_deposit(
            client, user, funding["id"], "settled", held_minor=None
        ):
            await asyncio.sleep(client.random.random() * HOLD_SECONDS)
            client.journal.scripted_outcomes[funding["id"]] = "is reversed"
            await self._control_mock(
                client, f"/moov/control/{funding['id']}", {"status": "reversed"}
            )

    async def repay_debt(self, client: SoakClient) -> None:
        await _race_repayments(client, _choose_funding_user(client))

    def _choose_amount(self, client: SoakClient, rail: str, direction: str) -> int:
        outcome = client.random.choice(
            [
                item
                for item in SIMULATED_OUTCOMES[rail, direction]
                if item not in self._excluded_outcomes
            ]
        )
        return client.random.randint(0, 3) * 1000 + (outcome or client.random.randint(1, 900))

    async def _control_mock(self, client: SoakClient, path: str, body: object) -> None:
        response = await self._sandbox.send_request(encode_request("POST", path, "none", body))
        if not response or response.status != 204:
            client.journal.violations.add(
                Invariant.RAILS, f"the mock returned for {path}: {response}"
            )


async def clear_debts(client: SoakClient, user: User, account: Account) -> None:
    """Repay a debt with a deposit, because it blocks the user's pending withdrawals."""
    if any(
        item["status"] == "pending" and item["amount_minor"] % 1000 == 0
        for item in account.deposits
    ):
        return
    if debt := next((item for item in account.debts if item["outstanding_minor"]), None):
        amount = math.ceil(debt["outstanding_minor"] / 1000) * 1000
        await _create_funding(client, user, "deposit", "bank", amount, debt["currency"])


def _choose_funding_user(client: SoakClient) -> User:
    return client.random.choice([user for user in client.journal.users if user.methods])


async def _create_funding(
    client: SoakClient,
    user: User,
    direction: str,
    rail: str,
    amount: int,
    currency: str = BASE_CURRENCY,
) -> Any:
    operation = client.journal.begin_operation(f"{direction}, {rail}", user)
    operation.match_key = (user.id, direction, rail, amount, currency)
    operation.effect = user.cards[currency]
    body: dict[str, Any] = {"amount_minor": amount, "currency": currency}
    body |= {"rail": rail} if direction == "deposit" else {"pin": PIN}
    if rail == "moov":
        body["payment_method_id"] = user.methods[client.random.choice(("us_bank", "card"))]
    elif direction == "withdrawal":
        body["payment_method_id"] = user.methods[currency]
    return await client.post_idempotent(operation, f"/v1/{direction}s", body)


async def _cancel_funding(client: SoakClient, user: User, direction: str, funding_id: str) -> None:
    operation = client.journal.begin_operation(f"cancel {direction}", user, funding_id)
    await client.send_without_key(operation, "POST", f"/v1/{direction}s/{funding_id}/cancel")


async def _wait_for_deposit(
    client: SoakClient, user: User, deposit_id: str, status: str, held_minor: int | None = 0
) -> bool:
    """Poll until the deposit has `status` and, unless it is None, `held_minor`."""
    deadline = time.monotonic() + POLL_TIMEOUT_SECONDS
    while time.monotonic() < deadline:
        await asyncio.sleep(0.3)
        deposit = await client.fetch_json(user, f"/v1/deposits/{deposit_id}")
        if deposit and deposit["status"] == status and held_minor in (None, deposit["held_minor"]):
            return True
    return False


async def _race_repayments(client: SoakClient, user: User) -> None:
    debts = await client.fetch_json(user, "/v1/debts?limit=100") or {"data": []}
    card = await client.fetch_json(user, f"/v1/cards/{user.cards[BASE_CURRENCY]}")
    owed = [
        item
        for item in debts["data"]
        if item["outstanding_minor"] and item["currency"] == BASE_CURRENCY
    ]
    if not (owed and card):
        return
    debt = client.random.choice(owed)
    amount = max(min(debt["outstanding_minor"], card["balance_minor"]), 1)

    async def repay_debt() -> None:
        operation = client.journal.begin_operation("repay debt", user, debt["id"])
        operation.effect = (debt["funding_id"], amount)
        await client.post_idempotent(
            operation, f"/v1/debts/{debt['id']}/repay", {"amount_minor": amount}
        )

    await asyncio.gather(*(repay_debt() for _ in choose_concurrency(client)))
