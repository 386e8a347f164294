"""Lists and retries failed SMS."""

from typing import Any

from sqlalchemy import select

from api_server.backoffice.labels import get_label
from api_server.backoffice.pages import ROWS_PER_PAGE, SUPPORT, Page, get_query_integer
from api_server.identity.staff.proposals import Description
from api_server.infrastructure import database
from api_server.infrastructure.database import tables
from api_server.infrastructure.outbox import queries as outbox
from api_server.web.fields import Id
from shared.error_codes import ErrorCode
from shared.errors import ApiError

_NOT_FAILED_MESSAGE = "That SMS is already queued, sent or deleted."

failed_sms_page = Page("failed_sms", "/sms", SUPPORT)


@failed_sms_page.view
def get_failed_sms_context() -> dict[str, Any]:
    return {
        "messages": outbox.list_failed_sms(ROWS_PER_PAGE, get_query_integer("skip")),
        "count": outbox.count_failed_sms(),
    }


def _describe_retry(sms_id: str) -> Description:
    sms = database.fetch_one(select(tables.outbox).where(tables.outbox.c.id == sms_id))
    if sms is None:
        raise ApiError(ErrorCode.NOT_FOUND, _NOT_FAILED_MESSAGE)
    return Description(f"Retry the SMS: {get_label(sms.topic, 'topic')}", sms.user_id)


@failed_sms_page.action(
    "retry_sms", SUPPORT, describe=_describe_retry, sms_id=Id("A failed SMS.", required=True)
)
def retry_sms(sms_id: str) -> str:
    if not outbox.retry_sms(sms_id):
        raise ApiError(ErrorCode.NOT_FOUND, _NOT_FAILED_MESSAGE)
    return "It is queued again."


@failed_sms_page.action("retry_all_sms", SUPPORT)
def retry_all_sms() -> str:
    return f"Queued again: {outbox.retry_sms():,}."
