from collections.abc import Iterable

from api_server.identity.users.export_document import iterate_records
from api_server.payments.requests.models import MoneyRequestDetails, MoneyRequestFilter
from api_server.payments.requests.queries import list_requests
from api_server.payments.requests.schemas import MoneyRequestInFull


def export_user_data(user_id: str) -> dict[str, Iterable[object]]:
    def fetch_page(limit: int, before: int | None) -> list[MoneyRequestDetails]:
        return list_requests(user_id, MoneyRequestFilter(limit=limit, before=before))

    return {"requests": iterate_records(fetch_page, MoneyRequestInFull())}
