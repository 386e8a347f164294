"""The ledger's tables. Their definitions are in `db/revisions/`."""

from sqlalchemy import column, table

from api_server.infrastructure.database.tables import ID, TIME

transactions = table(
    "transactions",
    *(column(name, ID) for name in ("id", "original_id", "request_id", "funding_id")),
    column("created_at", TIME),
    *map(column, ("type", "note", "conversion")),
)
entries = table(
    "entries",
    *(column(name, ID) for name in ("transaction_id", "user_id", "card_id", "counterparty_id")),
    column("created_at", TIME),
    *map(column, ("line", "type", "house", "sequence", "currency", "user_number")),
    *map(column, ("amount_minor", "balance_after_minor")),
)
