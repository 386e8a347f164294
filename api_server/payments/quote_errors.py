from shared.error_codes import ErrorCode

# The error codes of any payment that executes a quote.
QUOTED_PAYMENT_ERRORS = (
    ErrorCode.QUOTE_NOT_FOUND,
    ErrorCode.QUOTE_EXPIRED,
    ErrorCode.QUOTE_USED,
    ErrorCode.QUOTE_MISMATCH,
    ErrorCode.CORRIDOR_CLOSED,
    ErrorCode.CURRENCY_NOT_SERVED,
    ErrorCode.CONVERSION_LIMIT_EXCEEDED,
)
