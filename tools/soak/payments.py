"""Payment actions. Each computes its own expected legs."""

import asyncio
import math
from collections import deque
from collections.abc import Awaitable, Callable
from fractions import Fraction
from typing import Any, NamedTuple

from tools.soak.client import Call, SoakClient
from tools.soak.journal import Invariant, Leg, Operation
from tools.soak.users import BASE_CURRENCY, EXPONENTS, FEE_BPS, User

AMOUNT_MINOR_MAX = 2000
# This fraction of choices selects one of the first few users, to cause lock contention.
HOT_USER_PROBABILITY, HOT_USER_COUNT = 0.1, 4
type Action = Callable[[SoakClient], Awaitable[object]]


class Party(NamedTuple):
    user: User
    currency: str
    card_id: str


class PaymentTerms(NamedTuple):
    """The expected debit and credit, and the quote that fixes them, if any."""

    payer: Party
    payee: Party
    send_minor: int
    receive_minor: int
    quote_id: str | None = None


def get_party(user: User, currency: str = BASE_CURRENCY) -> Party:
    return Party(user, currency, user.cards[currency])


def choose_user(client: SoakClient, excluded: User | None = None) -> User:
    users = client.journal.users
    while True:
        candidate_count = (
            HOT_USER_COUNT if client.random.random() < HOT_USER_PROBABILITY else len(users)
        )
        if (user := users[client.random.randrange(candidate_count)]) is not excluded:
            return user


def choose_amount(client: SoakClient) -> int:
    return client.random.randint(1, AMOUNT_MINOR_MAX)


def _choose_parties(client: SoakClient, *, converting: bool) -> tuple[Party, Party]:
    while True:
        payer = choose_user(client)
        payee = choose_user(client, excluded=payer)
        pairs = [(a, b) for a in payer.cards for b in payee.cards if (a != b) == converting]
        if pairs:
            sent, received = client.random.choice(pairs)
            return get_party(payer, sent), get_party(payee, received)


def begin_payment(
    client: SoakClient, kind: str, terms: PaymentTerms, subject: str | None = None
) -> Operation:
    """`kind` is the expected transaction type."""
    payer, payee = terms.payer, terms.payee
    operation_kind = "request payment" if kind == "request" else kind
    operation = client.journal.begin_operation(
        f"{operation_kind}, quoted" if terms.quote_id else operation_kind, payer.user, subject
    )
    operation.match_key = subject if kind == "request" else str(operation.number)
    operation.quote_id = terms.quote_id
    legs = (
        Leg(payer.user.id, payer.card_id, -terms.send_minor, payer.currency, kind),
        Leg(payee.user.id, payee.card_id, terms.receive_minor, payee.currency, kind),
    )
    operation.effect = tuple(sorted(legs))
    return operation


async def _create_quote(
    client: SoakClient, payer: Party, payee: Party, order: dict[str, Any], receive_minor: int = 0
) -> PaymentTerms | None:
    """Get a quote for `order`, which fixes `amount_minor` or else what is received."""
    operation = client.journal.begin_operation("quote", payer.user)
    quote = await client.send_without_key(operation, "POST", "/v1/quotes", order)
    if not quote:
        return None
    send, fee, receive = (quote[part]["amount_minor"] for part in ("send", "fee", "receive"))
    scale = Fraction(10) ** (EXPONENTS[payee.currency] - EXPONENTS[payer.currency])
    expected_receive_minor = math.floor((send - fee) * Fraction(quote["rate"]) * scale)
    if receive_minor:
        is_correct = receive == receive_minor <= expected_receive_minor
    else:
        is_correct = (send, receive) == (order["amount_minor"], expected_receive_minor)
    if not is_correct or fee != math.ceil(Fraction(send * FEE_BPS, 10_000)):
        client.journal.violations.add(Invariant.QUOTE, f"{order} was priced wrongly: {quote}")
    return PaymentTerms(payer, payee, send, receive, quote["id"])


def _build_body(terms: PaymentTerms, **plain: object) -> dict[str, Any]:
    return {"quote_id": terms.quote_id} if terms.quote_id else plain


