from collections.abc import Iterator
from datetime import UTC, timedelta
from decimal import Decimal
from functools import partial
from uuid import UUID

import click

from api_server.backoffice.labels import explain_funding_reason
from api_server.funding import review
from api_server.funding.account_numbers import remove_separators
from api_server.funding.float_coverage import get_float_coverage
from api_server.funding.records import FundingRecord
from api_server.identity.staff.proposals import Proposal
from api_server.infrastructure.currencies import format_amount, get_exponents
from api_server.ledger.limits.controls import find_user
from payzer.cli.commands.reconcile import print_float_coverage
from payzer.cli.installation import log_command, submit_proposal, use_installation
from payzer.cli.terminal import Number, print_table

command = click.Group(
    "review", help="Suspense, payouts, invoices, holds, debts, links and the float."
)


_reason_option = click.option(
    "--reason", default="From the command line", help="Shown to the members who approve it."
)


def _print_fundings(fundings: Iterator[FundingRecord], heading: str, column: str) -> None:
    print_table(
        ["Reference", "Since (UTC)", "Rail", "Direction", "Asked", "Paid", "User", heading],
        (
            [
                *(
                    funding.reference,
                    f"{funding.created_at.astimezone(UTC):%F %R}",
                    funding.rail,
                    funding.direction,
                ),
                *(
                    format_amount(part, funding.currency)
                    for part in (funding.amount_minor, funding.paid_minor)
                ),
                *(funding.user_id, getattr(funding, column)),
            ]
            for funding in fundings
        ),
    )


@command.command("suspense")
@use_installation
def list_suspense() -> None:
    """List the unmatched amounts in suspense."""
    print_table(
        ["Line", "Booked", "Rail", "Amount", "Why", "Text, or owner"],
        (
            [
                *(
                    line.id,
                    line.booked_on,
                    line.rail,
                    format_amount(line.open_minor, line.currency),
                ),
                *(review.SUSPENSE_CAUSES[line.cause], line.description or line.user_id),
            ]
            for line in review.iterate_queue(review.list_suspense)
        ),
    )


@command.command("assign")
@click.argument("line", type=click.IntRange(1, 2**62))
@click.option("--user", help="Credit it to this phone number or id.")
@click.option("--reference", help="Book it against this deposit, withdrawal or batch.")
@click.option("--own", is_flag=True, help="It is yours: a top-up, a charge, or a refund you made.")
@_reason_option
@log_command
def assign_suspense(
    line: int, user: str | None, reference: str | None, own: bool, reason: str
) -> None:
    """Propose how to resolve a suspense line."""
    if sum(map(bool, (user, reference, own))) != 1:
        raise click.UsageError("Give exactly one of --user, --reference and --own.")
    payload: dict[str, object] = {"line_id": line}
    if user:
        payload["user_id"] = find_user(user).id
    elif reference:
        payload["reference"] = remove_separators(reference)
    submit_proposal(Proposal("resolve_suspense", payload, reason))


@command.command("payouts")
@click.option("--days", type=click.IntRange(0, 3660), default=review.STUCK_AFTER.days)
@use_installation
def list_payouts(days: int) -> None:
    """List payments whose outcome is unknown, or that have been pending for DAYS."""
    fetch_page = partial(review.list_stuck_payouts, older_than=timedelta(days=days))
    _print_fundings(review.iterate_queue(fetch_page), "Status", "status")


@command.command("resolve-payout")
@click.argument("payout")
@click.argument("outcome", type=click.Choice(["paid", "failed"], case_sensitive=False))
@_reason_option
@log_command
def resolve_payout(payout: str, outcome: str, reason: str) -> None:
    """Propose the outcome of a stuck withdrawal, named by reference or id."""
    payload = {"funding_id": review.find_funding(payout).id, "is_paid": outcome == "paid"}
    submit_proposal(Proposal("resolve_payout", payload, reason))


