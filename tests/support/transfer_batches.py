"""Builds and sends transfer batches."""

BATCH_PATH = "/v1/transfer-batches"
UNREGISTERED_PHONE = "+12025579999"


def build_transfer(to, amount_minor=100, **fields):
    return {"to": to, "amount_minor": amount_minor, "currency": "USD"} | fields


def send_batch(payer, *transfers, key=None, **fields):
    return payer.post(BATCH_PATH, {"transfers": transfers} | fields, key=key)


def list_outcomes(response):
    """Return each transfer's error code, or else its status."""
    return [result.get("code", result["status"]) for result in response.json()["results"]]
