"""A sequential model of payments: one order at a time, with no batching and no SQL.

It follows docs/limits.md and docs/api.md, and shares no code with the implementation.
"""

import math

from tests.support.ledger_model.state import Outcome, Payment, convert_to_base

CANCELLED = object()
EXACT_REJECTIONS_MAX = 3


class RejectionError(Exception):
    pass


def require(condition, error_code):
    if not condition:
        raise RejectionError(error_code)


class LedgerModel:
    def __init__(self):
        self.users = {}
        self.requests = {}
        self.quotes = {}
        self.payments = {}
        # (user id, key) -> CANCELLED or (fingerprint, payment)
        self.keys = {}
        self.is_stopped = False

    def cancel_key(self, user_id, key):
        self.keys.setdefault((user_id, key), CANCELLED)

    def execute_order(self, order):
        """Return the outcome of an `api.payment_order`, and apply it."""
        payer = self.users[order["user_id"]]
        try:
            require(order["session_id"] == payer.session_id, "session_ended")
            if first_use := self.keys.get((payer.id, order["key"])):
                require(first_use is not CANCELLED, "idempotency_key_cancelled")
                require(first_use[0] == order["fingerprint"], "idempotency_key_reused")
                return Outcome(payment=first_use[1], is_replay=True)
            require(not self.is_stopped, "payments_stopped")
            require(order.get("pin_state") != "offered", "pin_required")
            payment = self._resolve_order(payer, order)
            has_pin = order.get("pin_state") == "passed"
            _check_payer(payer, payment, has_pin)
            _check_payee(payer, payment)
        except RejectionError as rejection:
            return Outcome(error_code=str(rejection))
        self.keys[payer.id, order["key"]] = (order["fingerprint"], payment)
        response = _apply_payment(payer, payment, has_pin)
        if "request_id" in order:
            response = {"id": order["request_id"], "status": "paid", "direction": "incoming"}
        return Outcome(payment=payment, response=response)

    def _resolve_order(self, payer, order):
        if "quote_id" in order:
            return self._resolve_quote(payer, order)
        if "request_id" in order:
            return self._resolve_request(payer, order)
        if "original_id" in order:
            return self._resolve_refund(payer, order)
        amount, currency = order["amount_minor"], order["currency"]
        from_card = payer.find_card(currency, order.get("card_id"))
        if "to_card_id" in order:
            kind, payee, to_card = "move", payer, payer.find_card(card_id=order["to_card_id"])
            require(to_card, "card_not_found")
            require(to_card is not from_card, "same_card")
        else:
            kind, payee = "transfer", self._find_user(order)
            require(payee is not payer, "self_payment")
            to_card = payee and (payee.find_card(currency) or payee.find_card())
        require(from_card or "card_id" not in order, "card_not_found")
        require(from_card and from_card.currency == currency, "quote_required")
        require(kind == "transfer" or to_card.currency == currency, "quote_required")
        return Payment(kind, from_card, payee, to_card, amount, amount, order.get("note"))

    def _find_user(self, order):
        if "to_id" in order:
            return self.users.get(order["to_id"])
        return next((user for user in self.users.values() if user.phone == order["to_phone"]), None)

    def _get_payable_request(self, payer, request_id):
        request = self.requests.get(request_id)
        require(request and payer in (request.payer, request.requester), "not_found")
        require(request.payer is payer, "not_your_turn")
        require(request.is_pending, "request_not_pending")
        return request

    def _resolve_request(self, payer, order):
        request = self._get_payable_request(payer, order["request_id"])
        from_card = payer.find_card(request.currency, order.get("card_id"))
        require(from_card or "card_id" not in order, "card_not_found")
        require(from_card and from_card.currency == request.currency, "quote_required")
        payee, amount = request.requester, request.amount
        to_card = payee.find_card(request.currency)
        return Payment("request", from_card, payee, to_card, amount, amount, request=request)

    def _get_refundable_payment(self, payer, original_id, amount):
        """Return the original payment and the refund's amount, which defaults to the remainder."""
        original = self.payments.get(original_id)
        require(original and payer in (original.from_card.owner, original.payee), "not_found")
        is_received = original.payee is payer and original.type in ("transfer", "request")
        require(is_received, "not_refundable")
        remainder = original.receive - original.refunded
        require(0 < (amount or remainder) <= remainder, "refund_too_large")
        return original, amount or remainder

    def _resolve_refund(self, payer, order):
        original, amount = self._get_refundable_payment(
            payer, order["original_id"], order.get("amount_minor")
        )
        from_card = payer.find_card(card_id=order.get("card_id", original.to_card.id))
        require(from_card and from_card.currency == original.to_card.currency, "card_not_found")
        require(not original.is_conversion, "quote_required")
        to_card, note = original.from_card, order.get("note")
        return Payment(
            "refund", from_card, to_card.owner, to_card, amount, amount, note, original=original
        )

    def _resolve_quote(self, payer, order):
        quote = self.quotes.get(order["quote_id"])
        require(quote and quote.from_card.owner is payer, "quote_not_found")
        quoted_fields = {
            "card_id": quote.from_card.id,
            "request_id": quote.request_id,
            "original_id": quote.original_id,
        }
        for name, value in quoted_fields.items():
            require(order.get(name, value) == value, "quote_mismatch")
        require(not quote.is_used, "quote_used")
        is_conversion = quote.from_card.currency != quote.to_card.currency
        require(not (quote.is_expired and is_conversion), "quote_expired")
        payee = quote.to_card.owner
        kind = "move" if payee is payer else "transfer"
        payment = Payment(kind, quote.from_card, payee, quote.to_card, quote.send, quote.receive)
        payment.quote, payment.note = quote, order.get("note")
        if quote.request_id:
            payment.type, payment.note = "request", None
            payment.request = self._get_payable_request(payer, quote.request_id)
        elif quote.original_id:
            payment.type = "refund"
            payment.original, _ = self._get_refundable_payment(payer, quote.original_id, quote.send)
        return payment


