"""Applies one seeded history to a database and to the model, and compares them after each batch."""

import json
import math
from collections import Counter
from dataclasses import astuple
from random import Random

from psycopg.types.json import Json

from tests.support.ledger_model.generator import OrderGenerator
from tests.support.ledger_model.model import LedgerModel
from tests.support.ledger_model.state import Card, MoneyRequest, Quote, Tier, User

TIERS = [
    Tier("daily", payment=2000, day=3000, month=50_000, pin_after=2500, conversion_day=500),
    Tier("monthly", day=50_000, month=10_000, balance=10_000, pin_after=4000),
    Tier("capped", balance=4000, pin_after=1500),
    Tier("unlimited"),
]
CARD_CURRENCIES = [["USD"], ["USD", "USD"], ["USD", "EUR"], ["EUR", "USD", "USD"], ["EUR"]]
USER_COUNT = 10
FLAGS = ["outgoing_frozen", "incoming_frozen", "in_debt", "has_link_review"]
SET_RATES = """
INSERT INTO rates (currency, per_euro, source, as_of, stale_at)
VALUES ('EUR', 1, 'test', now(), 'infinity'), ('USD', 1.25, 'test', now(), 'infinity')
ON CONFLICT DO NOTHING;
UPDATE currencies SET base_value = 1.25 WHERE code = 'EUR'
"""


class ModelMismatchError(AssertionError):
    pass


def require_equal(actual, expected, context):
    if actual != expected:
        raise ModelMismatchError(f"database: {actual}\nmodel:    {expected}\n{context}")


