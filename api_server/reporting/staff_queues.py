"""Lengths of the queues that staff review."""

from sqlalchemy import TableClause, func, select

from api_server.funding import review
from api_server.identity.pin_resets.service import LIST_LENGTH_MAX, list_resets
from api_server.identity.staff.tables import corrections, proposals
from api_server.identity.users.profiles import count_rename_requests
from api_server.infrastructure import database
from api_server.infrastructure.outbox import queries as outbox

# Counts that come from a list are capped at this.
COUNT_MAX = LIST_LENGTH_MAX


def _count_pending_rows(table: TableClause) -> int:
    return int(database.fetch_all(select(func.count()).where(table.c.status == "pending"))[0][0])


def count_staff_queues() -> dict[str, int]:
    """The keys are values of the `queue` label of `payzer_staff_queue`."""
    return {
        "approvals": _count_pending_rows(proposals),
        "corrections": _count_pending_rows(corrections),
        "pin_resets": len(list_resets(awaiting_approval=True)),
        "suspense": len(review.list_suspense(limit=COUNT_MAX)),
        "payouts": len(review.list_stuck_payouts(limit=COUNT_MAX)),
        "invoices": len(review.list_flagged_invoices(limit=COUNT_MAX)),
        "account_links": len(review.list_link_reviews(limit=COUNT_MAX)),
        "renames": count_rename_requests(),
        "failed_sms": outbox.count_failed_sms(),
    }
