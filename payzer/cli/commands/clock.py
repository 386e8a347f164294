import click
from sqlalchemy import func, select

from api_server.infrastructure import database
from api_server.infrastructure.clock import IS_CLOCK_CONFIRMED, accept_clock, clock_state
from payzer.cli.installation import log_command, use_installation
from payzer.cli.terminal import print_table

command = click.Group("clock", help="Inspect or accept the database's clock after a jump.")


def _print_clock() -> None:
    state = select(func.now(), clock_state.c.confirmed_at, IS_CLOCK_CONFIRMED)
    print_table(["Database time", "Last confirmed time", "Confirmed"], database.fetch_all(state))


@command.command("show")
@use_installation
def show_clock() -> None:
    """Show the database's time, and the last time that was confirmed."""
    _print_clock()


@command.command("accept")
@log_command
def accept_current_time() -> None:
    """Declare the database's current time correct, so that calls and jobs resume."""
    accept_clock()
    _print_clock()
