"""Reads each user's final state through the API."""

import asyncio
import sys
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from tools.soak.client import SoakClient
from tools.soak.journal import Leg
from tools.soak.users import User

READER_COUNT = 4


class Row(NamedTuple):
    leg: Leg
    id: str
    sequence: int
    balance_after_minor: int
    # Its request id, or else its note.
    match_key: str | None
    funding_id: str | None
    created_at: float
    reference: str


@dataclass
class Account:
    """Rows are oldest first; the rest are as the API lists them."""

    rows: list[Row] = field(default_factory=list)
    balances: dict[str, int] = field(default_factory=dict)
    requests: list[dict[str, Any]] = field(default_factory=list)
    deposits: list[dict[str, Any]] = field(default_factory=list)
    withdrawals: list[dict[str, Any]] = field(default_factory=list)
    debts: list[dict[str, Any]] = field(default_factory=list)


type Accounts = dict[User, Account]


async def read_accounts(client: SoakClient) -> Accounts:
    accounts = {user: Account() for user in client.journal.users}
    waiting = iter(accounts.items())

    async def read_pending_accounts() -> None:
        for user, account in waiting:
            await _read_account(client, user, account)

    await asyncio.gather(*(read_pending_accounts() for _ in range(READER_COUNT)))
    return accounts


async def iterate_items(
    client: SoakClient, user: User, path: str, query: str = ""
) -> AsyncIterator[Any]:
    page = await client.fetch_json(user, f"{path}?limit=100{query}")
    while page:
        for item in page["data"]:
            yield item
        cursor = page["next_cursor"]
        page = cursor and await client.fetch_json(user, f"{path}?limit=100&cursor={cursor}")


async def _read_account(client: SoakClient, user: User, account: Account) -> None:
    account.rows = [
        _parse_row(user, item) async for item in iterate_items(client, user, "/v1/transactions")
    ]
    account.rows.reverse()
    cards = await client.fetch_json(user, "/v1/cards") or {"data": []}
    account.balances = {card["id"]: card["balance_minor"] for card in cards["data"]}
    outgoing = iterate_items(client, user, "/v1/requests", "&direction=outgoing")
    account.requests = [request async for request in outgoing]
    await read_fundings(client, user, account)


async def read_fundings(client: SoakClient, user: User, account: Account) -> None:
    if user.methods:
        account.deposits = [item async for item in iterate_items(client, user, "/v1/deposits")]
        account.withdrawals = [
            item async for item in iterate_items(client, user, "/v1/withdrawals")
        ]
        account.debts = [item async for item in iterate_items(client, user, "/v1/debts")]


def _parse_row(user: User, item: dict[str, Any]) -> Row:
    card_id, currency, kind = (sys.intern(item[name]) for name in ("card_id", "currency", "type"))
    return Row(
        Leg(user.id, card_id, item["amount_minor"], currency, kind),
        item["id"],
        item["sequence"],
        item["balance_after_minor"],
        item["request_id"] or item["note"],
        item["funding_id"],
        datetime.fromisoformat(item["created_at"]).timestamp(),
        item["reference"],
    )
