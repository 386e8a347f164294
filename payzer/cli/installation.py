"""Selects the installation and database role that a command uses."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps

import click
from psycopg.errors import InsufficientPrivilege
from sqlalchemy.exc import ProgrammingError

from api_server.identity.staff.audit_log import get_cli_actor, log_action
from api_server.identity.staff.proposals import Proposal, create_proposal, describe_proposal
from api_server.identity.staff.settings import use_office_role
from payzer.devstack.settings import StackSettings
from payzer.devstack.stack import open_sandbox_environment
from shared.context import get_settings


@contextmanager
def _use_sandbox_by_default() -> Iterator[None]:
    if os.environ.get("PAYZER_DATABASE_URL") or os.environ.get("PAYZER_OFFICE_DATABASE_URL"):
        yield
        return
    with open_sandbox_environment(get_settings(StackSettings)) as environment:
        os.environ.update(environment)
        yield


@contextmanager
def _use_available_role() -> Iterator[None]:
    """Use the back office's role if it is configured. The API's suffices for most reads."""
    has_office_role = bool(os.environ.get("PAYZER_OFFICE_DATABASE_URL"))
    if has_office_role:
        use_office_role()
    try:
        yield
    except ProgrammingError as error:
        if has_office_role or not isinstance(error.orig, InsufficientPrivilege):
            raise
        raise click.ClickException(
            "This command needs PAYZER_OFFICE_DATABASE_URL. "
            "With Docker Compose, run it in the `office` service."
        ) from None


def use_installation[**P](command: Callable[P, None]) -> Callable[P, None]:
    """Run a command with the live settings, if they are set, or else with the sandbox's."""

    @wraps(command)
    def run_command(*args: P.args, **kwargs: P.kwargs) -> None:
        with _use_sandbox_by_default(), _use_available_role():
            command(*args, **kwargs)

    return run_command


def use_api_role[**P](command: Callable[P, None]) -> Callable[P, None]:
    """Like `use_installation`, for a command that records providers' reports as the worker does."""

    @wraps(command)
    def run_command(*args: P.args, **kwargs: P.kwargs) -> None:
        with _use_sandbox_by_default():
            api_url = os.environ.get("PAYZER_DATABASE_URL")
            if not api_url or api_url == os.environ.get("PAYZER_OFFICE_DATABASE_URL"):
                raise click.ClickException(
                    "This command needs the API's PAYZER_DATABASE_URL. "
                    "With Docker Compose, run it in the `worker` service."
                )
            command(*args, **kwargs)

    return run_command


def log_command[**P](command: Callable[P, None]) -> Callable[P, None]:
    """Like `use_installation`, and records the command and its arguments in the staff log."""

    @wraps(command)
    def run_command(*args: P.args, **kwargs: P.kwargs) -> None:
        context = click.get_current_context()
        action = context.command_path.removeprefix(context.find_root().command_path).strip()
        arguments = {name: getattr(value, "name", value) for name, value in context.params.items()}
        with log_action(get_cli_actor(), action, arguments=arguments):
            command(*args, **kwargs)

    return use_installation(run_command)


def submit_proposal(proposal: Proposal) -> None:
    """Store a command-line proposal, which two members of staff must approve, and print its id."""
    proposal_id = create_proposal(proposal, command_line_actor=get_cli_actor())
    click.echo(describe_proposal(proposal_id).format_line())
    click.echo(
        f"Proposed as {proposal_id}. Nothing changes until two members of staff approve it, in "
        "the back office or with `payzer approvals approve`."
    )
