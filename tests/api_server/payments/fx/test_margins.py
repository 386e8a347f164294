import math
import random
from datetime import date, timedelta
from decimal import Decimal

import pytest

from tests.support.conversion import get_margin_bps, request_quote, store_price
from tools.bench.margin_replay import read_ecb_history, replay_history

# Daily standard deviations against USD, from a peg to a volatile currency.
VOLATILITIES_BPS = {"HKD": 3, "INR": 25, "EUR": 40, "JPY": 55, "BRL": 80, "NGN": 130}


def backdate_rate(harness, currency, interval):
    harness.run_sql(
        "UPDATE rates SET as_of = now() - %s::interval WHERE currency = %s", interval, currency
    )


def store_alternating_closes(harness, currency, move_bps):
    """40 days on which `currency` moves by `move_bps` against USD, alternately up and down."""
    harness.run_sql(
        "DELETE FROM rate_closes WHERE currency IN ('USD', %s)",
        currency,
    )
    harness.run_sql(
        "INSERT INTO rate_closes SELECT currency, (now() AT TIME ZONE 'UTC')::date - days_ago, "
        "per_euro * exp(CASE WHEN currency <> 'USD' THEN mod(days_ago, 2) * %s / 1e4 ELSE 0 END) "
        "FROM rates, generate_series(0, 40) days_ago WHERE currency IN ('USD', %s)",
        *(move_bps, currency),
    )


def generate_history_csv(path, seed, day_count=120):
    """Business-day fixings with heavy tails (Student's t), whose volatility doubles halfway."""
    generator = random.Random(seed)
    per_dollar = dict.fromkeys(VOLATILITIES_BPS, 1.0)
    codes = [code for code in per_dollar if code != "EUR"]
    lines = [f"Date,USD,{','.join(codes)},CYP,"]
    for index in range(day_count):
        day = date(2025, 1, 6) + timedelta(days=index)
        if day.weekday() >= 5:
            continue
        for code, volatility_bps in VOLATILITIES_BPS.items():
            shock = generator.gauss() * math.sqrt(3 / generator.gammavariate(2.5, 2))
            scale = 2 if index > day_count / 2 else 1
            per_dollar[code] *= math.exp(shock * scale * volatility_bps / 10_000)
        per_euro = [rate / per_dollar["EUR"] for rate in (1, *map(per_dollar.get, codes))]
        lines.insert(1, f"{day},{','.join(f'{rate:.6f}' for rate in per_euro)},N/A,")
    path.write_text("\n".join(lines))
    return path


def test_fresh_intraday_rate_has_the_configured_margin(ada, chitra):
    assert get_margin_bps(request_quote(ada, chitra)) == 50


@pytest.mark.parametrize(
    ("currency", "age", "expected_bps"),
    [
        ("INR", "55 minutes", 50),
        ("INR", "6 hours", 123),
        ("USD", "1 day", 245),
        ("INR", "54 hours", 368),
    ],
)
def test_margin_widens_with_the_age_of_either_rate(
    harness, ada, chitra, currency, age, expected_bps
):
    backdate_rate(harness, currency, age)
    assert get_margin_bps(request_quote(ada, chitra)) == pytest.approx(expected_bps, abs=1)


@pytest.mark.parametrize(
    ("move_bps", "expected_bps"), [(2, 50), (40, 140), (150, 525), (900, 2000)]
)
def test_margin_widens_with_volatility(harness, ada, chitra, move_bps, expected_bps):
    store_alternating_closes(harness, "INR", move_bps)
    backdate_rate(harness, "INR", "1 day")
    assert get_margin_bps(request_quote(ada, chitra)) == pytest.approx(expected_bps, abs=1)


def test_daily_fixing_counts_as_one_day_old_when_published(harness, ada, chitra):
    harness.run_sql("UPDATE rates SET source = 'ecb', as_of = now() WHERE currency = 'INR'")
    assert get_margin_bps(request_quote(ada, chitra)) == 245


@pytest.mark.parametrize(("configured_bps", "expected_bps"), [(20, 215), (80, 245), (300, 300)])
def test_corridor_margin_is_widened_too(harness, ada, chitra, configured_bps, expected_bps):
    store_price(harness, "USD", "INR", configured_bps)
    backdate_rate(harness, "INR", "1 day")
    assert get_margin_bps(request_quote(ada, chitra)) == pytest.approx(expected_bps, abs=1)


def test_replay_with_foresight_profits_on_under_two_percent_of_days(harness, tmp_path):
    history = read_ecb_history(
        generate_history_csv(tmp_path / "history.csv", seed=1, day_count=360)
    )
    with harness.stack.connect_as_owner() as connection:
        assert replay_history(connection, history, is_widened=False).gain_percent > 20
        assert replay_history(connection, history).gain_percent < 2


def test_replayed_margin_does_not_depend_on_a_later_fixing(harness, tmp_path):
    history = read_ecb_history(generate_history_csv(tmp_path / "history.csv", seed=2, day_count=10))
    with harness.stack.connect_as_owner() as connection:
        before = replay_history(connection, history)
        history[max(history)]["HKD"] *= Decimal("1.09")
        after = replay_history(connection, history)
    assert after == before._replace(gain_count=before.gain_count + 1)
