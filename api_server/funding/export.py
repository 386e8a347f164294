from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from marshmallow import Schema

from api_server.funding import queries, service
from api_server.funding.method_schemas import PaymentMethod
from api_server.funding.methods import list_methods
from api_server.funding.records import FundingPageRequest
from api_server.funding.schemas import Debt, Funding, Hold
from api_server.identity.users.export_document import iterate_records
from api_server.web.pagination import Positioned


def export_user_data(user_id: str) -> dict[str, Iterable[object]]:
    return {
        "payment_methods": [
            PaymentMethod().dump(method) | {"details": method.route}
            for method in list_methods(user_id)
        ],
        "deposits": _dump_pages(Funding(), partial(queries.list_user_fundings, user_id, "deposit")),
        "withdrawals": _dump_pages(
            Funding(), partial(queries.list_user_fundings, user_id, "withdrawal")
        ),
        "holds": _dump_pages(Hold(), partial(service.list_holds, user_id)),
        "debts": _dump_pages(Debt(), partial(service.list_debts, user_id)),
    }


def _dump_pages(
    schema: Schema, fetch_page: Callable[[FundingPageRequest], Sequence[Positioned]]
) -> Iterator[object]:
    return iterate_records(
        lambda limit, before: fetch_page(FundingPageRequest(limit=limit, before=before)), schema
    )
