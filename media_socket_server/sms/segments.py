"""Counts an SMS's segments, the unit in which Twilio limits its rate and bills."""

_GSM_BASIC = frozenset(
    "@£$¥èéùìòÇ\nØø\rÅåΔ_ΦΓΛΩΠΨΣΘΞÆæßÉ !\"#¤%&'()*+,-./0123456789:;<=>?"
    "¡ABCDEFGHIJKLMNOPQRSTUVWXYZÄÖÑÜ§¿abcdefghijklmnopqrstuvwxyzäöñüà"
)
_GSM_EXTENSION = frozenset("\f^{}\\[~]|€")


def count_segments(body: str) -> int:
    """One character outside GSM-7 switches all of `body` to UCS-2."""
    if set(body) <= _GSM_BASIC | _GSM_EXTENSION:
        single_size, multipart_size = 160, 153
        widths = [2 if character in _GSM_EXTENSION else 1 for character in body]
    else:
        single_size, multipart_size = 70, 67
        widths = [2 if ord(character) > 0xFFFF else 1 for character in body]
    if sum(widths) <= single_size:
        return 1
    # A two-unit character is never split between segments.
    segment_count, used_units = 1, 0
    for width in widths:
        if used_units + width > multipart_size:
            segment_count, used_units = segment_count + 1, 0
        used_units += width
    return segment_count
