import click

from api_server.backoffice.labels import explain_sms_error
from api_server.identity.staff.audit_log import get_cli_actor, log_action
from api_server.infrastructure.outbox import queries as outbox
from api_server.web.fields import Id
from api_server.web.routing import load_value
from payzer.cli.installation import use_installation
from payzer.cli.terminal import print_table

command = click.Group("sms", help="List and retry failed SMS.")


@command.command("failed")
@click.option("--limit", type=click.IntRange(1, 100_000), default=50, show_default=True)
@use_installation
def list_failed_sms(limit: int) -> None:
    """Show the newest failures."""
    print_table(
        ["Id", "To", "About", "Why"],
        (
            [sms.id, sms.phone, sms.topic, explain_sms_error(sms.last_error)]
            for sms in outbox.list_failed_sms(limit)
        ),
    )
    click.echo(f"{outbox.count_failed_sms():,} in all.")


@command.command("retry")
@click.argument("sms_id", metavar="ID", required=False)
@click.option("--all", "retry_all", is_flag=True, help="Retry every failed SMS.")
@use_installation
def retry_sms(sms_id: str | None, retry_all: bool) -> None:
    """Requeue a failed SMS."""
    if retry_all == (sms_id is not None):
        raise click.UsageError("Give either an ID or --all.")
    parsed_id = None if retry_all else load_value("ID", Id("A failed SMS."), sms_id)
    with log_action(
        get_cli_actor(), "retry all sms" if retry_all else "retry sms", sms_id=parsed_id
    ):
        count = outbox.retry_sms(parsed_id)
    if parsed_id and not count:
        raise click.ClickException("No failed SMS has that id.")
    click.echo(f"Queued again: {count:,}.")
