import click

from api_server.identity.staff import audit_log, credentials, proposals
from api_server.web.fields import Id
from api_server.web.routing import load_value
from payzer.cli.installation import use_installation
from payzer.cli.terminal import print_table
from payzer.demo.staff import start_demo_session

LIST_LENGTH_MAX = 1000

command = click.Group("approvals", help="List and approve proposals, which need two staff.")


@command.command("list")
@use_installation
def list_pending_proposals() -> None:
    """Show the pending proposals."""
    print_table(
        ["Id", "Action", "Proposed by"],
        (
            [
                proposal.id,
                proposals.describe_proposal(proposal.id).format_line(),
                proposal.proposed_by or proposal.command_line_actor,
            ]
            for proposal in proposals.list_proposals(is_pending=True, limit=LIST_LENGTH_MAX)
        ),
    )


@command.command("approve")
@click.argument("proposal_id")
@click.option("--demo", is_flag=True, help="In the sandbox only: approve as two demo staff.")
@click.option("--verification-code", default="", help="The invitee's, to activate a member.")
@use_installation
def approve_proposal(proposal_id: str, demo: bool, verification_code: str) -> None:
    """Approve a proposal. Prompts for your staff name, password and authenticator code."""
    proposal_id = load_value("PROPOSAL_ID", Id("A pending proposal."), proposal_id)
    click.echo(proposals.describe_proposal(proposal_id).format_line())

    def approve_as_member(name: str, session: bytes) -> bool:
        with audit_log.log_action(name, "approve proposal", proposal_id=proposal_id):
            return proposals.approve_proposal(proposal_id, session, verification_code)

    if demo:
        is_applied = any(
            approve_as_member(f"demo-{suffix}", start_demo_session(suffix))
            for suffix in ("approver", "admin")
        )
    else:
        name = click.prompt("Staff name").strip().lower()
        password, code = click.prompt("Password", hide_input=True), click.prompt("Code")
        token = credentials.sign_in(name, password, code, audit_log.get_cli_actor())
        try:
            is_applied = approve_as_member(name, credentials.get_session_digest(token))
        finally:
            credentials.sign_out(token)
    click.echo("Approved and applied." if is_applied else "Recorded. One more approval is needed.")
