"""Security notices, which are sent on commit regardless of the user's `sms_receipts` setting."""

from uuid import uuid4

from sqlalchemy import Connection

from api_server.identity.auth import queries


def notify_user(connection: Connection, user_id: str, event_type: str, **payload: object) -> None:
    """Enqueue a live event and a security SMS."""
    queries.enqueue_security_notice(connection, user_id, event_type, {"id": uuid4(), **payload})


def notify_replaced_phone(connection: Connection, user_id: str, replaced_phone: str) -> None:
    queries.enqueue_security_sms(
        connection, user_id, "phone.replaced", {"id": uuid4()}, replaced_phone
    )
