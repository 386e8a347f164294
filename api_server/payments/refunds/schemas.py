from typing import Any

from marshmallow import ValidationError, validates_schema

from api_server.payments.transfers.schemas import Payment
from api_server.web.fields import Amount, Note


class RefundOrder(Payment):
    amount_minor = Amount("In the currency that you received. By default, all that is left.")
    note = Note()

    @validates_schema
    def _validate_amount(self, payload: dict[str, Any], **_: Any) -> None:
        if "quote_id" in payload and "amount_minor" in payload:
            raise ValidationError("The quote already fixes it.", "amount_minor")
