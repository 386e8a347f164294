import os
import sys
from pathlib import Path

import click

from api_server.funding.rails.bank import approved_imports, batches, importer, queries
from api_server.funding.rails.bank.parsing import read_statements
from api_server.funding.rails.bank.payment_files import Batch
from api_server.funding.rails.bank.settings import BankSettings
from api_server.funding.rails.bank.statements import InvalidStatementError, Statement
from api_server.identity.staff.audit_log import get_cli_actor, insert_log_entry
from api_server.identity.staff.proposals import Proposal
from api_server.infrastructure.currencies import format_amount, get_exponents
from api_server.ledger.limits.controls import list_kill_switches
from payzer.cli.installation import log_command, submit_proposal, use_installation
from payzer.cli.terminal import print_table
from shared.context import get_settings

command = click.Group("bank", help="Import statements, and write the files that pay withdrawals.")
_files_argument = click.argument(
    "files", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
_output_option = click.option(
    "--out",
    "output_directory",
    default=".",
    type=click.Path(file_okay=False, writable=True, path_type=Path),
    help="The output directory.",
)


def _read_file(path: Path) -> list[Statement]:
    try:
        with path.open("rb") as file:
            return read_statements(file, get_exponents())
    except InvalidStatementError as error:
        raise _build_rejection(path, error) from None


def _build_rejection(path: Path, error: InvalidStatementError) -> click.ClickException:
    return click.ClickException(f"{path.name} was refused, and none of it imported: {error}.")


@command.command("check")
@_files_argument
@use_installation
def check_statements(files: tuple[Path, ...]) -> None:
    """Validate and summarize statements without importing them."""
    print_table(
        ["Account", "From", "To", "Opening", "Closing", "Lines", "With a reference"],
        (
            [
                *(statement.account, statement.opened_on, statement.closed_on),
                *(
                    format_amount(balance_minor, statement.currency)
                    for balance_minor in (statement.opening_minor, statement.closing_minor)
                ),
                *(len(statement.lines), sum(bool(line.quoted) for line in statement.lines)),
            ]
            for path in files
            for statement in _read_file(path)
        ),
    )


@command.command("import")
@_files_argument
@click.option("--new-account", is_flag=True, help="Accept an account that is not in the settings.")
@use_installation
def import_statements(files: tuple[Path, ...], new_account: bool) -> None:
    """Book camt.053 or MT940 statements. Repeated and overlapping statements are deduplicated.

    In a live database this only proposes a file. The worker imports it once two people approve.
    """
    import_file = _propose_file if queries.is_live_database() else _import_file
    for path in files:
        click.echo(f"Reading {path.name}", err=True)
        try:
            import_file(path, new_account)
        except InvalidStatementError as error:
            raise _build_rejection(path, error) from None


def _propose_file(path: Path, new_account: bool) -> None:
    import_id = approved_imports.stage_import(path.name, _read_file(path), new_account=new_account)
    insert_log_entry(get_cli_actor(), "import_statement", file=path.name, import_id=import_id)
    reason = "Compare the totals with the bank's own portal."
    submit_proposal(Proposal("import_statement", {"import_id": import_id}, reason))


def _import_file(path: Path, new_account: bool) -> None:
    recorded = importer.record_statements(_read_file(path), new_account=new_account)
    insert_log_entry(
        get_cli_actor(), "import_statement", file=path.name, new_lines=recorded.new_count
    )
    with click.progressbar(
        length=len(recorded.line_ids), label="Booking", show_pos=True, file=sys.stderr
    ) as bar:
        importer.book_pending_lines(bar.update)
    click.echo(importer.format_result(recorded))


@command.command("imports")
@use_installation
def list_imports() -> None:
    """Show the latest proposed and inbox statement files, and their results."""
    for row in approved_imports.list_imports():
        status = (
            "Approved; the worker is importing it." if row.approved_at else "Awaiting approval."
        )
        click.echo(f"{row.id} {row.created_at.date()} {row.file_name}: {row.result or status}")


@command.command("dismiss-duplicate")
@click.argument("line", type=click.IntRange(1, 2**62))
@log_command
def dismiss_duplicate(line: int) -> None:
    """Close a possible duplicate in `payzer review suspense` without booking it."""
    queries.dismiss_duplicate_line(line)
    click.echo(f"Line {line} is dismissed as a duplicate.")


@command.command("batch")
@_output_option
@click.option(
    "--again",
    "repeat_reference",
    metavar="REFERENCE",
    help="Only write this batch's file once more.",
)
@use_installation
def write_batches(output_directory: Path, repeat_reference: str | None) -> None:
    """Put waiting withdrawals in batches, and write a file for each to give to the bank."""
    if not get_settings(BankSettings).accounts:
        raise click.ClickException("The bank rail is off: PAYZER_BANK_ACCOUNTS is not set.")
    if stopped := {"payments", "rail:bank"} & {switch.name for switch in list_kill_switches()}:
        raise click.ClickException(f"No file is written while `{min(stopped)}` is stopped.")
    if not repeat_reference:
        batches.open_batches()
    pending_batches = (
        [batches.find_batch(repeat_reference)]
        if repeat_reference
        else batches.list_unwritten_batches()
    )
    for batch in pending_batches:
        path = _write_payment_file(batch, output_directory)
        total = format_amount(batch.total_minor, batch.currency)
        click.echo(f"{path}: {batch.withdrawal_count:,} withdrawals, {total}")
    if (
        any(batch.is_sepa for batch in pending_batches)
        and not get_settings(BankSettings).bank_holder_town
    ):
        click.echo(
            "The SEPA file has no address, which payments outside the EEA require. Set "
            "PAYZER_BANK_HOLDER_TOWN and PAYZER_BANK_HOLDER_COUNTRY.",
            err=True,
        )
    if not pending_batches:
        click.echo("No withdrawal is waiting.")


def _write_payment_file(batch: Batch, output_directory: Path) -> Path:
    """Mark `batch` as written only after fsync, so that a failed write is retried."""
    file = batches.build_payment_file(batch)
    path = output_directory / file.name
    try:
        output_directory.mkdir(parents=True, exist_ok=True)
        path.touch(mode=0o600)
        with path.open("wb") as out:
            out.write(file.content)
            out.flush()
            os.fsync(out.fileno())
    except OSError as error:
        raise click.ClickException(
            f"Cannot write {path}: {error.strerror}. Run it again."
        ) from None
    details = {"withdrawals": batch.withdrawal_count, "is_repeat": batch.written_at is not None}
    insert_log_entry(get_cli_actor(), "write_batch", reference=batch.reference, **details)
    batches.mark_batch_written(batch)
    return path


@command.command("batches")
@use_installation
def list_batches() -> None:
    """Show the batches that statements have yet to confirm."""
    print_table(
        ["Batch", "Made", "Written", "Unpaid", "Total"],
        (
            [
                *(
                    batch.reference,
                    batch.created_at.date(),
                    batch.written_at and batch.written_at.date(),
                ),
                *(batch.withdrawal_count, format_amount(batch.total_minor, batch.currency)),
            ]
            for batch in batches.list_unpaid_batches()
        ),
    )