class Simulation:
    def __init__(self, database, seed):
        self._database = database
        self._random = Random(seed)
        self._model = LedgerModel()
        self._generator = OrderGenerator(self._model, self._random)
        self.outcome_counts = Counter()
        database.run_sql(SET_RATES)
        for tier in TIERS:
            self._create_tier(tier)
        self._users = [self._create_user(index) for index in range(USER_COUNT)]

    def run_batches(self, batch_count, *, is_batched=True):
        """Raise `ModelMismatchError` at the first difference."""
        for _ in range(batch_count):
            self._change_controls()
            self._create_request()
            self._create_quote()
            orders = self._generator.generate_batch()
            for batch in [orders] if is_batched else [[order] for order in orders]:
                self._compare_results(batch)
            self._compare_state(orders)
        # The flags have no debts or links behind them, which the audit would report.
        self._database.run_sql("UPDATE users SET in_debt = false, has_link_review = false")
        violations = self._database.run_sql("SELECT * FROM api.run_audit() WHERE fault_count > 0")
        require_equal(violations, [], "audit")

    def _create_tier(self, tier):
        name, *caps = astuple(tier)
        self._database.run_sql(
            """INSERT INTO tiers (
                name, payment_max, day_max, month_max, balance_max, pin_after, conversion_day_max
            ) VALUES (%s, %s, %s, %s, %s, %s, %s)""",
            name,
            *(None if math.isinf(cap) else cap // 100 for cap in caps),
        )

    def _create_user(self, index):
        phone, currencies = f"+1202555{index:04}", CARD_CURRENCIES[index % len(CARD_CURRENCIES)]
        tier = self._random.choice(TIERS) if index >= len(TIERS) else TIERS[index]
        user = User(*self._database.create_user(phone, currencies[0]), phone, tier)
        self._database.run_sql("UPDATE users SET tier = %s WHERE id = %s", tier.name, user.id)
        for slot, currency in enumerate(currencies[1:], 2):
            self._database.run_sql(
                "INSERT INTO cards (user_id, slot, currency, name) VALUES (%s, %s, %s, 'Other')",
                *(user.id, slot, currency),
            )
        query = "SELECT id, currency FROM cards WHERE user_id = %s ORDER BY slot"
        for card_id, currency in self._database.run_sql(query, user.id):
            user.cards.append(Card(card_id, user, currency))
            self._credit_card(user.cards[-1])
        self._model.users[user.id] = user
        return user

    def _credit_card(self, card):
        amount = self._random.randint(1, 4000)
        self._database.credit_card(card.id, amount)
        card.balance += amount
        card.owner.sequence += 1

    def _change_controls(self):
        """Change what orders cannot: flags, blocks, the kill switch, keys, deposits and expiry."""
        run_sql, random = self._database.run_sql, self._random
        for flag in FLAGS:
            flagged_user = random.choice(self._users) if random.random() < 0.3 else None
            run_sql(
                f"UPDATE users SET {flag} = (id = %s) IS TRUE", flagged_user and flagged_user.id
            )
            for user in self._users:
                setattr(user, flag, user is flagged_user)
        self._model.is_stopped = random.random() < 0.03
        run_sql("DELETE FROM stop_switches")
        if self._model.is_stopped:
            run_sql("INSERT INTO stop_switches (name, reason) VALUES ('payments', 'test')")
        user, other = random.sample(self._users, 2)
        self._credit_card(random.choice(user.cards))
        if random.random() < 0.15:
            run_sql("SELECT api.block_user(%s, %s, %s)", user.id, user.session_id, other.id)
            user.blocked_ids.add(other.id)
            for request in self._model.requests.values():
                request.is_pending &= (request.payer, request.requester) != (user, other)
        if random.random() < 0.3:
            query = "UPDATE balance_cap_rejections SET expires_at = now() WHERE recipient_id = %s"
            run_sql(query, other.id)
            other.rejected_payer_ids.clear()
        for order in self._generator.orders[-2:]:
            user = self._model.users[order["user_id"]]
            query = "SELECT api.cancel_idempotency_key(%s, %s, %s)"
            run_sql(query, user.id, user.session_id, order["key"])
            self._model.cancel_key(user.id, order["key"])

    def _create_request(self):
        requester, payer = self._random.sample(self._users, 2)
        amount = self._generator.generate_amount(payer, requester)
        currency = self._random.choice(requester.cards).currency
        is_pending = self._random.random() < 0.9
        request_id = self._database.fetch_value(
            """INSERT INTO requests (requester_id, payer_id, amount_minor, currency, expires_at)
            VALUES (%s, %s, %s, %s, now() + %s::interval) RETURNING id""",
            *(requester.id, payer.id, amount, currency, "1 hour" if is_pending else "-1 hour"),
        )
        request = MoneyRequest(request_id, requester, payer, amount, currency, is_pending)
        self._model.requests[request_id] = request

    def _create_quote(self):
        payer, payee = self._random.sample(self._users, 2)
        amount_fields = {
            "amount_minor": self._generator.generate_amount(payer, payee),
            "currency": self._random.choice(payer.cards).currency,
        }
        request = list(self._model.requests.values())[-1]
        subjects = [
            (payer, {"to_id": payee.id} | amount_fields),
            (payer, {"to_card_id": self._random.choice(payer.cards).id} | amount_fields),
            (request.payer, {"request_id": request.id}),
        ]
        for original in list(self._model.payments.values())[-1:]:
            subjects.append((original.payee, {"original_id": original.id}))
        payer, fields = self._random.choice(subjects)
        is_expired = self._random.random() < 0.2
        (result,) = self._database.run_sql(
            "SELECT * FROM api.create_quote(%s, NULL, NULL, '1 hour', 1000000, 1000)",
            Json(fields | {"user_id": payer.id, "session_id": payer.session_id}),
        )
        if result.error_code:
            return
        quote_id = json.loads(result.body)["id"]
        (row,) = self._database.run_sql("SELECT * FROM quotes WHERE id = %s", quote_id)
        if is_expired:
            self._database.run_sql("UPDATE quotes SET expires_at = now() WHERE id = %s", quote_id)
        self._model.quotes[quote_id] = Quote(
            quote_id,
            payer.find_card(card_id=row.card_id),
            self._model.users[row.recipient_id].find_card(card_id=row.recipient_card_id),
            *(row.send_minor, row.receive_minor, row.request_id, row.original_id),
            is_expired=is_expired,
        )

    def _compare_results(self, orders):
        results = self._database.call_batch("execute_payments", orders)
        require_equal(len(results), len(orders), "result count")
        for index, (order, result) in enumerate(zip(orders, results, strict=True)):
            outcome = self._model.execute_order(order)
            context = "\n".join(["last order of:", *map(str, orders[: index + 1])])
            actual = (result.error_code, result.replayed)
            require_equal(actual, (outcome.error_code, outcome.is_replay), context)
            payment = outcome.payment
            if outcome.error_code:
                self.outcome_counts[outcome.error_code] += 1
            elif outcome.is_replay:
                require_equal(result.body, payment.first_body, context)
                self.outcome_counts["replay"] += 1
            else:
                body = json.loads(result.body)
                actual = {name: body[name] for name in outcome.response}
                require_equal(actual, outcome.response, context)
                payment.id = body["transaction_id" if "request_id" in order else "id"]
                payment.first_body = result.body
                self._model.payments[payment.id] = payment
                self.outcome_counts[
                    f"quoted {payment.type}" if payment.quote else payment.type
                ] += 1

    def _compare_state(self, orders):
        rows = self._database.run_sql(
            """SELECT id, last_sequence, day[2], month[2], conversion_day[2], without_pin[2],
                ARRAY(SELECT balance_minor FROM cards WHERE user_id = u.id ORDER BY slot) cards,
                ARRAY(
                    SELECT payer_id::text FROM balance_cap_rejections
                    WHERE recipient_id = u.id AND expires_at > now() ORDER BY 1
                )
            FROM users u, api.get_limits(u.id)"""
        )
        for user_id, *actual in rows:
            user = self._model.users[user_id]
            expected = [
                *(user.sequence, user.sent, user.sent, user.converted, user.sent_without_pin),
                [card.balance for card in user.cards],
                sorted(user.rejected_payer_ids),
            ]
            require_equal(actual, expected, "\n".join([f"{user_id} after:", *map(str, orders)]))
