import pytest

from api_server.backoffice import labels
from media_socket_server.sms.twilio_gateway import RECIPIENT_ERROR_CODES


@pytest.mark.parametrize(
    ("reason", "expected"),
    [
        ("ach_return_R01", "The bank account had insufficient funds (ACH return code R01)"),
        ("ach_return_R99", "The bank returned it (ACH return code R99)"),
        ("unlisted_reason", "Unlisted reason"),
        (None, ""),
    ],
)
def test_funding_reason_is_explained(reason, expected):
    assert labels.explain_funding_reason(reason) == expected


@pytest.mark.parametrize("code", sorted(RECIPIENT_ERROR_CODES))
def test_recipient_error_code_has_a_specific_explanation(code):
    assert "could not deliver" not in labels.explain_sms_error(f"Twilio error {code}")


def test_validation_error_names_labels_instead_of_fields():
    error = "margin_bps: Not a valid integer. card_id: Missing data for required field."
    expected = "Margin (bps): Not a valid integer. Card: This is required."
    assert labels.replace_field_names(error) == expected
