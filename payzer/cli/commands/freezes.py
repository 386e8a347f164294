from typing import Literal

import click
from sqlalchemy import select

from api_server.identity.staff import queries
from api_server.identity.staff.audit_log import get_cli_actor, log_action
from api_server.identity.staff.proposals import Proposal
from api_server.infrastructure import database
from api_server.infrastructure.database.tables import users
from api_server.ledger.limits import controls
from payzer.cli.installation import log_command, submit_proposal, use_installation
from payzer.cli.terminal import print_table

type Direction = Literal["outgoing", "incoming"]
DIRECTIONS: tuple[Direction, ...] = ("outgoing", "incoming")

command = click.Group("freezes", help="Freeze or release a user's outgoing or incoming money.")
direction_option = click.option(
    "--only", type=click.Choice(DIRECTIONS, case_sensitive=False), help="The default is both."
)
reason_option = click.option("--reason", default="", help="For the staff log.")


@command.command("list")
@use_installation
def list_frozen_users() -> None:
    """Show who is frozen."""
    query = select(users).where(users.c.outgoing_frozen | users.c.incoming_frozen)
    print_table(
        ["Id", "Phone", "Outgoing", "Incoming"],
        (
            [
                row.id,
                row.phone,
                *(
                    "frozen" if is_frozen else ""
                    for is_frozen in (row.outgoing_frozen, row.incoming_frozen)
                ),
            ]
            for row in database.fetch_all(query.order_by(users.c.phone))
        ),
    )


@command.command("add")
@click.argument("user")
@direction_option
@reason_option
@use_installation
def freeze_user(user: str, only: Direction | None, reason: str) -> None:
    """Freeze a user, given by phone number or id."""
    account = controls.find_user(user)
    for direction in [only] if only else DIRECTIONS:
        with log_action(
            get_cli_actor(), "freeze", user_id=account.id, direction=direction, reason=reason
        ):
            queries.freeze_user(account.id, direction)
        click.echo(f"{account.phone}: {direction} money is frozen.")


@command.command("lift")
@click.argument("user")
@direction_option
@reason_option
@log_command
def propose_unfreeze(user: str, only: Direction | None, reason: str) -> None:
    """Propose unfreezing a user, given by phone number or id."""
    payload = {"user_id": controls.find_user(user).id, "direction": only or "both"}
    submit_proposal(Proposal("unfreeze", payload, reason))
