"""Property tests of quote pricing, against an independent calculation in exact fractions."""

import json
import math
from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support.conversion import assign_new_tier, store_price
from tests.support.harness import get_outcome

EXPONENTS = {"JPY": 0, "USD": 2, "KWD": 3}
deterministic_settings = settings(
    derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
per_euro = st.fixed_dictionaries(
    dict.fromkeys(
        EXPONENTS,
        st.builds(
            lambda digits, shift: Decimal(digits).scaleb(-shift),
            st.integers(1, 10**9),
            st.integers(4, 9),
        ).filter(lambda rate: rate > Decimal("0.001")),
    )
)
amounts = st.integers(1, 300) | st.integers(1, 10**9)
corridors = st.permutations(list(EXPONENTS))


@pytest.fixture
def trader(harness):
    """A user with a card in each currency."""
    user = harness.create_user(10**14)
    assign_new_tier(harness, user)
    user.card_ids = {"USD": user.card_id} | {
        currency: user.request_json("POST", "/v1/cards", {"currency": currency})["id"]
        for currency in ("JPY", "KWD")
    }
    return user


def set_rates(harness, rates_per_euro):
    readings = [
        {"currency": code, "per_euro": str(rate), "source": "open-exchange-rates"}
        | {"as_of": "now", "stale_at": "2999-01-01"}
        for code, rate in rates_per_euro.items()
    ]
    harness.run_sql("SELECT api.record_rates(%s, '0')", json.dumps(readings))


def request_conversion_quote(trader, source, target, **amount):
    return trader.post(
        "/v1/quotes", {"to_card_id": trader.card_ids[target], "currency": source, **amount}
    )


def truncate_to_eight_digits(rate):
    scale = 1
    while rate * scale < 10**7:
        scale *= 10
    return Fraction(math.floor(rate * scale), scale)


@settings(deterministic_settings, max_examples=120)
@given(
    per_euro, corridors, amounts, st.booleans(), st.tuples(*[st.sampled_from([0, 1, 37, 2000])] * 3)
)
def test_quote_matches_exact_calculation(
    harness, trader, rates_per_euro, corridor, amount, is_send_fixed, price
):
    (source, target, _), (margin_bps, fee_bps, fee_fixed) = corridor, price
    set_rates(harness, rates_per_euro)
    store_price(harness, source, target, *price)
    mid = Fraction(rates_per_euro[target]) / Fraction(rates_per_euro[source])
    rate = truncate_to_eight_digits(mid * (1 - Fraction(margin_bps, 10_000)))

    def compute_fee(send):
        return fee_fixed + math.ceil(Fraction(send * fee_bps, 10_000))

    def compute_received(send):
        return math.floor(
            (send - compute_fee(send))
            * rate
            * Fraction(10) ** (EXPONENTS[target] - EXPONENTS[source])
        )

    response = request_conversion_quote(
        trader,
        source,
        target,
        **{"amount_minor" if is_send_fixed else "receive_amount_minor": amount},
    )
    if not response.ok:
        is_too_small = is_send_fixed and compute_received(amount) < 1
        is_too_large = (
            compute_received(amount) > 10**15
            if is_send_fixed
            else compute_received(10**15) < amount
        )
        assert {"amount_too_small": is_too_small, "amount_too_large": is_too_large}[
            get_outcome(response)
        ]
        return
    quote = response.json()
    send, fee, receive = (quote[part]["amount_minor"] for part in ("send", "fee", "receive"))
    assert (Fraction(quote["rate"]), Fraction(quote["mid_rate"])) == (
        rate,
        truncate_to_eight_digits(mid),
    )
    assert fee == compute_fee(send)
    if is_send_fixed:
        assert (send, receive) == (amount, compute_received(amount))
    else:
        assert compute_received(send - 1) < receive == amount <= compute_received(send)


@settings(deterministic_settings, max_examples=30)
@given(
    per_euro,
    st.lists(st.tuples(st.sampled_from(list(EXPONENTS)), st.booleans()), max_size=4),
    amounts,
)
def test_conversion_chain_without_margin_never_gains_value(
    harness, trader, rates_per_euro, hops, amount
):
    set_rates(harness, rates_per_euro)
    store_price(harness, "*", "*", 0)

    def compute_total_euros():
        return sum(
            Fraction(card["balance_minor"], 10 ** EXPONENTS[card["currency"]])
            / Fraction(rates_per_euro[card["currency"]])
            for card in trader.list_cards()
        )

    source, before = "USD", compute_total_euros()
    for target, is_send_fixed in [*hops, ("USD", True)]:
        response = request_conversion_quote(
            trader,
            source,
            target,
            **{"amount_minor" if is_send_fixed else "receive_amount_minor": amount},
        )
        if response.ok and trader.post("/v1/transfers", {"quote_id": response.json()["id"]}).ok:
            source, amount = target, response.json()["receive"]["amount_minor"]
            after = compute_total_euros()
            assert after <= before
            before = after
