import click

from api_server.infrastructure.currencies import format_amount
from api_server.payments.fx import pricing, queries
from api_server.web.codes import ANY
from payzer.cli.installation import log_command, submit_proposal, use_installation
from payzer.cli.terminal import print_table, reason_option

command = click.Group("pricing", help="Read and set what conversions cost.")
_corridor_option = click.option(
    "--corridor", nargs=2, metavar="FROM TO", default=(ANY, ANY), help="Either may be '*'."
)
_country_option = click.option("--country", default=ANY, help="The recipient's, such as NG.")


def _print_prices() -> None:
    print_table(
        ["From", "To", "Country", "Margin (bps)", "Fee (bps)", "Fixed fee"],
        (
            [
                *(price.from_currency, price.to_currency, price.to_country),
                *(price.margin_bps, price.fee_bps),
                price.fee_fixed_minor and format_amount(price.fee_fixed_minor, price.fee_currency),
            ]
            for price in queries.list_prices()
        ),
    )


@command.command("list")
@use_installation
def list_prices() -> None:
    """Show the default (* to *) and each corridor or country that has its own price."""
    _print_prices()


@command.command("set")
@_corridor_option
@_country_option
@click.option("--margin-bps", type=int, help="Taken off the rate; 100 is 1%.")
@click.option("--fee-bps", type=int, help="Of the amount sent.")
@click.option(
    "--fee-fixed-minor", type=int, help="In minor units of FROM, or for '*' of the base currency."
)
@reason_option
@log_command
def set_price(
    corridor: tuple[str, str], country: str, reason: str, **components: int | None
) -> None:
    """Set a margin and fee; with no corridor or country, the default. A rise applies to new quotes
    at once, and anything else is proposed for approval. An omitted option keeps its value."""
    if all(value is None for value in components.values()):
        raise click.UsageError("Give --margin-bps, --fee-bps or --fee-fixed-minor.")
    price = pricing.build_price(pricing.parse_scope(*corridor, country), **components)
    if queries.try_raise_price(price):
        _print_prices()
    else:
        submit_proposal(pricing.build_price_proposal(price, reason))


@command.command("unset")
@_corridor_option
@_country_option
@reason_option
@log_command
def unset_price(corridor: tuple[str, str], country: str, reason: str) -> None:
    """Propose to remove the price of a corridor or country."""
    scope = pricing.parse_scope(*corridor, country)
    submit_proposal(pricing.build_price_removal_proposal(scope, reason))
