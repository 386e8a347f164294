"""The staff tables, with the columns that the back office's role may read."""

from sqlalchemy import column, table
from sqlalchemy.dialects.postgresql import JSONB

from api_server.infrastructure.database.tables import ID, TIME

staff = table(
    "staff",
    *(column(name, TIME) for name in ("created_at", "disabled_at")),
    *map(column, ("name", "role", "has_password", "totp_salt")),
)
staff_enrollments = table("staff_enrollments", column("name"))
staff_attempts = table(
    "staff_attempts", column("digest"), column("attempts"), column("since", TIME)
)
staff_log = table(
    "staff_log",
    column("created_at", TIME),
    column("user_id", ID),
    column("transaction_id", ID),
    column("details", JSONB),
    *map(column, ("id", "actor", "action", "refusal_of")),
)
proposals = table(
    "proposals",
    *(column(name, ID) for name in ("id", "user_id")),
    *(column(name, TIME) for name in ("proposed_at", "expires_at", "decided_at")),
    *map(column, ("kind", "summary", "amount_minor", "currency", "reason", "status")),
    column("payload", JSONB),
    *map(column, ("staff_name", "needs_verification_code")),
    *map(column, ("command_line_actor", "proposed_by", "decided_by")),
)
proposal_kinds = table("proposal_kinds", column("kind"), column("approver_roles"), schema="office")
corrections = table(
    "corrections",
    *(column(name, ID) for name in ("id", "user_id", "card_id", "original_id", "transaction_id")),
    *(column(name, TIME) for name in ("proposed_at", "decided_at")),
    *map(column, ("amount_minor", "currency", "reason", "status", "proposed_by", "decided_by")),
)
