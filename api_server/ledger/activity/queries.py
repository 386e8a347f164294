from decimal import Decimal

import orjson

from api_server.infrastructure.database import FunctionResult, encode_json
from api_server.infrastructure.database.batch_calls import BatchedRead
from api_server.infrastructure.database.functions import fetch_records, fetch_result
from api_server.ledger.activity.models import ActivityPageQuery

_list_activity = BatchedRead("list_activity")


def list_activity(query: ActivityPageQuery) -> FunctionResult:
    return _list_activity(query)


def search_activity(
    query: ActivityPageQuery,
    text: str,
    amounts: list[Decimal],
    reference: str | None,
    scan_count: int,
) -> FunctionResult:
    return fetch_result(
        "api.search_activity",
        query=encode_json(query),
        text=text,
        amounts=f"{{{','.join(map(str, amounts))}}}",
        reference=reference,
        scan_count=scan_count,
    )


def get_transaction(user_id: str, transaction_id: str) -> FunctionResult:
    return fetch_result("api.get_transaction", user_id=user_id, id=transaction_id)


def export_activity(user_id: str, after: int, limit: int) -> list[orjson.Fragment]:
    return fetch_records(
        lambda export_activity: orjson.Fragment(export_activity),
        "api.export_activity",
        user_id=user_id,
        after=after,
        limit=limit,
    )
