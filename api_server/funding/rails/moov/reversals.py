"""Finds disputes and returns of any age, so that none depends on a webhook being delivered."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import batched, count
from typing import TYPE_CHECKING, Any

from sqlalchemy import Integer, String, column, exists, values

from api_server.funding.checks import schedule_check
from api_server.funding.rails.moov.client import open_client
from api_server.funding.rails.moov.settings import MoovSettings
from api_server.funding.rails.moov.transfers import PAGE_SIZE, get_debited_minor
from api_server.funding.tables import fundings
from shared.context import get_settings

if TYPE_CHECKING:
    from moovio_sdk import Moov


def schedule_reversal_checks() -> None:
    """Schedule a check of each funding whose net amount differs from what Moov's lists imply."""
    if not get_settings(MoovSettings).moov_account_id:
        return
    reversed_minor = Counter[str]()
    for dispute in _iterate_results(lambda moov: moov.disputes.list):
        reversed_minor[dispute.transfer.transfer_id] += get_debited_minor(dispute)
    for status in ("reversed", "failed"):
        for transfer in _iterate_results(lambda moov: moov.transfers.list, status=status):
            reversed_minor[transfer.transfer_id] = transfer.amount.value
    for batch in batched(reversed_minor.items(), PAGE_SIZE, strict=False):
        columns = (column("transfer_id", String), column("reversed_minor", Integer))
        listed = values(*columns, name="listed").data(batch)
        net_minor = fundings.c.paid_minor - fundings.c.returned_minor
        differs = exists().where(
            listed.c.transfer_id == fundings.c.provider_id,
            net_minor != fundings.c.amount_minor - listed.c.reversed_minor,
        )
        schedule_check("moov", differs)


def _iterate_results(get_operation: Callable[[Moov], Any], **filters: str) -> Iterator[Any]:
    account_id = get_settings(MoovSettings).moov_account_id
    for skip in count(0, PAGE_SIZE):
        with open_client() as moov:
            operation = get_operation(moov)
            page = operation(account_id=account_id, skip=skip, count=PAGE_SIZE, **filters).result
        yield from page
        if len(page) < PAGE_SIZE:
            return
