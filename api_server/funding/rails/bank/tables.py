from sqlalchemy import Boolean, Date, column, table

from api_server.infrastructure.database.tables import ID, TIME

bank_statements = table(
    "bank_statements",
    *(column(name, Date) for name in ("opened_on", "closed_on")),
    *map(column, ("number", "account", "currency", "opening_minor", "closing_minor")),
)
bank_lines = table(
    "bank_lines",
    *(column(name, Date) for name in ("booked_on", "value_on")),
    *map(column, ("id", "account", "currency", "amount_minor", "balance_before_minor")),
    *map(column, ("quoted", "bank_id", "outcome", "description", "charge_minor")),
    *map(column, ("suspense_id", "is_possible_duplicate")),
)
bank_exports = table(
    "bank_exports",
    *(column(name, Date) for name in ("opened_on", "closed_on", "first_day", "last_day")),
    *map(column, ("id", "account", "currency", "opening_minor", "closing_minor")),
    *(column(name, Date) for name in ("first_booked_on", "last_booked_on")),
    *map(column, ("format", "identifier", "lines", "min_balance_minor", "max_balance_minor")),
)
bank_imports = table(
    "bank_imports",
    *(column(name, TIME) for name in ("created_at", "approved_at", "completed_at")),
    *map(column, ("id", "allows_new_account", "file_name", "result", "statements")),
)
bank_batches = table(
    "bank_batches",
    column("id", ID),
    column("created_at", TIME),
    column("written_at", TIME),
    column("is_sepa", Boolean),
    *map(column, ("currency", "reference")),
)
