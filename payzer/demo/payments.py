"""Transfers, conversions, moves, a refund, a forfeit, and a request in each state.

The amounts are small, so that the users keep most of their limits.
"""

from payzer.demo.users import DemoClient, DemoUsers


def seed_payments(demo: DemoUsers) -> None:
    ada, ben, chitra, dalila = demo.clients

    savings, travel = ada.ensure_card("Savings", "USD"), ada.ensure_card("Travel", "EUR")
    ada.pay_quote("save", to_card_id=savings["id"], currency="USD", amount_minor=40_000)
    ada.pay_quote("convert", to_card_id=travel["id"], currency="USD", receive_amount_minor=25_000)

    _close_card_with_remainder(ben)

    expired_id = ada.request_money(dalila, 600, "Museum tickets")
    demo.owner.execute("UPDATE requests SET expires_at = created_at WHERE id = %s", [expired_id])
    ada.request_json("POST", f"/v1/requests/{ada.request_money(ben, 900, 'Parking')}/cancel")
    ada.request_json("POST", f"/v1/requests/{ben.request_money(ada, 4_000, 'That bet')}/decline")

    tickets = ben.send_money(ada, 3_600, "Concert tickets")
    ada.pay_quote("refund", "They were cheaper", refund_of=tickets["id"], amount_minor=600)
    chitra.send_money(dalila, 120_000, "Design work")
    dalila.send_money(ada, 250_000, "My share of the rental")
    ben.pay_quote("taxi", request_id=ada.request_money(ben, 1_150, "Taxi home"))
    ada.send_money(ben, 450, "Coffee")
    ada.send_money(chitra, 2_000, "Happy birthday!")

    chitra.request_money(dalila, 45_000, "Book club")
    ada.request_money(chitra, 1_200, "Postage")
    ben.request_money(ada, 1_850, "Pizza night")


def _close_card_with_remainder(user: DemoClient) -> None:
    """Leave INR 0.50 on a new card, and forfeit it."""
    if user.request_json("GET", "/v1/transactions", params={"type": "forfeit"})["data"]:
        return
    card_id, currency = user.ensure_card("India trip", "INR")["id"], user.ensure_card()["currency"]
    user.pay_quote("remainder", to_card_id=card_id, currency=currency, receive_amount_minor=50)
    user.post_once("forfeit", f"/v1/cards/{card_id}/forfeit", {"amount_minor": 50})
