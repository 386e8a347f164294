from datetime import timedelta

import click

from api_server.funding.float_coverage import FloatCoverage, get_float_coverage
from api_server.funding.reconciliation import find_breaks
from api_server.funding.review import list_flagged_invoices, list_stuck_payouts, list_suspense
from api_server.infrastructure.currencies import format_amount
from payzer.cli.installation import use_api_role
from payzer.cli.terminal import print_table
from shared.errors import ApiError


@click.command("reconcile")
@click.option(
    "--days",
    type=click.IntRange(1, 3660),
    default=130,
    show_default=True,
    help="How far back to compare the providers' payments.",
)
@use_api_role
def command(days: int) -> None:
    """Compare each rail's records with the ledger. Exits 0 only if there are no breaks."""
    break_count = 0
    for break_count, difference in enumerate(find_breaks(timedelta(days=days)), 1):  # noqa: B007
        click.secho(f"BREAK  {difference.rail}: {difference.description}", fg="red")
    try:
        print_float_coverage(get_float_coverage(query_providers=True))
    except ApiError:
        click.echo("Moov did not answer, so its cash is shown as the ledger has it.")
        print_float_coverage(get_float_coverage())
    queues = {
        "suspense": list_suspense(limit=1),
        "payouts": list_stuck_payouts(limit=1),
        "invoices": list_flagged_invoices(limit=1),
    }
    for name, records in queues.items():
        if records:
            click.echo(f"Something is waiting for you in `payzer review {name}`.")
    if break_count:
        raise click.ClickException(f"Breaks found: {break_count:,}.")
    click.secho("No breaks.", fg="green")


def print_float_coverage(coverages: list[FloatCoverage]) -> None:
    print_table(
        ["Owed to customers", "Bank", "Moov", "Coins, at cost", "Debts due", "Cash"],
        (
            [
                format_amount(coverage.owed_minor, coverage.currency),
                *(
                    format_amount(amount_minor, coverage.currency) if amount_minor else "-"
                    for amount_minor in (
                        coverage.bank_minor,
                        coverage.moov_minor,
                        coverage.coins_minor,
                        coverage.debts_minor,
                    )
                ),
                "covers it"
                if coverage.surplus_minor >= 0
                else f"short by {format_amount(-coverage.surplus_minor, coverage.currency)}",
            ]
            for coverage in coverages
        ),
    )
