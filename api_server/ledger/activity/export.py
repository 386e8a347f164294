import itertools
from collections.abc import Iterable, Iterator

import orjson

from api_server.ledger.activity.queries import export_activity

BATCH_ROW_COUNT = 1000


def export_user_data(user_id: str) -> dict[str, Iterable[object]]:
    return {"transactions": _iterate_transactions(user_id)}


def _iterate_transactions(user_id: str) -> Iterator[orjson.Fragment]:
    for after in itertools.count(0, BATCH_ROW_COUNT):
        batch = export_activity(user_id, after, BATCH_ROW_COUNT)
        yield from batch
        if len(batch) < BATCH_ROW_COUNT:
            return
