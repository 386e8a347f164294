"""Adjustments and reversals. They are decided on the Approvals page."""

from typing import Any

from api_server.backoffice import ledger
from api_server.backoffice.pages import (
    ALL_ROLES,
    ROWS_PER_PAGE,
    Page,
    get_query_integer,
)

corrections_page = Page("corrections", "/corrections", ALL_ROLES)


@corrections_page.view
def get_corrections_context() -> dict[str, Any]:
    return {
        "corrections": ledger.list_corrections(
            limit=ROWS_PER_PAGE, offset=get_query_integer("skip")
        )
    }
