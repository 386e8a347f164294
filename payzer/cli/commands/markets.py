import click

from api_server.payments.fx import markets
from api_server.payments.fx.models import MARKET_KINDS, MarketKind
from payzer.cli.installation import log_command, submit_proposal, use_installation
from payzer.cli.terminal import reason_option

command = click.Group("markets", help="Choose the currencies and payout countries that you serve.")


def _print_markets() -> None:
    click.echo(f"Currencies: {' '.join(markets.list_served_codes('currency'))}")
    click.echo(f"Payout countries: {' '.join(markets.list_served_codes('country')) or 'none'}")


@command.command("list")
@use_installation
def list_markets() -> None:
    """List the served currencies and payout countries."""
    _print_markets()


@command.command("serve")
@click.argument("kind", type=click.Choice(MARKET_KINDS))
@click.argument("codes", nargs=-1, required=True)
@reason_option
@log_command
def serve_markets(kind: MarketKind, codes: tuple[str, ...], reason: str) -> None:
    """Propose to serve CODES, as in `serve currency INR KES` or `serve country IN`."""
    submit_proposal(markets.build_market_proposal(kind, codes, reason))


@command.command("retire")
@click.argument("kind", type=click.Choice(MARKET_KINDS))
@click.argument("codes", nargs=-1, required=True)
@log_command
def retire_markets(kind: MarketKind, codes: tuple[str, ...]) -> None:
    """Stop serving CODES at once. Existing balances can still be spent."""
    markets.retire_markets(kind, codes)
    _print_markets()
