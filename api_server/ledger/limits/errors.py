from shared.error_codes import ErrorCode

# The error codes of the sender's limit checks.
SENDING_LIMIT_ERRORS = (
    ErrorCode.PAYMENT_LIMIT_EXCEEDED,
    ErrorCode.DAILY_LIMIT_EXCEEDED,
    ErrorCode.MONTHLY_LIMIT_EXCEEDED,
    ErrorCode.LIMITS_UNAVAILABLE,
    ErrorCode.ACCOUNT_FROZEN,
    ErrorCode.DEBT_OUTSTANDING,
    ErrorCode.PAYMENTS_STOPPED,
    ErrorCode.ACCOUNT_UNDER_REVIEW,
)
