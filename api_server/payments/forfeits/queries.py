from dataclasses import asdict

from api_server.infrastructure.database import FunctionResult
from api_server.infrastructure.database.functions import fetch_result
from api_server.web.idempotency import IdempotentCall


def forfeit_balance(call: IdempotentCall, card_id: str, amount_minor: int) -> FunctionResult:
    return fetch_result(
        "api.forfeit_balance", **asdict(call), card_id=card_id, amount_minor=amount_minor
    )
