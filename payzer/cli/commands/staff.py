import time

import click
import psycopg

from api_server.identity.staff import credentials, members
from api_server.identity.staff.audit_log import get_cli_actor, log_action
from api_server.identity.staff.proposals import Proposal
from api_server.identity.staff.settings import OfficeSettings
from payzer.cli.installation import submit_proposal, use_installation
from payzer.cli.terminal import print_table
from payzer.demo.staff import DEMO_ROLES, get_demo_password, start_demo_session
from shared.context import get_settings

command = click.Group("staff", help="Manage who may use the back office.")
ROLE_CHOICE = click.Choice(members.ROLES, case_sensitive=False)
name_argument = click.argument("name", callback=lambda _c, _p, name: members.parse_staff_name(name))


def _print_invitation(name: str, link: str) -> None:
    click.echo(f"{name} can choose a password and an authenticator here, once, within a day:\n")
    click.echo(f"  {link}")


@command.command("list")
@use_installation
def list_staff() -> None:
    """List the members, with their roles and statuses."""
    print_table(
        ["Name", "Role", "Status"],
        ([member.name, member.role, member.status] for member in members.list_staff()),
    )


@command.command("add")
@name_argument
@click.option("--role", type=ROLE_CHOICE, required=True)
@use_installation
def add_member(name: str, role: str) -> None:
    """Invite someone, as in `add ada --role admin`.

    An installation's first two admin or finance members need no approval. After them, two
    members of staff must approve the invitee's credentials.
    """
    get_settings(OfficeSettings)
    with log_action(get_cli_actor(), "add staff", name=name, role=role):
        _print_invitation(name, members.create_invitation(name, role))


@command.command("reset")
@name_argument
@use_installation
def reset_member(name: str) -> None:
    """Invite someone again. Two members of staff must approve the new credentials."""
    get_settings(OfficeSettings)
    with log_action(get_cli_actor(), "reset staff", name=name):
        _print_invitation(name, members.create_invitation(name, None))


@command.command("role")
@name_argument
@click.argument("role", type=ROLE_CHOICE)
@use_installation
def set_role(name: str, role: str) -> None:
    """Propose a change of someone's role."""
    with log_action(get_cli_actor(), "set role", name=name, role=role):
        submit_proposal(Proposal("set_staff_role", {"name": name, "role": role}))


@command.command("disable")
@name_argument
@use_installation
def disable_member(name: str) -> None:
    """Propose to disable a member and end their sessions."""
    with log_action(get_cli_actor(), "disable staff", name=name):
        submit_proposal(Proposal("disable_staff", {"name": name}))


@command.command("recover")
@name_argument
@click.option("--role", type=ROLE_CHOICE, help="For a new member. Without it, NAME must exist.")
@use_installation
def recover_access(name: str, role: str | None) -> None:
    """Invite without approval, when two approvers cannot sign in.

    It needs PAYZER_OWNER_DATABASE_URL.
    """
    # Alembic is slow to import, and no other staff command needs it.
    from db.migrate import MigrationSettings

    owner_url = get_settings(MigrationSettings).owner_database_url
    try:
        with (
            log_action(get_cli_actor(), "recover staff", name=name, role=role),
            psycopg.connect(owner_url, autocommit=True) as owner,
        ):
            _print_invitation(name, members.create_recovery_invitation(owner, name, role))
    except psycopg.Error as error:
        raise click.ClickException(f"PAYZER_OWNER_DATABASE_URL was rejected: {error}") from None


@command.command("demo")
@use_installation
def show_demo_credentials() -> None:
    """In the sandbox only: show a name, password and code for each demo member."""
    for suffix in DEMO_ROLES:
        start_demo_session(suffix)
    totp_salts = {member.name: member.totp_salt for member in members.list_staff()}
    rows = []
    for name in (f"demo-{suffix}" for suffix in DEMO_ROLES):
        authenticator = credentials.build_authenticator(name, totp_salts[name])
        # The next step's code is already accepted, and so lasts longest.
        rows.append([name, get_demo_password(), authenticator.at(time.time(), counter_offset=1)])
    click.echo(f"Sign in at {get_settings(OfficeSettings).base_url}\n")
    print_table(["Name", "Password", "Code"], rows)
    click.echo("\nA code works once, for a minute or so. There is a new one every 30 seconds.")
