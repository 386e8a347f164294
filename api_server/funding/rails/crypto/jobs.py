from sqlalchemy import select

from api_server.funding.checks import schedule_check
from api_server.funding.rails.crypto.rail import list_invoice_pages, rail
from api_server.funding.rails.crypto.valuation import crypto_payments
from api_server.funding.tables import fundings
from api_server.infrastructure import database
from api_server.infrastructure.scheduler import JobSet

jobs = JobSet()


@jobs.add("find_unvalued_crypto_payments", every_seconds=86_400)
def find_unvalued_crypto_payments() -> None:
    """Schedule a check of each invoice, of any age, with a confirmed payment that has no value."""
    if not rail.is_configured():
        return
    for page in list_invoice_pages(includePaymentMethods="true"):
        confirmed = {
            (invoice["id"], payment["id"])
            for invoice in page
            for network in invoice.get("paymentMethods") or ()
            for payment in network["payments"]
            if payment["status"] == "Settled"
        }
        valued = select(fundings.c.provider_id, crypto_payments.c.payment_id).where(
            fundings.c.rail == rail.name,
            fundings.c.provider_id.in_([invoice["id"] for invoice in page]),
            crypto_payments.c.funding_id == fundings.c.id,
        )
        unvalued = confirmed - {tuple(row) for row in database.fetch_all(valued)}
        schedule_check(
            rail.name, fundings.c.provider_id.in_({invoice_id for invoice_id, _ in unvalued})
        )
