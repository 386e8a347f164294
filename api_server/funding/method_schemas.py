"""Payment method schemas, which normalize account numbers and bank codes."""

import re
from collections.abc import Callable
from typing import Any

from babel import Locale
from marshmallow import Schema, ValidationError, fields, post_load, validate, validates_schema
from stdnum.us import rtn

from api_server.funding.account_numbers import (
    parse_account_number,
    parse_iban,
    remove_separators,
    resolve_bank_account,
)
from api_server.funding.records import PaymentMethodRequest, PaymentMethodUpdate
from api_server.web.fields import Currency, Id, Text, Time, build_field_metadata
from api_server.web.schemas import RequestSchema

# For each kind: its required fields, and its optional fields.
FIELDS_BY_KIND = {
    "iban": ({"iban", "holder_name"}, {"currency", "bank_code"}),
    "bank_account": ({"account_number", "bank_code", "holder_name", "currency"}, {"country"}),
    "us_bank": ({"account_number", "routing_number", "holder_name"}, {"account_type", "currency"}),
    "card": ({"provider_card_id"}, {"currency"}),
}


def _parse_routing_number(text: str) -> str:
    if not rtn.is_valid(text := remove_separators(text)):
        raise ValidationError("Not a routing number: nine digits, of which the last is a check.")
    return str(rtn.compact(text))


def _parse_code(text: str) -> str:
    if not re.fullmatch("[A-Z0-9]{2,34}", code := remove_separators(text)):
        raise ValidationError("Must be 2 to 34 letters and digits.")
    return code


def _parse_country(text: str) -> str:
    if not ((code := remove_separators(text)).isalpha() and code in Locale("en").territories):
        raise ValidationError("Not a two-letter country code, such as US.")
    return code


def _validate_holder_name(name: str) -> None:
    """Reject a name that a spreadsheet would evaluate as a formula."""
    if not re.match(r"['\u2018\u2019(]?[^\W_]", name):
        raise ValidationError("Must start with a letter or digit, or an apostrophe before one.")


class _CodeField(fields.String):
    def __init__(self, parse: Callable[[str], str], description: str, example: str) -> None:
        super().__init__(metadata=build_field_metadata(description, example))
        self._parse = parse

    def _deserialize(self, value: Any, attr: str | None, data: Any, **kwargs: Any) -> str:
        return self._parse(super()._deserialize(value, attr, data, **kwargs)[:100])


def _build_label_field() -> Text:
    return Text("Your name for it.", "Salary account", length_max=40)


class NewPaymentMethod(RequestSchema):
    """Which fields apply depends on `kind`."""

    model = PaymentMethodRequest

    kind = fields.String(
        required=True,
        validate=validate.OneOf(list(FIELDS_BY_KIND)),
        metadata=build_field_metadata(
            " ".join(
                f"`{kind}` needs {', '.join(f'`{name}`' for name in sorted(required))}."
                for kind, (required, _) in FIELDS_BY_KIND.items()
            ),
            "iban",
        ),
    )
    label = _build_label_field()
    currency = Currency("What the account is paid in. For an IBAN the default is EUR.")
    holder_name = Text("As the bank has it.", "Ada Example", length_max=70)
    iban = _CodeField(parse_iban, "With or without spaces.", "DE89 3704 0044 0532 0130 00")
    account_number = _CodeField(
        parse_account_number, "Of a bank account, never of a card.", "0012345678"
    )
    bank_code = _CodeField(_parse_code, "A BIC, sort code, IFSC or the like.", "HDFC0001234")
    country = _CodeField(
        _parse_country, "The bank's. Default: that of the IBAN, BIC, IFSC or currency.", "IN"
    )
    routing_number = _CodeField(_parse_routing_number, "The bank's ABA number.", "011000015")
    account_type = fields.String(
        validate=validate.OneOf(["checking", "savings"]),
        metadata=build_field_metadata("Default: checking."),
    )
    provider_card_id = Id("The `cardID` that the provider gave for a card session.")

    @validates_schema
    def _validate_kind_fields(self, payload: dict[str, Any], **_: Any) -> None:
        required, optional = FIELDS_BY_KIND[kind := payload["kind"]]
        errors = {name: [f"Needed for kind `{kind}`."] for name in required - payload.keys()}
        for name in payload.keys() - required - optional - {"kind", "label"}:
            errors[name] = [f"Does not apply to kind `{kind}`."]
        if errors:
            raise ValidationError(errors)

    @post_load(pass_original=True)
    def _normalize_account(
        self, payload: dict[str, Any], original: dict[str, Any], **_: Any
    ) -> dict[str, Any]:
        if payload["kind"] not in ("iban", "bank_account"):
            return payload
        # The raw text is needed because a hyphen is significant in a Czech account number.
        account = resolve_bank_account(payload, original.get("account_number", ""))
        payload.pop("account_number", None)
        return payload | account

    holder_name.validators.append(_validate_holder_name)


class PaymentMethodChange(RequestSchema):
    model = PaymentMethodUpdate

    label = _build_label_field()
    is_default = fields.Boolean(
        validate=validate.Equal(True, error="To change the default, make another method it."),
        metadata=build_field_metadata("Make it the default in its currency.", True),
    )


class MethodInBrief(Schema):
    id = Id("The payment method.", required=True)
    kind = fields.String(required=True, validate=validate.OneOf(list(FIELDS_BY_KIND)))
    last_digits = fields.String(
        required=True, metadata=build_field_metadata("Of its number.", "3000")
    )


class PaymentMethod(MethodInBrief):
    rail = fields.String(
        required=True, metadata=build_field_metadata("The rail that it belongs to.", "bank")
    )
    label = fields.String(
        required=True, metadata=build_field_metadata("Your name for it.", "Salary account")
    )
    currency = Currency(required=True)
    status = fields.String(
        required=True,
        validate=validate.OneOf(["unverified", "ready", "unusable"]),
        metadata=build_field_metadata(
            "Only a `ready` method can be used. Remove an `unusable` one.", "ready"
        ),
    )
    is_default = fields.Boolean(
        required=True, metadata=build_field_metadata("In its currency.", True)
    )
    can_deposit = fields.Boolean(
        required=True, metadata=build_field_metadata("Money can be drawn from it.")
    )
    can_withdraw = fields.Boolean(
        required=True, metadata=build_field_metadata("Money can be sent to it.")
    )
    created_at = Time("When it was added.", required=True)
