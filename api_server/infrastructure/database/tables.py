"""Tables that several features query. Their definitions are in `db/revisions/`."""

from sqlalchemy import JSON, DateTime, Uuid, column, table

ID = Uuid(as_uuid=False)
TIME = DateTime(timezone=True)

users = table(
    "users",
    column("id", ID),
    column("created_at", TIME),
    column("closed_at", TIME),
    column("purged_at", TIME),
    *map(column, ("phone", "country", "name", "time_zone", "picture_id", "picture_url")),
    *map(column, ("sms_receipts", "discoverable", "last_sequence", "closed_number_digest")),
    *map(column, ("tier", "outgoing_frozen", "incoming_frozen", "in_debt")),
)
cards = table(
    "cards",
    column("id", ID),
    column("user_id", ID),
    column("created_at", TIME),
    column("closed_at", TIME),
    *map(column, ("name", "currency", "balance_minor", "credited_minor", "is_primary")),
)
currencies = table("currencies", *map(column, ("code", "exponent", "name", "base_value")))
platform = table("platform", column("mode"), column("base_currency"))
stop_switches = table("stop_switches", column("name"), column("reason"), column("stopped_at", TIME))
outbox = table(
    "outbox",
    column("id", ID),
    column("user_id", ID),
    column("created_at", TIME),
    column("due_at", TIME),
    column("failed_at", TIME),
    column("payload", JSON),
    *map(column, ("channel", "topic", "attempts", "last_error")),
)
