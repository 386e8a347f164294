"""Queries of other users, and typed wrappers of their SQL functions."""

from sqlalchemy import column, delete, table

from api_server.identity.contacts.models import (
    BlockedUser,
    PhonePattern,
    ReceivableCurrency,
    RecentContact,
    SearchRequest,
    VisibleProfile,
)
from api_server.infrastructure import database
from api_server.infrastructure.database.functions import fetch_record, fetch_records, fetch_value
from api_server.infrastructure.database.tables import ID
from api_server.web.access_tokens import Principal

blocks = table("blocks", column("user_id", ID), column("blocked_id", ID))


def look_up_user(
    viewer_id: str, *, user_id: str | None = None, phone: str | None = None
) -> VisibleProfile:
    return fetch_record(
        VisibleProfile, "api.look_up_user", user_id=viewer_id, id=user_id, phone=phone
    )


def list_receivable_currencies(user_id: str) -> list[ReceivableCurrency]:
    return fetch_records(ReceivableCurrency, "api.list_receivable_currencies", id=user_id)


def search_users(
    viewer_id: str, request: SearchRequest, pattern: PhonePattern
) -> list[VisibleProfile]:
    return fetch_records(
        VisibleProfile,
        "api.search_users",
        user_id=viewer_id,
        text=request.text,
        limit=request.limit,
        prefixes=list(pattern.prefixes),
        suffix=pattern.suffix,
        phone=pattern.complete_phone,
    )


def list_recent_contacts(user_id: str, limit: int, before: int | None) -> list[RecentContact]:
    return fetch_records(
        RecentContact, "api.list_recent_contacts", user_id=user_id, limit=limit, before=before
    )


def list_blocks(user_id: str, limit: int, before: int | None) -> list[BlockedUser]:
    return fetch_records(
        BlockedUser, "api.list_blocks", user_id=user_id, limit=limit, before=before
    )


def block_user(principal: Principal, blocked_id: str) -> None:
    fetch_value(
        "api.block_user", user_id=principal.user_id, session_id=principal.session_id, id=blocked_id
    )


def unblock_user(user_id: str, blocked_id: str) -> None:
    database.fetch_all(
        delete(blocks).where(blocks.c.user_id == user_id, blocks.c.blocked_id == blocked_id)
    )
