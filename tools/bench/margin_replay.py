"""Replays daily fixings against the margin that quotes use, for a customer who knows the next."""

import csv
import json
from datetime import UTC, date, datetime, time
from decimal import Decimal
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import click
import psycopg

from payzer.cli.terminal import print_table
from payzer.devstack.stack import Stack

# Units per euro, by day and currency.
type History = dict[date, dict[str, Decimal]]
FIXING_TIME = time(15, tzinfo=UTC)
# The rates that a quote would offer to buy and to sell `currency` for USD at the given time.
_QUOTED_RATES_SQL = """
    SELECT other.currency, margin.bps,
        core.compute_cross_rate(usd, other, margin.bps),
        core.compute_cross_rate(other, usd, margin.bps)
    FROM rates usd, rates other, core.find_price('USD', other.currency, '*') price,
        LATERAL (SELECT CASE WHEN %(is_widened)s
            THEN core.compute_margin_bps('USD', other.currency, price.margin_bps, %(quoted_at)s)
            ELSE price.margin_bps END) margin (bps)
    WHERE usd.currency = 'USD' AND other.currency = ANY (%(currencies)s)
"""


class ReplayResult(NamedTuple):
    currency_day_count: int
    gain_count: int
    mean_margin_bps: float

    @property
    def gain_percent(self) -> float:
        return 100 * self.gain_count / self.currency_day_count


def read_ecb_history(path: Path) -> History:
    """Parse a file in the format of the ECB's `eurofxref-hist.csv`."""
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            history = {
                date.fromisoformat(row.pop("Date")): {
                    code: Decimal(rate) for code, rate in row.items() if code and rate != "N/A"
                }
                for row in csv.DictReader(file)
            }
    except (KeyError, ValueError, TypeError, ArithmeticError) as error:
        raise click.ClickException(f"{path} is not an ECB history CSV: {error!r}") from None
    if len(history) < 2 or not all("USD" in fixings for fixings in history.values()):
        raise click.ClickException(f"{path} needs at least two days, each with a USD rate.")
    return history


def replay_history(
    connection: psycopg.Connection[Any],
    history: History,
    *,
    is_widened: bool = True,
    waits_for_next_fixing: bool = False,
) -> ReplayResult:
    """Count the currency-days on which converting to or from USD beats the next fixing.

    Fixings are stored one day at a time, so no margin can depend on a later one. The customer
    converts when a fixing is published or, with `waits_for_next_fixing`, just before the next is.
    `connection` is the schema owner's; all changes are rolled back.
    """
    margins_bps, gain_count = [], 0
    with connection.transaction(force_rollback=True):
        connection.execute("DELETE FROM rates WHERE currency <> 'EUR'; DELETE FROM rate_closes")
        iso_codes = {code for (code,) in connection.execute("SELECT code FROM currencies")}
        for day, next_day in pairwise(sorted(history)):
            fixings = {code: rate for code, rate in history[day].items() if code in iso_codes}
            _store_fixings(connection, day, fixings)
            next_fixings = history[next_day] | {"EUR": Decimal(1)}
            quoted_on = next_day if waits_for_next_fixing else day
            parameters = {
                "is_widened": is_widened,
                "quoted_at": datetime.combine(quoted_on, FIXING_TIME),
                "currencies": list(({*fixings, "EUR"} & next_fixings.keys()) - {"USD"}),
            }
            for currency, margin_bps, buy_rate, sell_rate in connection.execute(
                _QUOTED_RATES_SQL, parameters
            ):
                next_mid_rate = next_fixings[currency] / next_fixings["USD"]
                gain_count += buy_rate > next_mid_rate or sell_rate > 1 / next_mid_rate
                margins_bps.append(margin_bps)
    return ReplayResult(len(margins_bps), gain_count, sum(margins_bps) / len(margins_bps))


def _store_fixings(
    connection: psycopg.Connection[Any], day: date, fixings: dict[str, Decimal]
) -> None:
    as_of = datetime.combine(day, FIXING_TIME)
    readings = [
        {"currency": code, "per_euro": rate, "source": "ecb", "as_of": as_of, "stale_at": as_of}
        for code, rate in fixings.items()
    ]
    connection.execute(
        "SELECT core.store_feed_readings(%s, '0')", [json.dumps(readings, default=str)]
    )


def report_margin_replay(stack: Stack, history: History) -> None:
    with stack.connect_as_owner() as connection:
        results = {
            "Configured margin only": replay_history(connection, history, is_widened=False),
            "Widened, converting at publication": replay_history(connection, history),
            "Widened, converting before the next fixing": replay_history(
                connection, history, waits_for_next_fixing=True
            ),
        }
    print_table(
        ["Margin", "Currency-days", "Customer gains", "Share", "Mean margin (bps)"],
        (
            [name, *result[:2], f"{result.gain_percent:.2f}%", f"{result.mean_margin_bps:.0f}"]
            for name, result in results.items()
        ),
    )