@command.command("fail-deposit")
@click.argument("deposit")
@_reason_option
@log_command
def fail_deposit(deposit: str, reason: str) -> None:
    """Propose failing a stuck deposit, named by reference or id. Nothing is credited."""
    submit_proposal(
        Proposal("fail_deposit", {"funding_id": review.find_funding(deposit).id}, reason)
    )


@command.command("invoices")
@use_installation
def list_invoices() -> None:
    """List the crypto invoices that need a decision."""
    _print_fundings(review.iterate_queue(review.list_flagged_invoices), "What is odd", "oddity")


@command.command("resolve-invoice")
@click.argument("deposit")
@click.option("--credit", type=Number(), required=True, help="In all, such as 25.00, or 0.")
@_reason_option
@log_command
def resolve_invoice(deposit: str, credit: Decimal, reason: str) -> None:
    """Propose the credit for a flagged invoice, named by its deposit's reference or id."""
    funding = review.find_funding(deposit)
    exponent = get_exponents()[funding.currency]
    if not credit.is_finite() or credit.adjusted() > 15 or credit != round(credit, exponent):
        raise click.BadParameter(f"not an amount of {funding.currency}.", param_hint="--credit")
    payload = {"funding_id": funding.id, "total_minor": int(credit.scaleb(exponent))}
    submit_proposal(Proposal("resolve_invoice", payload, reason))


@command.command("holds")
@use_installation
def list_holds() -> None:
    """List the money that is on hold."""
    print_table(
        ["Hold", "Amount", "Release (UTC)", "Reference", "User"],
        (
            [
                *(hold.id, format_amount(hold.amount_minor, hold.currency)),
                f"{hold.release_at.astimezone(UTC):%F %R}" if hold.release_at else "",
                *(hold.reference, hold.user_id),
            ]
            for hold in review.iterate_queue(review.list_open_holds)
        ),
    )


@command.command("release-hold")
@click.argument("hold_id", type=click.UUID)
@_reason_option
@log_command
def release_hold(hold_id: UUID, reason: str) -> None:
    """Propose releasing a deposit's hold early."""
    submit_proposal(Proposal("release_hold", {"hold_id": str(hold_id)}, reason))


@command.command("debts")
@use_installation
def list_debts() -> None:
    """List the outstanding debts."""
    print_table(
        ["Debt", "Since (UTC)", "Outstanding", "Reference", "Cause", "User"],
        (
            [
                *(debt.id, f"{debt.created_at.astimezone(UTC):%F %R}"),
                format_amount(debt.outstanding_minor, debt.currency),
                *(debt.reference, explain_funding_reason(debt.reason), debt.user_id),
            ]
            for debt in review.iterate_queue(review.list_outstanding_debts)
        ),
    )


@command.command("write-off")
@click.argument("debt_id", type=click.UUID)
@_reason_option
@log_command
def write_off_debt(debt_id: UUID, reason: str) -> None:
    """Propose writing off what is outstanding of a debt."""
    submit_proposal(Proposal("write_off_debt", {"debt_id": str(debt_id)}, reason))


@command.command("links")
@use_installation
def list_links() -> None:
    """List the account links that await review."""
    print_table(
        ["Link", "User", "Shares", "With user", "Reason", "Requested"],
        (
            [
                *(link.id, link.user_id, link.identifier_kind, link.source_user_id, link.reason),
                "yes" if link.review_requested_at else "no",
            ]
            for link in review.iterate_queue(review.list_link_reviews)
        ),
    )


@command.command("clear-link")
@click.argument("link_id", type=click.IntRange(1, 2**62))
@_reason_option
@log_command
def clear_link(link_id: int, reason: str) -> None:
    """Propose lifting the restrictions of an account link."""
    submit_proposal(Proposal("clear_account_link", {"link_id": link_id}, reason))


@command.command("float")
@use_installation
def show_float() -> None:
    """Show per currency whether cash covers what customers are owed. It calls no provider."""
    print_float_coverage(get_float_coverage())
