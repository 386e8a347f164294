"""The payloads that the relay sends to the media server, and its acknowledgements."""

from typing import Any, Literal, NotRequired, TypedDict

# Each is a channel of the outbox, and the name of the Socket.IO event that carries its rows.
type Channel = Literal["live", "sms", "picture"]


class LiveEvent(TypedDict):
    """An event for one user. The `live` channel carries these as one JSON array, in a string."""

    id: str
    user_id: str
    # The user's session when the event was written, if any. Only its sockets get the event.
    session_id: NotRequired[str | None]
    type: str
    data: dict[str, Any]


class Sms(TypedDict):
    id: str
    to: str
    body: str
    # Seconds since the message was queued, and whether the provider may have seen it before.
    age_seconds: float
    repeat: bool
    is_security: bool
    # How many earlier sends Twilio reported as undelivered. It identifies this send's callbacks.
    undelivered_count: int


# The Redis stream on which media servers pass SmsStatus values to the worker, as JSON.
SMS_STATUS_STREAM = "payzer:sms-statuses"


class SmsStatus(TypedDict):
    """Twilio's final status for one send of an outbox row. `error` is None if it was delivered."""

    id: str
    undelivered_count: int
    error: str | None
    is_transient: bool


class Ack(TypedDict):
    """`done` deletes the row, `retry` reschedules it, and `failed` keeps it for the operator."""

    outcome: Literal["done", "retry", "failed"]
    reason: NotRequired[str]