def _check_payer(payer, payment, has_pin):
    is_move = payment.type == "move"
    require(not payer.outgoing_frozen, "account_frozen")
    require(is_move or not payer.in_debt, "debt_outstanding")
    require(is_move or not payer.has_link_review, "account_under_review")
    require(payment.send <= payment.from_card.balance, "insufficient_funds")
    if is_move:
        return
    value = convert_to_base(payment.send, payment.from_card.currency)
    if payment.type != "refund":
        require(value <= payer.tier.payment, "payment_limit_exceeded")
        require(payer.sent + value <= payer.tier.day, "daily_limit_exceeded")
        require(payer.sent + value <= payer.tier.month, "monthly_limit_exceeded")
    require(has_pin or payer.sent_without_pin + value <= payer.tier.pin_after, "pin_required")


def _check_payee(payer, payment):
    payee = payment.payee
    require(payee, "recipient_not_found")
    if payment.is_conversion:
        require(payment.quote, "quote_required")
        value = convert_to_base(payment.send, payment.from_card.currency)
        require(payer.converted + value <= payer.tier.conversion_day, "conversion_limit_exceeded")
    if payment.type == "move":
        return
    is_blocked = payment.type == "transfer" and payer.id in payee.blocked_ids
    require(not is_blocked and not payee.incoming_frozen, "recipient_unavailable")
    require(_is_within_balance_cap(payer, payment), "recipient_unavailable")


def _is_within_balance_cap(payer, payment):
    """Also record an exact rejection of an amount that the payer chose."""
    payee, cap = payment.payee, payment.payee.tier.balance
    balance = payee.total_balance
    credit = convert_to_base(payment.receive, payment.to_card.currency)
    if payment.type == "request":
        return balance + credit <= cap
    if payer.id in payee.rejected_payer_ids:
        return False
    if len(payee.rejected_payer_ids) >= EXACT_REJECTIONS_MAX:
        step = cap // 10
        return math.ceil(balance / step) * step + credit <= cap
    if balance + credit > cap:
        payee.rejected_payer_ids.add(payer.id)
    return balance + credit <= cap


def _apply_payment(payer, payment, has_pin):
    """Return the fields of the payer's receipt."""
    value = convert_to_base(payment.send, payment.from_card.currency)
    payment.from_card.balance -= payment.send
    payer.sequence += 1
    receipt = {
        "type": payment.type,
        "sequence": payer.sequence,
        "card_id": payment.from_card.id,
        "amount_minor": -payment.send,
        "currency": payment.from_card.currency,
        "balance_after_minor": payment.from_card.balance,
        "note": payment.note,
        "counterparty_id": None if payment.type == "move" else payment.payee.id,
        "original_id": payment.original and payment.original.id,
        "request_id": payment.request and payment.request.id,
    }
    payment.to_card.balance += payment.receive
    payment.payee.sequence += 1
    if payment.type in ("transfer", "request"):
        payer.sent += value
    if has_pin:
        payer.sent_without_pin = 0
    elif payment.type != "move":
        payer.sent_without_pin += value
    if payment.is_conversion:
        payer.converted += value
    if payment.quote:
        payment.quote.is_used = True
    if payment.request:
        payment.request.is_pending = False
    if payment.original:
        payment.original.refunded += payment.send
    return receipt
