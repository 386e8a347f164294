from sqlalchemy import Boolean, String, cast, column, table
from sqlalchemy.dialects.postgresql import JSONB

from api_server.infrastructure.database.tables import ID, TIME

payment_methods = table(
    "payment_methods",
    column("id", ID),
    column("user_id", ID),
    column("created_at", TIME),
    column("route", JSONB),
    *map(column, ("rail", "kind", "status", "currency", "label", "last_digits", "identity")),
    *map(column, ("is_default", "can_deposit", "can_withdraw")),
    *map(column, ("provider_fingerprint", "account_fingerprint")),
)
fundings = table(
    "fundings",
    *(column(name, ID) for name in ("id", "user_id", "card_id", "batch_id")),
    *(column(f"{name}_at", TIME) for name in ("created", "updated", "expires", "started", "check")),
    *(column(name, JSONB) for name in ("payment_method", "route", "instructions")),
    *(column(name, Boolean) for name in ("is_open", "unasked")),
    *map(column, ("number", "direction", "rail", "status", "reason", "reference", "provider_id")),
    *map(column, ("currency", "amount_minor", "paid_minor", "returned_minor")),
    *map(column, ("oddity", "reviewed_oddity")),
)
funding_status = cast(fundings.c.status, String)
debts = table(
    "debts",
    *(column(name, ID) for name in ("id", "user_id", "funding_id")),
    column("created_at", TIME),
    *map(column, ("number", "currency", "amount_minor", "outstanding_minor", "written_off_minor")),
)
holds = table(
    "holds",
    *(column(name, ID) for name in ("id", "user_id", "funding_id")),
    *(column(name, TIME) for name in ("created_at", "release_at")),
    *map(column, ("number", "reason", "currency", "held_minor")),
)
account_links = table(
    "account_links",
    *(column(name, ID) for name in ("user_id", "source_user_id")),
    *(column(name, TIME) for name in ("created_at", "review_requested_at", "cleared_at")),
    *map(column, ("id", "identifier_kind", "reason")),
)
suspense = table(
    "suspense",
    column("funding_id", ID),
    *(column(name, TIME) for name in ("created_at", "resolved_at")),
    *map(column, ("id", "booked_on", "rail", "currency", "open_minor", "cause", "description")),
    *map(column, ("amount_minor", "resolution")),
)
