"""Generates random orders, biased towards boundaries and towards conflicts inside one batch."""

import math
import uuid


class OrderGenerator:
    def __init__(self, model, random):
        self._model = model
        self._random = random
        self.orders = []

    def generate_id(self):
        return str(uuid.UUID(int=self._random.getrandbits(128)))

    def generate_batch(self):
        """A batch has few payers, so that they repeat, or many, so that they share payees."""
        users = list(self._model.users.values())
        payers = self._random.sample(users, self._random.choice([1, 2, 4, len(users)]))
        payees = self._random.sample(users, self._random.choice([1, 3, len(users)]))
        first_index = len(self.orders)
        if self._is_drawn(0.3):
            # The richest payers, and the payee who is nearest to their balance cap from below.
            payers = sorted(users, key=lambda user: user.total_balance)[-3:]
            payees = [min(users, key=lambda user: (user.headroom <= 0, user.headroom))]
            self._add_transfers_at_cap(payers, payees[0])
        for _ in range(self._random.choice([1, 2, 5, 12, 30])):
            self.orders.append(self._generate_order(payers, payees))
        return self.orders[first_index:]

    def _add_transfers_at_cap(self, payers, payee):
        """Add two transfers whose sum is the payee's headroom, or one more."""
        if not 1 < payee.headroom < math.inf:
            return
        half = payee.headroom // 2
        for amount in (half, payee.headroom - half + self._random.choice([0, 1])):
            fields = {"to_id": payee.id, "amount_minor": amount, "currency": "USD"}
            order = self._complete_order(self._random.choice(payers), fields)
            self.orders.append(order | {"pin_state": "passed"})

    def generate_amount(self, payer, payee):
        """Return a small amount, or one at or next to a limit, whole or halved."""
        if self._is_drawn(0.7):
            return self._random.randint(1, 900)
        boundary = self._random.choice(
            [
                self._random.choice(payer.cards).balance,
                payer.tier.payment,
                min(payer.tier.day, payer.tier.month) - payer.sent,
                payer.tier.pin_after - payer.sent_without_pin,
                *[payee.headroom] * 3,
            ]
        )
        if math.isinf(boundary):
            return self._random.randint(1, 3000)
        return max(1, boundary // self._random.choice([1, 1, 2]) + self._random.choice([0, 0, 1]))

    def _is_drawn(self, probability):
        return self._random.random() < probability

    def _generate_order(self, payers, payees):
        if self.orders and self._is_drawn(0.12):
            return self._repeat_order()
        payer = self._random.choice(payees if self._is_drawn(0.15) else payers)
        generators = [
            *[self._generate_transfer] * 5,
            self._generate_move,
            self._generate_request_payment,
            self._generate_refund,
            self._generate_quoted_payment,
        ]
        owner, fields = self._random.choice(generators)(payer, self._random.choice(payees))
        payer = payer if self._is_drawn(0.1) else owner
        if self._is_drawn(0.1):
            card_owner = payer if self._is_drawn(0.8) else self._random.choice(payees)
            fields["card_id"] = self._random.choice(card_owner.cards).id
        if self._is_drawn(0.3):
            fields["note"] = self._random.choice(["Lunch", 'a "quoted" \\ note', "家賃"])
        return self._complete_order(payer, fields)

    def _complete_order(self, payer, fields):
        return fields | {
            "user_id": payer.id,
            "session_id": self.generate_id() if self._is_drawn(0.02) else payer.session_id,
            "key": f"key-{len(self.orders)}",
            "fingerprint": self.generate_id(),
            "pin_state": self._random.choices([None, "passed", "offered"], [14, 5, 1])[0],
        }

    def _repeat_order(self):
        """Retry an order, reuse its key, use its key as another user, or pay its subject again."""
        order = self._random.choice(self.orders[-4:] if self._is_drawn(0.5) else self.orders)
        user = self._random.choice(list(self._model.users.values()))
        changes = [
            {},
            {"pin_state": "passed"},
            {"fingerprint": self.generate_id()},
            {"user_id": user.id, "session_id": user.session_id},
            {"key": f"key-{len(self.orders)}"},
        ]
        return order | self._random.choice(changes)

    def _generate_amount_fields(self, payer, payee):
        currency = self._random.choice(payer.cards).currency if self._is_drawn(0.9) else "EUR"
        return {"amount_minor": self.generate_amount(payer, payee), "currency": currency}

    def _generate_transfer(self, payer, payee):
        recipients = [
            {"to_id": payee.id},
            {"to_phone": payee.phone},
            {"to_id": self.generate_id()},
            {"to_phone": "+12025559999"},
        ]
        (recipient,) = self._random.choices(recipients, [20, 20, 1, 1])
        return payer, recipient | self._generate_amount_fields(payer, payee)

    def _generate_move(self, payer, payee):
        to_card = self._random.choice((payer if self._is_drawn(0.9) else payee).cards)
        return payer, {"to_card_id": to_card.id} | self._generate_amount_fields(payer, payer)

    def _choose_recent(self, records):
        if records and self._is_drawn(0.95):
            return self._random.choice(list(records.values())[-5:])
        return None

    def _generate_request_payment(self, payer, _payee):
        if not (request := self._choose_recent(self._model.requests)):
            return payer, {"request_id": self.generate_id()}
        owner = request.payer if self._is_drawn(0.9) else request.requester
        return owner, {"request_id": request.id}

    def _generate_refund(self, payer, _payee):
        if not (original := self._choose_recent(self._model.payments)):
            return payer, {"original_id": self.generate_id()}
        fields = {"original_id": original.id}
        if self._is_drawn(0.7):
            fields["amount_minor"] = original.receive // self._random.choice([1, 2, 3]) + 1
        return original.payee, fields

    def _generate_quoted_payment(self, payer, _payee):
        if not (quote := self._choose_recent(self._model.quotes)):
            return payer, {"quote_id": self.generate_id()}
        fields = {"quote_id": quote.id}
        for name in ("request_id", "original_id"):
            if getattr(quote, name) and self._is_drawn(0.5):
                fields[name] = getattr(quote, name)
        return quote.from_card.owner, fields
