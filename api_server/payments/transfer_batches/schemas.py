from itertools import islice
from typing import Any

from marshmallow import Schema, ValidationError, fields, validate

from api_server.identity.phones import UserReference
from api_server.payments.transfer_batches.models import BatchRequest
from api_server.web.fields import Amount, Currency, Id, Note, SixDigits, build_field_metadata
from api_server.web.routing import FIELD_ERRORS_MAX
from api_server.web.schemas import RequestSchema

TRANSFER_COUNT_MAX = 1000


class BatchTransfer(Schema):
    to = UserReference("The recipient, by phone number or id.", required=True)
    amount_minor = Amount(required=True)
    currency = Currency(required=True)
    note = Note()


class BatchTransferList(fields.List[Any]):
    """Checks the length before it loads any item, and reports only the first invalid items."""

    def __init__(self) -> None:
        self._item_schema = BatchTransfer(many=True)
        super().__init__(
            fields.Nested(BatchTransfer),
            required=True,
            validate=validate.Length(1, TRANSFER_COUNT_MAX),
            metadata=build_field_metadata("Executed in this order."),
        )

    def _deserialize(self, value: Any, attr: str | None, data: Any, **kwargs: Any) -> list[Any]:
        if not isinstance(value, list):
            raise self.make_error("invalid")
        self._validate(value)
        field_count = len(self._item_schema.fields)
        for index, item in enumerate(value):
            if not isinstance(item, dict) or len(item) > field_count:
                message = f"Must be an object with only: {', '.join(self._item_schema.fields)}."
                raise ValidationError({index: [message]})
        try:
            items: list[dict[str, Any]] = self._item_schema.load(value)
        except ValidationError as error:
            first_errors = islice(error.messages_dict.items(), FIELD_ERRORS_MAX)
            raise ValidationError(dict(first_errors)) from None
        # An empty note has the same fingerprint as an omitted one.
        for item in items:
            if not item.get("note"):
                item.pop("note", None)
        return items


class TransferBatchOrder(RequestSchema):
    model = BatchRequest

    transfers = BatchTransferList()
    all_or_nothing = fields.Boolean(
        load_default=False,
        truthy={True},
        falsy={False},
        metadata=build_field_metadata("Make no transfer unless every one can be made.", False),
    )
    card_id = Id("The card to pay from. By default yours in each currency, the primary first.")
    pin = SixDigits("Needed after `pin_required`. If given, it is checked.", allow_none=True)


class BatchTransferResult(Schema):
    status = fields.String(
        required=True,
        validate=validate.OneOf(["completed", "rejected", "skipped"]),
        metadata=build_field_metadata(
            "`skipped` is a valid transfer of a rejected all-or-nothing batch.", "completed"
        ),
    )
    transaction_id = Id("With `completed`.")
    code = fields.String(
        metadata=build_field_metadata("With `rejected`: the error code.", "recipient_not_found")
    )


class TransferBatch(Schema):
    completed_count = fields.Integer(required=True)
    rejected_count = fields.Integer(required=True)
    results = fields.List(
        fields.Nested(BatchTransferResult),
        required=True,
        metadata=build_field_metadata("One for each of `transfers`, in the same order."),
    )
