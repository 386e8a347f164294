from marshmallow import Schema, fields, validate

from api_server.funding.method_schemas import MethodInBrief
from api_server.funding.records import (
    DepositRequest,
    FundingPageRequest,
    RailRequest,
    RepaymentRequest,
    WithdrawalRequest,
)
from api_server.ledger.limits.controls import RAILS
from api_server.web.fields import (
    Amount,
    Currency,
    Id,
    SixDigits,
    Time,
    build_amount_field,
    build_field_metadata,
)
from api_server.web.pagination import PageQuery, PageRequest
from api_server.web.schemas import RequestSchema

_validate_status = validate.OneOf(["pending", "unknown", "settled", "failed", "returned"])
_validate_rail = validate.OneOf(RAILS)


class RailQuery(RequestSchema):
    model = RailRequest

    currency = Currency("Default: those of your open cards.")


class RailChoice(Schema):
    rail = fields.String(required=True, validate=_validate_rail)
    currency = Currency(required=True)
    can_deposit = fields.Boolean(required=True)
    can_withdraw = fields.Boolean(required=True)
    method_kinds = fields.List(
        fields.String(),
        required=True,
        metadata=build_field_metadata("The payment methods that it takes."),
    )
    is_paused = fields.Boolean(
        required=True, metadata=build_field_metadata("By the operator, for now.", False)
    )
    hold_seconds = fields.Integer(
        required=True,
        metadata=build_field_metadata("The longest that your deposit would be held.", 604_800),
    )


class _FundingOrder(RequestSchema):
    amount_minor = Amount(required=True)
    currency = Currency("Of one of your open cards.", required=True)
    card_id = Id("Default: your card in that currency.")
    payment_method_id = Id("Where one is needed, the default is your default in that currency.")


class DepositOrder(_FundingOrder):
    model = DepositRequest

    rail = fields.String(
        validate=_validate_rail,
        metadata=build_field_metadata("Default: the method's, or else `bank`.", "bank"),
    )


class WithdrawalOrder(_FundingOrder):
    model = WithdrawalRequest

    pin = SixDigits("Always needed, except to replay.")


class CoinAddress(Schema):
    network = fields.String(
        required=True, metadata=build_field_metadata("BTCPay's name for it.", "BTC-CHAIN")
    )
    address = fields.String(required=True)
    amount = fields.String(
        required=True,
        metadata=build_field_metadata("Coins left to pay, as a decimal.", "0.00012500"),
    )
    link = fields.String(
        required=True, allow_none=True, metadata=build_field_metadata("For a QR code.")
    )


class Instructions(Schema):
    """A bank deposit has the first four, and must quote its `reference`. Crypto has the rest."""

    holder_name = fields.String(metadata=build_field_metadata("Whom to pay.", "Example Wallet Ltd"))
    account_number = fields.String(metadata=build_field_metadata("An IBAN, where there are any."))
    bank_code = fields.String(metadata=build_field_metadata("A BIC, or the local equivalent."))
    bank_name = fields.String()
    checkout_url = fields.String(metadata=build_field_metadata("The provider's page for paying."))
    addresses = fields.List(fields.Nested(CoinAddress))
    received_minor = fields.Integer(
        metadata=build_field_metadata(
            "Once coins were sent: their value at the invoice's rate, confirmed or not.", 2500
        )
    )
    due_minor = fields.Integer(
        metadata=build_field_metadata(
            "Once coins were sent: what is left to pay. 0 if paid in full or expired.", 2500
        )
    )


