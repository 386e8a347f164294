"""The rule for new PINs. It never applies to an existing one."""

from shared.error_codes import ErrorCode
from shared.errors import ApiError

# Each wraps around, as in 890123.
_DIGIT_SEQUENCES = ("0123456789" * 2, "9876543210" * 2)
_BLOCK_LENGTHS = (1, 2, 3)


def require_nontrivial_pin(pin: str) -> None:
    """Raise `pin_too_simple` for a repeated block (111111, 121212, 123123), two runs of one digit
    (111222) or consecutive digits (123456, 654321)."""
    if (
        any(pin == pin[:length] * (len(pin) // length) for length in _BLOCK_LENGTHS)
        or pin == pin[0] * 3 + pin[-1] * 3
        or any(pin in sequence for sequence in _DIGIT_SEQUENCES)
    ):
        raise ApiError(ErrorCode.PIN_TOO_SIMPLE)
