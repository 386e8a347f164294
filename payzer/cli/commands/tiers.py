from dataclasses import astuple

import click

from api_server.identity.staff.proposals import Proposal
from api_server.infrastructure.currencies import get_base_currency
from api_server.ledger.limits import controls
from api_server.ledger.limits.control_changes import build_tier_proposal, parse_caps, try_lower_caps
from payzer.cli.installation import log_command, submit_proposal, use_installation
from payzer.cli.terminal import print_table, reason_option

command = click.Group("tiers", help="Read and change the verification tiers.")


def _print_tiers() -> None:
    click.echo(f"In whole {get_base_currency()}; empty is no cap.")
    print_table(["Tier", *controls.CAP_LABELS.values()], map(astuple, controls.list_tiers()))


@command.command("list")
@use_installation
def list_tiers() -> None:
    """Show each tier's caps."""
    _print_tiers()


@command.command("define")
@click.argument("name")
@click.option("--payment", "payment_max")
@click.option("--day", "day_max")
@click.option("--month", "month_max")
@click.option("--balance", "balance_max")
@click.option("--pin-after", "pin_after")
@click.option("--conversion-day", "conversion_day_max", help="In a new tier, twice --day.")
@click.option("--conversion-month", "conversion_month_max", help="In a new tier, twice --month.")
@reason_option
@log_command
def define_tier(name: str, reason: str, **cap_texts: str | None) -> None:
    """Add a tier or change its caps: whole units of the base currency, or `none`. Lower caps apply
    at once, and anything else is proposed for approval."""
    caps = parse_caps(cap_texts)
    if try_lower_caps(name, caps):
        _print_tiers()
    else:
        submit_proposal(build_tier_proposal(name, caps, reason))


@command.command("assign")
@click.argument("user")
@click.argument("tier")
@reason_option
@log_command
def assign_tier(user: str, tier: str, reason: str) -> None:
    """Propose a tier for a user, given by phone number or id."""
    payload = {"user_id": controls.find_user(user).id, "tier": tier}
    submit_proposal(Proposal("set_tier", payload, reason))