class Payments:
    """The actions, which share a list of recent refundable payments."""

    def __init__(self) -> None:
        self._refundable: deque[tuple[str, PaymentTerms]] = deque(maxlen=500)

    def get_weights(self) -> dict[Action, float]:
        return {
            self.send_transfer: 80,
            self.race_overdraft: 0.3,
            self.send_conversion: 2.5,
            self.move_between_cards: 3,
            self.convert_between_cards: 0.7,
            self.refund_payment: 3,
            self.request_payment: 1.5,
            self.request_converted_payment: 0.4,
            self.change_cards: 0.3,
            self.replay_call: 1,
            self.reuse_key: 0.2,
        }

    async def send_payment(self, client: SoakClient, terms: PaymentTerms) -> None:
        operation = begin_payment(client, "transfer", terms)
        payee = terms.payee.user
        to = payee.phone if operation.number % 2 else payee.id
        body = _build_body(
            terms, to=to, amount_minor=terms.send_minor, currency=terms.payer.currency
        )
        if paid := await client.post_idempotent(
            operation, "/v1/transfers", body | {"note": operation.match_key}
        ):
            self._refundable.append((paid["id"], terms))

    async def send_transfer(self, client: SoakClient) -> None:
        amount = choose_amount(client)
        await self.send_payment(
            client, PaymentTerms(*_choose_parties(client, converting=False), amount, amount)
        )

    async def race_overdraft(self, client: SoakClient) -> None:
        """Send three concurrent payments, of which the balance covers two."""
        payer, payee = _choose_parties(client, converting=False)
        if card := await client.fetch_json(payer.user, f"/v1/cards/{payer.card_id}"):
            amount = card["balance_minor"] // 3 + 1
            terms = PaymentTerms(payer, payee, amount, amount)
            await asyncio.gather(*(self.send_payment(client, terms) for _ in range(3)))

    async def send_conversion(self, client: SoakClient) -> None:
        payer, payee = _choose_parties(client, converting=True)
        amount, fixes_arrival = choose_amount(client), client.random.random() < 0.5
        order = {
            "to": payee.user.id,
            "currency": payer.currency,
            "receive_currency": payee.currency,
            "receive_amount_minor" if fixes_arrival else "amount_minor": amount,
        }
        if terms := await _create_quote(client, payer, payee, order, amount * fixes_arrival):
            await asyncio.gather(
                *(self.send_payment(client, terms) for _ in choose_concurrency(client))
            )

    async def move_between_cards(self, client: SoakClient) -> None:
        for _ in range(5):
            if (user := choose_user(client)).spare_card:
                ends = [get_party(user), Party(user, BASE_CURRENCY, user.spare_card)]
                client.random.shuffle(ends)
                amount = choose_amount(client)
                await self._send_move(client, PaymentTerms(ends[0], ends[1], amount, amount))
                return
        await self.change_cards(client)

    async def convert_between_cards(self, client: SoakClient) -> None:
        while (user := choose_user(client)).is_capped:
            pass
        payer, payee = (get_party(user, item) for item in client.random.sample(list(user.cards), 2))
        order = {
            "to_card_id": payee.card_id,
            "currency": payer.currency,
            "amount_minor": choose_amount(client),
        }
        if terms := await _create_quote(client, payer, payee, order):
            await self._send_move(client, terms)

    async def _send_move(self, client: SoakClient, terms: PaymentTerms) -> None:
        operation = begin_payment(client, "move", terms)
        body = _build_body(
            terms,
            card_id=terms.payer.card_id,
            to_card_id=terms.payee.card_id,
            amount_minor=terms.send_minor,
            currency=BASE_CURRENCY,
        )
        await client.post_idempotent(
            operation, "/v1/transfers", body | {"note": operation.match_key}
        )

    async def refund_payment(self, client: SoakClient) -> None:
        if self._refundable:
            paid_id, paid = client.random.choice(self._refundable)
            await asyncio.gather(
                *(self._send_refund(client, paid_id, paid) for _ in choose_concurrency(client))
            )

    async def _send_refund(self, client: SoakClient, paid_id: str, paid: PaymentTerms) -> None:
        amount = client.random.choice(
            (paid.receive_minor, client.random.randint(1, paid.receive_minor))
        )
        terms: PaymentTerms | None = PaymentTerms(paid.payee, paid.payer, amount, amount)
        if paid.quote_id:
            order = {"refund_of": paid_id, "amount_minor": amount}
            terms = await _create_quote(client, paid.payee, paid.payer, order)
        if terms:
            operation = begin_payment(client, "refund", terms, paid_id)
            body = _build_body(terms, amount_minor=amount) | {"note": operation.match_key}
            await client.post_idempotent(operation, f"/v1/transfers/{paid_id}/refunds", body)

    async def request_payment(self, client: SoakClient) -> None:
        await self._run_request(client, *_choose_parties(client, converting=False))

    async def request_converted_payment(self, client: SoakClient) -> None:
        await self._run_request(client, *_choose_parties(client, converting=True))

    async def _run_request(self, client: SoakClient, payer: Party, payee: Party) -> None:
        """Create a request, then pay, decline or cancel it, sometimes concurrently."""
        amount = choose_amount(client)
        request_operation = client.journal.begin_operation("request", payee.user)
        request_operation.match_key = str(request_operation.number)
        request_operation.effect = (payee.user.id, payer.user.id, amount, payee.currency)
        body = {"from": payer.user.id, "amount_minor": amount, "currency": payee.currency}
        money_request = await client.post_idempotent(
            request_operation, "/v1/requests", body | {"note": request_operation.match_key}
        )
        if not money_request:
            return
        path = f"/v1/requests/{money_request['id']}"

        async def respond_to_request(verb: str) -> object:
            if verb != "pay":
                actor = payer if verb == "decline" else payee
                final_state = client.journal.begin_operation(
                    f"{verb} request", actor.user, money_request["id"]
                )
                return await client.send_without_key(final_state, "POST", f"{path}/{verb}")
            terms: PaymentTerms | None = PaymentTerms(payer, payee, amount, amount)
            if payer.currency != payee.currency:
                order = {"request_id": money_request["id"], "currency": payer.currency}
                terms = await _create_quote(client, payer, payee, order, amount)
            return terms and await client.post_idempotent(
                begin_payment(client, "request", terms, money_request["id"]),
                f"{path}/pay",
                _build_body(terms),
            )

        verbs = ("pay", "pay", "pay", "decline", "cancel")
        answers = [
            respond_to_request(client.random.choice(verbs)) for _ in choose_concurrency(client)
        ]
        if not any(await asyncio.gather(*answers)):
            await respond_to_request("cancel")

    async def change_cards(self, client: SoakClient) -> None:
        """Open a spare card, or empty and close it, while others may be moving money to it."""
        user = choose_user(client)
        listed = await client.fetch_json(user, "/v1/cards") or {"data": []}
        spares = [card for card in listed["data"] if card["id"] not in user.cards.values()]
        if not spares:
            opening = client.journal.begin_operation("open card", user)
            if card := await client.send_without_key(
                opening, "POST", "/v1/cards", {"currency": BASE_CURRENCY}
            ):
                user.spare_card = card["id"]
            return
        spare, held = Party(user, BASE_CURRENCY, spares[0]["id"]), spares[0]["balance_minor"]
        if held:
            await self._send_move(client, PaymentTerms(spare, get_party(user), held, held))
        closing = client.journal.begin_operation("close card", user, spare.card_id)
        await client.send_without_key(closing, "DELETE", f"/v1/cards/{spare.card_id}")
        user.spare_card = spare.card_id if closing.outcome == "rejected" else None

    async def replay_call(self, client: SoakClient) -> None:
        """Replay an earlier successful call, which may predate a crash."""
        if client.completed_calls:
            client.journal.network_faults["sent again after it was done"] += 1
            await client.send_with_retries(client.random.choice(client.completed_calls))

    async def reuse_key(self, client: SoakClient) -> None:
        """Send a different payment with a used idempotency key."""
        if not client.completed_calls:
            return
        used_call = client.random.choice(client.completed_calls)
        payer = used_call.operation.user
        payee = choose_user(client, excluded=payer)
        operation = begin_payment(
            client, "transfer", PaymentTerms(get_party(payer), get_party(payee), 1, 1)
        )
        body = {
            "to": payee.id,
            "amount_minor": 1,
            "currency": BASE_CURRENCY,
            "note": operation.match_key,
        }
        await client.send_with_retries(
            Call(operation, "POST", "/v1/transfers", body, used_call.key)
        )
        if operation.outcome == "succeeded" or operation.error_code not in (
            None,
            "idempotency_key_reused",
        ):
            client.journal.violations.add(
                Invariant.IDEMPOTENCY, f"the key of {used_call.operation} was forgotten"
            )


def choose_concurrency(client: SoakClient) -> range:
    """Return the range of concurrent attempts, each with its own key: usually one."""
    return range(client.random.choice((1, 1, 1, 1, 2, 3)))
