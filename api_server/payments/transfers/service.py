"""Converts a payment request into an order for the group commit."""

from api_server.identity.auth.pins import PinState, call_with_pin
from api_server.identity.contacts.enumeration_limits import consume_phone_lookup
from api_server.identity.phones import split_user_reference
from api_server.infrastructure.database import FunctionResult
from api_server.ledger.limits.errors import SENDING_LIMIT_ERRORS
from api_server.payments.quote_errors import QUOTED_PAYMENT_ERRORS
from api_server.payments.transfers.group_commit import get_group_committer
from api_server.payments.transfers.models import PaymentOrder, PaymentRequest
from api_server.web.idempotency import IdempotentCall
from shared.error_codes import ErrorCode

# The error codes of every payment.
PAYMENT_ERRORS = (
    ErrorCode.INSUFFICIENT_FUNDS,
    ErrorCode.CARD_NOT_FOUND,
    ErrorCode.RECIPIENT_UNAVAILABLE,
    ErrorCode.QUOTE_REQUIRED,
    ErrorCode.PIN_REQUIRED,
    ErrorCode.PIN_INCORRECT,
    ErrorCode.PIN_LOCKED,
    *SENDING_LIMIT_ERRORS,
    *QUOTED_PAYMENT_ERRORS,
)
# The error codes of a payment's recipient, request or refunded transaction, quoted or not.
SUBJECT_ERRORS = (
    ErrorCode.RECIPIENT_NOT_FOUND,
    ErrorCode.SELF_PAYMENT,
    ErrorCode.SAME_CARD,
    ErrorCode.NOT_FOUND,
    ErrorCode.NOT_YOUR_TURN,
    ErrorCode.REQUEST_NOT_PENDING,
    ErrorCode.NOT_REFUNDABLE,
    ErrorCode.REFUND_TOO_LARGE,
)


def create_payment(
    call: IdempotentCall,
    request: PaymentRequest,
    *,
    request_id: str | None = None,
    original_id: str | None = None,
) -> FunctionResult:
    """Execute a transfer, pay the money request `request_id`, or refund `original_id`."""
    to_id, to_phone = split_user_reference(request.to)
    # Consumed first, because a 201 discloses whether a number is registered just as a 404 does.
    consume_phone_lookup(to_phone)

    def submit_order(pin_state: PinState | None) -> FunctionResult:
        order = PaymentOrder(
            user_id=call.user_id,
            session_id=call.session_id,
            key=call.key,
            fingerprint=call.fingerprint,
            pin_state=pin_state,
            to_id=to_id,
            to_phone=to_phone,
            to_card_id=request.to_card_id,
            request_id=request_id,
            original_id=original_id,
            quote_id=request.quote_id,
            card_id=request.card_id,
            amount_minor=request.amount_minor,
            currency=request.currency,
            note=request.note or None,
        )
        return get_group_committer().submit_order(order)

    return call_with_pin(call.user_id, request.pin, submit_order)
