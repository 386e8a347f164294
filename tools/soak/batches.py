"""The transfer batch action. The model checks each of its transfers as a separate payment."""

from tools.soak.client import SoakClient
from tools.soak.journal import Invariant
from tools.soak.payments import PaymentTerms, begin_payment, choose_amount, choose_user, get_party
from tools.soak.users import BASE_CURRENCY

TRANSFER_COUNTS = (1, 3, 10, 40)
EXPECTED_ITEM_CODES = ("insufficient_funds", "recipient_unavailable")


async def send_transfer_batch(client: SoakClient) -> None:
    payer = choose_user(client)
    batch = client.journal.begin_operation("batch", payer)
    is_all_or_nothing = client.random.random() < 0.5
    operations, transfers = [], []
    for _ in range(client.random.choice(TRANSFER_COUNTS)):
        payee, amount = choose_user(client, excluded=payer), choose_amount(client)
        terms = PaymentTerms(get_party(payer), get_party(payee), amount, amount)
        operation = begin_payment(client, "transfer", terms)
        operation.atomic_batch = batch.number if is_all_or_nothing else None
        operation.in_doubt = True
        operations.append(operation)
        transfers.append(
            {
                "to": payee.phone if operation.number % 2 else payee.id,
                "amount_minor": amount,
                "currency": BASE_CURRENCY,
                "note": operation.match_key,
            }
        )
    body = {"transfers": transfers, "all_or_nothing": is_all_or_nothing}
    response = await client.post_idempotent(batch, "/v1/transfer-batches", body)
    for operation in operations:
        operation.in_doubt = batch.outcome == "unknown"
        operation.error_code, operation.rejected_at = batch.error_code, batch.rejected_at
    if not response:
        return
    for operation, result in zip(operations, response["results"], strict=True):
        if result["status"] == "completed":
            operation.response_hash = batch.response_hash
            operation.result_id = result["transaction_id"]
        elif result["code"] not in EXPECTED_ITEM_CODES:
            client.journal.violations.add(Invariant.AVAILABILITY, f"{operation}: {result}")
