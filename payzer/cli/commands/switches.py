from dataclasses import astuple

import click

from api_server.ledger.limits import controls
from api_server.ledger.limits.control_changes import build_resume_proposal
from payzer.cli.installation import log_command, submit_proposal, use_installation
from payzer.cli.terminal import print_table, reason_option

command = click.Group(
    "switches",
    help="Stop or resume `payments`, a `corridor FROM TO`, a `country CODE` or a `rail NAME`.",
)


def _print_kill_switches() -> None:
    print_table(["Stopped", "Reason", "Since"], map(astuple, controls.list_kill_switches()))


@command.command("list")
@use_installation
def list_kill_switches() -> None:
    """List the kill switches that are set."""
    _print_kill_switches()


@command.command("stop")
@click.argument("switch", nargs=-1, required=True)
@click.option("--reason", default="", help="For other operators.")
@log_command
def set_kill_switch(switch: tuple[str, ...], reason: str) -> None:
    """Set a kill switch, as in `stop corridor USD INR` or `stop corridor '*' NGN`."""
    controls.set_kill_switch(" ".join(switch), reason)
    _print_kill_switches()


@command.command("resume")
@click.argument("switch", nargs=-1, required=True)
@reason_option
@log_command
def propose_resume(switch: tuple[str, ...], reason: str) -> None:
    """Propose to clear a kill switch."""
    submit_proposal(build_resume_proposal(" ".join(switch), reason))
