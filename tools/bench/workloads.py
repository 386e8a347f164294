"""The loads that `load`, `compare` and `cold` run."""

import random
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from tools.bench.history import get_seeded_phone
from tools.bench.users import PIN

USER_COUNT = 1000
LARGE_USER_COUNT = 100_000
CONNECTION_COUNT = 32
BATCH_SIZE = 1000
BATCH_CONNECTION_COUNT = 4


class UserRequest(NamedTuple):
    user_index: int
    path: str
    body: object = None


type RequestBuilder = Callable[[random.Random, int], UserRequest]


class Workload(NamedTuple):
    # Takes a random generator and `user_count`.
    build_request: RequestBuilder
    transfers_per_request: int = 1
    user_count: int = USER_COUNT
    connection_count: int = CONNECTION_COUNT
    commit_delay_microseconds: int = 0

    @property
    def is_batch(self) -> bool:
        return self.transfers_per_request > 1


def _build_order(payee: int, amount_minor: int) -> dict[str, object]:
    phone = get_seeded_phone(payee)
    return {"to": phone, "amount_minor": amount_minor, "currency": "USD", "note": "Lunch"}


def _build_transfer(generator: random.Random, payer: int, payee: int) -> UserRequest:
    return UserRequest(payer, "/v1/transfers", _build_order(payee, generator.randint(1, 9)))


def _build_batch(pin: str | None, generator: random.Random, user_count: int) -> UserRequest:
    """The total is below the PIN threshold, so `pin` is optional. If given, it is verified."""
    payer, *payees = generator.sample(range(user_count), BATCH_SIZE + 1)
    transfers = [_build_order(payee, 1) for payee in payees]
    body = {"transfers": transfers, "all_or_nothing": True, "pin": pin}
    return UserRequest(payer, "/v1/transfer-batches", body)


def _create_batch_workload(pin: str | None) -> Workload:
    return Workload(
        partial(_build_batch, pin), BATCH_SIZE, LARGE_USER_COUNT, BATCH_CONNECTION_COUNT
    )


def _build_spread_transfer(generator: random.Random, user_count: int) -> UserRequest:
    return _build_transfer(generator, *generator.sample(range(user_count), 2))


def _build_one_payee_transfer(generator: random.Random, user_count: int) -> UserRequest:
    return _build_transfer(generator, generator.randrange(1, user_count), 0)


def _create_read_workload(path: str) -> Workload:
    return Workload(
        lambda generator, user_count: UserRequest(generator.randrange(user_count), path),
        transfers_per_request=0,
    )


# They run in this order: transfers fill the history pages, and the population only grows.
WORKLOADS = {
    "spread": Workload(_build_spread_transfer),
    "one-payee": Workload(_build_one_payee_transfer),
    "commit-delay": Workload(_build_spread_transfer, commit_delay_microseconds=2000),
    "history": _create_read_workload("/v1/transactions"),
    "cards": _create_read_workload("/v1/cards"),
    "lone": Workload(_build_spread_transfer, connection_count=1),
    "many-users": Workload(_build_spread_transfer, user_count=LARGE_USER_COUNT),
    "batches": _create_batch_workload(None),
    "batches-pin": _create_batch_workload(PIN),
}
