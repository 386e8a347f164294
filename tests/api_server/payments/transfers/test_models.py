from dataclasses import fields

import pytest

from api_server.ledger.activity.models import ActivityPageQuery
from api_server.payments.transfers.models import PaymentOrder


# `json_populate_recordset` ignores an unknown key and leaves a missing one NULL.
@pytest.mark.parametrize(
    ("model", "sql_type"),
    [(PaymentOrder, "api.payment_order"), (ActivityPageQuery, "api.activity_query")],
)
def test_batched_model_fields_equal_sql_type_attributes(harness, model, sql_type):
    query = "SELECT attname FROM pg_attribute WHERE attrelid = %s::regclass ORDER BY attnum"
    expected = [name for (name,) in harness.run_sql(query, sql_type)]
    assert [field.name for field in fields(model)] == expected
