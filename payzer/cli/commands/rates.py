from datetime import UTC
from decimal import Decimal
from typing import BinaryIO

import click

from api_server.payments.fx import queries, rate_changes
from api_server.payments.fx.feeds import FEED_BYTES_MAX, InvalidFeedError, parse_feed
from api_server.web.codes import parse_currency
from payzer.cli.installation import log_command, submit_proposal, use_installation
from payzer.cli.terminal import Number, print_table, reason_option

command = click.Group("rates", help="Read, refresh and set exchange rates.")


def _print_rates() -> None:
    print_table(
        ["Currency", "Per euro", "Source", "Set as", "As of (UTC)", "Not quoted because it is"],
        (
            [
                *(rate.currency, f"{rate.per_euro.normalize():f}", rate.source),
                rate.anchor_rate and f"{rate.anchor_rate:f} per {rate.anchor_currency}",
                f"{rate.as_of.astimezone(UTC):%Y-%m-%d %H:%M}",
                rate.unavailable_reason,
            ]
            for rate in queries.list_current_rates().values()
        ),
    )


@command.command("list")
@use_installation
def list_rates() -> None:
    """Show each currency's last good rate."""
    _print_rates()


@command.command("refresh")
@click.option(
    "--exchange-api", type=click.File("rb"), help="A saved eur.json, instead of the feeds."
)
@click.option(
    "--ecb", type=click.File("rb"), help="A saved eurofxref-daily.xml, instead of the feeds."
)
@reason_option
@log_command
def refresh_rates(exchange_api: BinaryIO | None, ecb: BinaryIO | None, reason: str) -> None:
    """Have the worker read the feeds now. Rates from saved files are proposed for approval."""
    files = {"exchange-api": exchange_api, "ecb": ecb}
    try:
        feeds = [
            parse_feed(source, file.read(FEED_BYTES_MAX + 1))
            for source, file in files.items()
            if file
        ]
    except InvalidFeedError as error:
        raise click.ClickException(str(error)) from None
    if feeds:
        submit_proposal(rate_changes.build_import_proposal(feeds, reason))
    else:
        rate_changes.request_refresh()
        _print_rates()


@command.command("set")
@click.argument("currency")
@click.argument("rate", type=Number())
@click.option("--per", required=True, help="The currency of which one unit buys RATE of CURRENCY.")
@click.option("--hours", type=click.IntRange(1, 24 * 366), default=24, show_default=True)
@click.option("--confirm", is_flag=True, help="Accept a jump from the last valid rate.")
@reason_option
@log_command
def set_rate(
    currency: str, rate: Decimal, per: str, hours: int, confirm: bool, reason: str
) -> None:
    """Propose a rate, as in `set INR 90.15 --per USD`. It holds against PER for HOURS."""
    submit_proposal(
        rate_changes.build_rate_proposal(
            parse_currency(currency), rate, parse_currency(per), hours, reason, is_confirmed=confirm
        )
    )