class Funding(Schema):
    """A deposit or a withdrawal."""

    id = Id("The `funding_id` of its transactions.", required=True)
    rail = fields.String(required=True, validate=_validate_rail)
    status = fields.String(
        required=True,
        validate=_validate_status,
        metadata=build_field_metadata(
            "`unknown` is pending with no response yet from the provider.", "pending"
        ),
    )
    reason = fields.String(
        required=True,
        allow_none=True,
        metadata=build_field_metadata("For the last change.", "expired"),
    )
    card_id = Id("Your card.", required=True)
    amount_minor = build_amount_field("The requested amount.")
    settled_minor = build_amount_field("The amount paid, net of returns.", 0)
    currency = Currency(required=True)
    reference = fields.String(
        required=True,
        metadata=build_field_metadata("To quote on a bank transfer.", "RF52482913570264"),
    )
    payment_method = fields.Nested(MethodInBrief, required=True, allow_none=True)
    instructions = fields.Nested(
        Instructions,
        required=True,
        allow_none=True,
        metadata=build_field_metadata("How to pay, while pending."),
    )
    can_cancel = fields.Boolean(required=True)
    created_at = Time("When it was created.", required=True)
    updated_at = Time("When it last changed.", required=True)
    expires_at = Time("When it expires, if unpaid.", required=True, allow_none=True)
    # Optional, because a replayed response may have been stored before these fields existed.
    hold_seconds = fields.Integer(
        metadata=build_field_metadata("How long a deposit is held once it has settled.", 604_800)
    )
    held_minor = fields.Integer(
        metadata=build_field_metadata("The part of `settled_minor` that is not on the card yet.", 0)
    )
    release_at = Time("When `held_minor` reaches the card. Null if it is 0.", allow_none=True)
    returned_minor = fields.Integer(
        metadata=build_field_metadata("What was paid and then reversed.", 0)
    )
    deferral_reason = fields.String(
        allow_none=True,
        validate=validate.OneOf(["debt", "frozen", "review", "paused", "method_disputed"]),
        metadata=build_field_metadata("Why it is not being submitted to its rail.", "debt"),
    )


class PositionQuery(PageQuery, RequestSchema):
    model = PageRequest


class FundingQuery(PageQuery, RequestSchema):
    model = FundingPageRequest

    status = fields.String(validate=_validate_status)
    is_open = fields.Boolean(
        metadata=build_field_metadata("Whether its status is `pending` or `unknown`.", True)
    )


class Hold(Schema):
    """Money that is yours, but is in no card's `balance_minor` until it is released."""

    id = Id("The hold.", required=True)
    reason = fields.String(
        required=True, metadata=build_field_metadata("Why it is held.", "deposit")
    )
    funding_id = Id("The deposit, if that is the reason.", required=True, allow_none=True)
    reference = fields.String(
        allow_none=True, metadata=build_field_metadata("That deposit's.", "RF52482913570264")
    )
    amount_minor = build_amount_field("What is still held.")
    currency = Currency(required=True)
    created_at = Time("When it started.", required=True)
    release_at = Time("When it ends, if that is known.", required=True, allow_none=True)


class AccountReview(Schema):
    """Restrictions from sharing a phone number, card or bank account with another account."""

    is_under_review = fields.Boolean(
        required=True,
        metadata=build_field_metadata(
            "Sending, withdrawals, and card and debit deposits are blocked.", False
        ),
    )
    inherits_limits = fields.Boolean(
        required=True,
        metadata=build_field_metadata(
            "Another account's recent sending counts towards your limits.", False
        ),
    )
    requested_at = Time("When you asked staff to lift these.", required=True, allow_none=True)


class Debt(Schema):
    id = Id("The debt.", required=True)
    funding_id = Id("The deposit or withdrawal that caused it.", required=True)
    amount_minor = build_amount_field("The original amount.")
    outstanding_minor = build_amount_field("What is still owed.")
    written_off_minor = fields.Integer(
        metadata=build_field_metadata("What the operator has written off.", 0)
    )
    currency = Currency(required=True)
    created_at = Time("When it was created.", required=True)
    # Optional, because a repayment's response omits them.
    reference = fields.String(metadata=build_field_metadata("Its funding's.", "RF52482913570264"))
    reason = fields.String(
        allow_none=True, metadata=build_field_metadata("Its funding's.", "disputed")
    )
    card_id = Id("Its funding's card.")
    funding_direction = fields.String(validate=validate.OneOf(["deposit", "withdrawal"]))
    funding_amount_minor = fields.Integer(
        metadata=build_field_metadata("Its funding's requested amount.", 2500)
    )
    funding_created_at = Time("When its funding was created.")


class Repayment(RequestSchema):
    model = RepaymentRequest

    card_id = Id("Default: your highest-balance card in the debt's currency.")
    amount_minor = Amount("Default: all that is owed, or all that the card holds.")
