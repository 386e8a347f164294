from datetime import UTC

import click

from api_server.identity.pin_resets import service as resets
from api_server.identity.pin_resets.models import PendingReset
from api_server.identity.staff.proposals import Proposal
from api_server.ledger.limits.controls import find_user
from payzer.cli.installation import log_command, submit_proposal, use_installation
from payzer.cli.terminal import print_table
from shared.error_codes import ErrorCode
from shared.errors import ApiError

command = click.Group("pin-resets", help="Review resets of forgotten PINs.")


def _format_approval(reset: PendingReset) -> str:
    if reset.approved_by:
        return f"given by {reset.approved_by}"
    return "needed" if reset.awaits_approval else "needed to keep the account"


@command.command("list")
@click.option(
    "--all", "show_all", is_flag=True, help="Also those of empty accounts, and approved ones."
)
@use_installation
def list_resets(show_all: bool) -> None:
    """Show the resets that await approval, oldest first."""
    pending_resets = resets.list_resets(awaiting_approval=not show_all)
    print_table(
        ["Phone", "Name", "Wait ends (UTC)", "Approval"],
        (
            [
                reset.phone,
                reset.name,
                f"{reset.ready_at.astimezone(UTC):%Y-%m-%d %H:%M}",
                _format_approval(reset),
            ]
            for reset in pending_resets
        ),
    )
    if len(pending_resets) == resets.LIST_LENGTH_MAX:
        click.echo(f"Only the oldest {len(pending_resets)} are shown.")


@command.command("approve")
@click.argument("user")
@log_command
def approve_reset(user: str) -> None:
    """Propose approval of the reset of a user, given by phone number or id.

    First verify their identity by something other than that number, which may be reassigned.
    """
    reset = resets.get_pending_reset(find_user(user).id)
    if reset is None:
        raise ApiError(ErrorCode.PIN_RESET_NOT_FOUND)
    submit_proposal(Proposal("approve_pin_reset", {"reset_id": reset.id}))


@command.command("reject")
@click.argument("user")
@log_command
def reject_reset(user: str) -> None:
    """End the reset of a user, given by phone number or id. Their PIN stays as it is."""
    account = find_user(user)
    resets.reject_reset(account.id)
    click.echo(f"Rejected. The PIN of {account.phone} stays as it is.")
