from dataclasses import asdict

from api_server.infrastructure import database
from api_server.infrastructure.database import FunctionResult
from api_server.infrastructure.database.functions import fetch_result, fetch_value
from api_server.payments.transfer_batches.models import BatchRequest
from api_server.web.idempotency import IdempotentCall


def find_stored_response(call: IdempotentCall) -> FunctionResult | None:
    result = fetch_result("api.find_stored_response", **asdict(call))
    return result if result.replayed else None


def list_non_contact_phones(user_id: str, phones: list[str]) -> list[str]:
    non_contact_phones: list[str] = fetch_value(
        "api.list_non_contact_phones", user_id=user_id, phones=database.encode_json(phones)
    )
    return non_contact_phones


def execute_transfer_batch(call: IdempotentCall, request: BatchRequest) -> FunctionResult:
    """The caller has verified `request.pin`, if there is one."""
    return fetch_result(
        "api.execute_transfer_batch",
        **asdict(call),
        transfers=database.encode_json(request.transfers),
        card_id=request.card_id,
        is_all_or_nothing=request.all_or_nothing,
        is_pin_passed=request.pin is not None,
    )
