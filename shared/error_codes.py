"""Every error code. Each has one name in SQL, Python, JSON and the docs."""

from enum import StrEnum
from typing import Self


class ErrorCode(StrEnum):
    """A stable code, with its HTTP status and its default `detail`."""

    status: int
    detail: str

    def __new__(cls, value: str, status: int = 0, detail: str = "") -> Self:
        member = str.__new__(cls, value)
        member._value_, member.status, member.detail = value, status, detail
        return member

    BAD_REQUEST = ("bad_request", 400, "The request is not well-formed HTTP.")
    IDEMPOTENCY_KEY_REQUIRED = (
        "idempotency_key_required",
        400,
        "Send an `Idempotency-Key` header of 1 to 255 printable ASCII characters, such as a UUID.",
    )
    MALFORMED_JSON = ("malformed_json", 400, "The body is not valid JSON.")
    BAD_SIGNATURE = ("bad_signature", 401, "The webhook's signature is missing or wrong.")
    CODE_INVALID = (
        "code_invalid",
        401,
        "The code is wrong, used or expired, or was guessed at too often.",
    )
    SESSION_ENDED = ("session_ended", 401, "This session has ended. Log in again.")
    TOKEN_EXPIRED = ("token_expired", 401, "The access token has expired. Refresh it.")
    UNAUTHENTICATED = (
        "unauthenticated",
        401,
        "Send a valid access token as `Authorization: Bearer`.",
    )
    ACCOUNT_FROZEN = (
        "account_frozen",
        403,
        "This account may not send money at the moment. Contact support.",
    )
    ACCOUNT_UNDER_REVIEW = (
        "account_under_review",
        403,
        "This account is under review, and cannot do this until that ends.",
    )
    CROSS_ORIGIN = (
        "cross_origin",
        403,
        "Only a page on the API's own origin may use the session cookie.",
    )
    DEBT_OUTSTANDING = (
        "debt_outstanding",
        403,
        "A returned deposit left a debt. Add money to repay it first.",
    )
    NO_PLAY_MONEY = ("no_play_money", 403, "This is a live database, which takes no play money.")
    NOT_REFUNDABLE = (
        "not_refundable",
        403,
        "Only a payment that you received from another user can be refunded.",
    )
    NOT_YOUR_TURN = (
        "not_your_turn",
        403,
        "Only the person asked may pay or decline, and only the asker may cancel.",
    )
    PIN_INCORRECT = ("pin_incorrect", 403, "The PIN is wrong.")
    PIN_REQUIRED = ("pin_required", 403, "This payment needs your PIN.")
    PIN_RESET_UNAPPROVED = (
        "pin_reset_unapproved",
        403,
        "Our staff must approve this reset. Contact support.",
    )
    CARD_NOT_FOUND = ("card_not_found", 404, "You have no such open card.")
    NOT_FOUND = ("not_found", 404, "There is no such thing, or it is not yours.")
    NOT_REGISTERED = (
        "not_registered",
        404,
        "This number has no account. Sign up with the same code.",
    )
    PAYMENT_METHOD_NOT_FOUND = (
        "payment_method_not_found",
        404,
        "You have no such payment method, or none in this currency.",
    )
    PIN_RESET_NOT_FOUND = (
        "pin_reset_not_found",
        404,
        "No PIN reset is under way: it was never begun, or it has ended.",
    )
    QUOTE_NOT_FOUND = ("quote_not_found", 404, "You have no such quote.")
    RECIPIENT_NOT_FOUND = (
        "recipient_not_found",
        404,
        "There is no such account.",
    )
    METHOD_NOT_ALLOWED = ("method_not_allowed", 405, "This path does not take that method.")
    REQUEST_TIMEOUT = ("request_timeout", 408, "That took too long to send. Check your connection.")
    ACCOUNT_NOT_EMPTY = (
        "account_not_empty",
        409,
        "Your cards still hold money. Send or withdraw it first.",
    )
    ALREADY_REGISTERED = ("already_registered", 409, "This number already has an account.")
    AUTHORIZATION_TERMS_CHANGED = (
        "authorization_terms_changed",
        409,
        "The authorization's terms have changed. Read them again.",
    )
    BALANCE_CHANGED = (
        "balance_changed",
        409,
        "The card holds a different amount. Check its balance and try again.",
    )
    BALANCE_MOVABLE = (
        "balance_movable",
        409,
        "Only a balance that is too small to move to another of your cards can be given up.",
    )
    CARD_NOT_EMPTY = (
        "card_not_empty",
        409,
        "The card still holds money. Move it to another card first.",
    )
    DEBIT_AUTHORIZATION_REQUIRED = (
        "debit_authorization_required",
        409,
        "Accept this bank account's debit authorization first.",
    )
    FUNDING_UNDER_WAY = (
        "funding_under_way",
        409,
        "The money is already on its way, so this cannot be cancelled.",
    )
    FUNDING_UNFINISHED = (
        "funding_unfinished",
        409,
        "A deposit, hold, withdrawal or debt is open. Wait, cancel or repay.",
    )
    IDEMPOTENCY_KEY_CANCELLED = (
        "idempotency_key_cancelled",
        409,
        "This `Idempotency-Key` was cancelled. Nothing was done.",
    )
    LAST_CARD = (
        "last_card",
        409,
        "This is your only card. Open another first, or close the account.",
    )
    NOTHING_TO_REVIEW = (
        "nothing_to_review",
        409,
        "This account is not under review and inherits no limits.",
    )
    PAYMENT_METHOD_DISPUTED = (
        "payment_method_disputed",
        409,
        "A deposit from this card or account was disputed. Use another.",
    )
    PAYMENT_METHOD_EXISTS = (
        "payment_method_exists",
        409,
        "You have already added this account or card.",
    )
    PAYMENT_METHOD_NOT_READY = (
        "payment_method_not_ready",
        409,
        "That card or account is not verified, or can no longer be used.",
    )
    PIN_RESET_WAITING = (
        "pin_reset_waiting",
        409,
        "The reset's waiting period has not ended.",
    )
    PRIMARY_CARD_NEEDED = (
        "primary_card_needed",
        409,
        "One card must be primary. Make another one primary instead.",
    )
    QUOTE_USED = ("quote_used", 409, "The quote has already been paid.")
    REQUEST_NOT_PENDING = (
        "request_not_pending",
        409,
        "The request has already been paid, declined, cancelled or expired.",
    )
    TOO_MANY_CARDS = ("too_many_cards", 409, "You already have three open cards. Close one first.")
    TOO_MANY_DEPOSITS_PENDING = (
        "too_many_deposits_pending",
        409,
        "You have too many deposits pending. Pay or cancel one.",
    )
    TOO_MANY_PAYMENT_METHODS = (
        "too_many_payment_methods",
        409,
        "You have the most payment methods allowed. Remove one.",
    )
    TOO_MANY_REQUESTS_PENDING = (
        "too_many_requests_pending",
        409,
        "You already have the most open requests to this person.",
    )
    BODY_TOO_LARGE = ("body_too_large", 413, "That is too large to send.")
    PICTURE_TYPE_UNSUPPORTED = (
        "picture_type_unsupported",
        415,
        "The file is not a JPEG, PNG, WebP, AVIF or HEIC picture.",
    )
    UNSUPPORTED_MEDIA_TYPE = ("unsupported_media_type", 415, "Send the body as `application/json`.")
    AMOUNT_TOO_LARGE = (
        "amount_too_large",
        422,
        "The converted amount is larger than any payment can be.",
    )
    AMOUNT_TOO_SMALL = (
        "amount_too_small",
        422,
        "After the fee and conversion, nothing would arrive.",
    )
    BALANCE_LIMIT_EXCEEDED = (
        "balance_limit_exceeded",
        422,
        "With your pending deposits, this would pass what you may hold.",
    )
    BATCH_REJECTED = ("batch_rejected", 422, "No transfer of this batch was made. See `results`.")
    CONVERSION_LIMIT_EXCEEDED = (
        "conversion_limit_exceeded",
        422,
        "This would pass what you may convert in 24 hours or 30 days.",
    )
    CORRIDOR_CLOSED = (
        "corridor_closed",
        422,
        "The operator has stopped this conversion or destination.",
    )
    COUNTRY_NOT_SERVED = (
        "country_not_served",
        422,
        "This wallet is not offered in that number's country.",
    )
    CURRENCY_NOT_SERVED = ("currency_not_served", 422, "This wallet does not offer that currency.")
    DAILY_LIMIT_EXCEEDED = (
        "daily_limit_exceeded",
        422,
        "This would pass what you may send in 24 hours.",
    )
    DEPOSIT_LIMIT_EXCEEDED = (
        "deposit_limit_exceeded",
        422,
        "This exceeds a new account's cap on card and debit deposits.",
    )
    IDEMPOTENCY_KEY_REUSED = (
        "idempotency_key_reused",
        422,
        "This `Idempotency-Key` was already used for another request.",
    )
    INSUFFICIENT_FUNDS = ("insufficient_funds", 422, "The card does not hold enough.")
    INVALID_REQUEST = (
        "invalid_request",
        422,
        "Something is missing or wrong.",
    )
    MONTHLY_LIMIT_EXCEEDED = (
        "monthly_limit_exceeded",
        422,
        "This would pass what you may send in 30 days.",
    )
    NO_CARD_IN_CURRENCY = ("no_card_in_currency", 422, "You have no open card in that currency.")
    PAYMENT_LIMIT_EXCEEDED = (
        "payment_limit_exceeded",
        422,
        "This is more than you may send in one payment.",
    )
    PAYMENT_METHOD_UNFIT = (
        "payment_method_unfit",
        422,
        "That card or account cannot be used for this kind of payment or currency.",
    )
    PAYOUT_COUNTRY_NOT_SERVED = (
        "payout_country_not_served",
        422,
        "This wallet does not pay out to accounts in that country.",
    )
    PHONE_NOT_MOBILE = (
        "phone_not_mobile",
        422,
        "That is not a mobile number, so it cannot take SMS.",
    )
    PHONE_OPTED_OUT = (
        "phone_opted_out",
        422,
        "This number replied STOP to our SMS. Reply START, then try again.",
    )
    PHONE_UNREACHABLE = (
        "phone_unreachable",
        422,
        "The SMS provider cannot deliver to this number.",
    )
    PICTURE_DAMAGED = ("picture_damaged", 422, "The picture is damaged or cut short.")
    PICTURE_TOO_LARGE = (
        "picture_too_large",
        422,
        "The picture has too many pixels.",
    )
    PIN_TOO_SIMPLE = (
        "pin_too_simple",
        422,
        "That PIN is too easy to guess. Avoid repeated digits and sequences.",
    )
    PROVIDER_REFUSED = (
        "provider_refused",
        422,
        "The payment provider declined this.",
    )
    QUOTE_EXPIRED = (
        "quote_expired",
        422,
        "The quote has expired, or the rate has moved. Get a new one.",
    )
    QUOTE_MISMATCH = (
        "quote_mismatch",
        422,
        "The quote was made for another card, request or refund.",
    )
    QUOTE_REQUIRED = (
        "quote_required",
        422,
        "This payment needs a currency conversion. Get a quote for it first.",
    )
    RAIL_UNAVAILABLE = (
        "rail_unavailable",
        422,
        "That way to deposit or withdraw is not offered in this currency.",
    )
    RATE_UNAVAILABLE = (
        "rate_unavailable",
        422,
        "There is no usable exchange rate for that currency at the moment.",
    )
    RECIPIENT_UNAVAILABLE = (
        "recipient_unavailable",
        422,
        "The recipient cannot take this payment.",
    )
    REFUND_TOO_LARGE = (
        "refund_too_large",
        422,
        "That is more than is left of this payment after its refunds.",
    )
    REPAYMENT_TOO_LARGE = ("repayment_too_large", 422, "That is more than is left of the debt.")
    SAME_CARD = ("same_card", 422, "The money is already on that card.")
    SELF_BLOCK = ("self_block", 422, "That is you, and you cannot block yourself.")
    SELF_PAYMENT = (
        "self_payment",
        422,
        "That is you. Move money between your own cards instead.",
    )
    VERIFICATION_FAILED = (
        "verification_failed",
        422,
        "Those are not the two amounts. Each pair allows three tries.",
    )
    PIN_LOCKED = ("pin_locked", 429, "Too many wrong PINs. Try again later.")
    RATE_LIMITED = ("rate_limited", 429, "Too many requests. Try again later.")
    INTERNAL_ERROR = (
        "internal_error",
        500,
        "Something went wrong on our side.",
    )
    ACCOUNT_BUSY = (
        "account_busy",
        503,
        "An account involved is busy. Nothing was done; try again shortly.",
    )
    CLOCK_UNCONFIRMED = (
        "clock_unconfirmed",
        503,
        "The database's clock has jumped, so nothing is done until it is corrected, or the "
        "operator runs `payzer clock accept`.",
    )
    DEPENDENCY_DOWN = (
        "dependency_down",
        503,
        "A service that this needs is down.",
    )
    LIMITS_UNAVAILABLE = (
        "limits_unavailable",
        503,
        "This currency has never had a rate, so its limits cannot be valued.",
    )
    OUTCOME_UNKNOWN = (
        "outcome_unknown",
        503,
        "The database connection was lost, so this may or may not have happened. Retry with the"
        " same `Idempotency-Key`.",
    )
    OVERLOADED = ("overloaded", 503, "The server is too busy. Nothing was done; try again shortly.")
    PAYMENTS_STOPPED = (
        "payments_stopped",
        503,
        "The operator has paused all payments. Nothing was done.",
    )
    PICTURES_UNAVAILABLE = (
        "pictures_unavailable",
        503,
        "Pictures cannot be saved at the moment. Try again shortly.",
    )
    PROVIDER_DOWN = (
        "provider_down",
        503,
        "The payment provider cannot be reached. Try again shortly.",
    )
    PROXY_NOT_CONFIGURED = (
        "proxy_not_configured",
        503,
        "This request came through a proxy, but `PAYZER_TRUSTED_PROXIES` is not set, so all "
        "clients would share one rate limit. The operator must set it to the number of proxies.",
    )
    RAIL_STOPPED = (
        "rail_stopped",
        503,
        "This way to deposit or withdraw is paused. Nothing was done.",
    )
    SMS_UNAVAILABLE = (
        "sms_unavailable",
        503,
        "Codes cannot be sent at the moment. Try again shortly.",
    )
