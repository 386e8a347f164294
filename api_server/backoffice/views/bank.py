"""The review of statement lines that may be duplicates."""

from marshmallow import fields, validate
from sqlalchemy import select

from api_server.backoffice.forms import Reason
from api_server.backoffice.pages import FINANCE
from api_server.backoffice.views.funding import suspense_page
from api_server.funding import tables
from api_server.funding.rails.bank import queries
from api_server.identity.staff.proposals import Description
from api_server.infrastructure import database
from shared.error_codes import ErrorCode
from shared.errors import ApiError


def _describe_dismissal(line: int, **_: str) -> Description:
    row = database.fetch_one(select(tables.suspense).where(tables.suspense.c.id == line))
    if row is None or not row.open_minor:
        raise ApiError(ErrorCode.NOT_FOUND, "No open suspense line has that id.")
    summary = f"Dismiss the statement line of {row.booked_on} as a duplicate"
    return Description(summary, None, row.open_minor, row.currency)


@suspense_page.action(
    "dismiss_duplicate_line",
    FINANCE,
    describe=_describe_dismissal,
    line=fields.Integer(required=True, validate=validate.Range(1, 2**62)),
    reason=Reason(),
)
def dismiss_duplicate_line(line: int, **_: str) -> str:
    queries.dismiss_duplicate_line(line)
    return "It is dismissed as a duplicate. Nothing was booked."
