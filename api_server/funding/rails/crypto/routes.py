from flask import request

from api_server.funding.checks import schedule_check
from api_server.funding.rails.crypto.settings import CryptoSettings
from api_server.funding.tables import fundings
from api_server.funding.webhooks import WEBHOOK_ERRORS, extract_id, require_signature
from api_server.web.authentication import Access
from api_server.web.routing import Routes, read_body
from shared.context import get_settings

routes = Routes("crypto", "Deposits paid in coins.")


@routes.declare_route("POST /v1/webhooks/btcpay", Access.PUBLIC, status=204, errors=WEBHOOK_ERRORS)
def take_btcpay_event() -> None:
    """For BTCPay Server. A signed event only triggers a read of its invoice."""
    event = read_body()
    signature = request.headers.get("BTCPay-Sig", "").removeprefix("sha256=")
    require_signature(
        get_settings(CryptoSettings).btcpay_webhook_secret, event, "sha256", signature
    )
    if invoice_id := extract_id(event, "invoiceId"):
        schedule_check("crypto", fundings.c.provider_id == invoice_id)
