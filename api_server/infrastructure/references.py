"""Parses the references that `core.get_reference` produces."""

import re
import unicodedata

_REFERENCE = re.compile(r"(?:REF(?:ERENCE)?)?(RF[0-9]{14}|[0-9A-F]{8})")
# References contain none of these letters, so each is a misread digit.
_MISREAD_DIGITS = str.maketrans("OIL", "011")


def parse_reference(text: str) -> str | None:
    """Return the reference in `text`, ignoring case, separators and a leading "Ref", or None."""
    compact_text = re.sub(r"[\s.:#-]", "", unicodedata.normalize("NFKC", text)).upper()
    match = _REFERENCE.fullmatch(compact_text.translate(_MISREAD_DIGITS))
    return match[1] if match else None
