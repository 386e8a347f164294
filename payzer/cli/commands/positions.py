import click

from api_server.infrastructure.currencies import format_amount, get_base_currency
from api_server.ledger.positions import list_positions
from payzer.cli.installation import use_installation
from payzer.cli.terminal import print_table


@click.command("positions")
@use_installation
def command() -> None:
    """Show, per currency, what customers hold, the open FX position, and the fees earned.

    A negative position is currency that was paid out to users and has yet to be bought.
    """
    base = get_base_currency()
    print_table(
        ["Customers hold", "FX position", f"Worth in {base}", "Fees"],
        (
            [
                format_amount(position.customers_minor, position.currency),
                format_amount(position.fx_minor, position.currency),
                None
                if position.fx_base_minor is None
                else format_amount(position.fx_base_minor, base),
                format_amount(position.fees_minor, position.currency),
            ]
            for position in list_positions()
        ),
    )
