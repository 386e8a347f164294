from dataclasses import dataclass

from flask import request
from marshmallow import Schema, fields, validate

from api_server.funding.checks import schedule_check
from api_server.funding.method_schemas import PaymentMethod
from api_server.funding.rails.moov import authorizations, cards, sources
from api_server.funding.rails.moov.settings import MoovSettings
from api_server.funding.records import PaymentMethodRecord
from api_server.funding.routes import PROVIDER_ERRORS
from api_server.funding.tables import fundings
from api_server.funding.webhooks import WEBHOOK_ERRORS, extract_id, require_signature
from api_server.web.authentication import Access, get_principal
from api_server.web.fields import Time, build_field_metadata, is_id
from api_server.web.routing import Routes, read_body
from api_server.web.schemas import RequestSchema
from shared.context import get_settings
from shared.error_codes import ErrorCode

routes = Routes("moov", "US bank accounts and cards.")


@dataclass(frozen=True, slots=True)
class VerificationRequest:
    amounts_minor: list[int]


@dataclass(frozen=True, slots=True)
class AcceptanceRequest:
    terms_digest: str


class Verification(RequestSchema):
    model = VerificationRequest

    amounts_minor = fields.List(
        fields.Integer(strict=True, validate=validate.Range(0, 99)),
        required=True,
        validate=validate.Length(equal=2),
        metadata=build_field_metadata("The two micro-deposit amounts, in cents.", [18, 21]),
    )


class CardSession(Schema):
    script_url = fields.String(
        required=True, metadata=build_field_metadata("Moov.js, for the hosted card form.")
    )
    url = fields.String(
        required=True,
        metadata=build_field_metadata("Takes a raw card number. It needs a PCI attestation."),
    )
    account_id = fields.String(required=True, metadata=build_field_metadata("Yours, at Moov."))
    access_token = fields.String(
        required=True, metadata=build_field_metadata("It can only add a card there.")
    )
    expires_at = Time("When the token expires.", required=True)
    recovered_methods = fields.List(
        fields.Nested(PaymentMethod),
        required=True,
        metadata=build_field_metadata(
            "Cards that Moov had stored in an earlier session, and that are now added."
        ),
    )


class DebitAuthorizationAcceptance(RequestSchema):
    model = AcceptanceRequest

    terms_digest = fields.String(
        required=True,
        validate=validate.Length(equal=64),
        metadata=build_field_metadata(
            "The SHA-256 of `terms`, which identifies the text that was shown."
        ),
    )


class DebitAuthorization(DebitAuthorizationAcceptance):
    terms = fields.String(
        required=True, metadata=build_field_metadata("The text to show to the user, in full.")
    )
    accepted_at = Time("Null until accepted, and once revoked.", required=True, allow_none=True)


@routes.declare_route(
    "POST /v1/payment-methods/<id:method_id>/verify",
    Access.USER,
    body=Verification,
    response=PaymentMethod,
    errors=[*PROVIDER_ERRORS, ErrorCode.VERIFICATION_FAILED, ErrorCode.PAYMENT_METHOD_NOT_READY],
)
def verify_payment_method(body: VerificationRequest, method_id: str) -> PaymentMethodRecord:
    """Prove that a `us_bank` account is yours. Idempotent."""
    return sources.verify_micro_deposits(get_principal().user_id, method_id, body.amounts_minor)


@routes.declare_route(
    "POST /v1/payment-methods/<id:method_id>/micro-deposits",
    Access.USER,
    response=PaymentMethod,
    errors=[
        *PROVIDER_ERRORS,
        ErrorCode.PAYMENT_METHOD_UNFIT,
        ErrorCode.PAYMENT_METHOD_NOT_READY,
        ErrorCode.PAYMENT_METHOD_DISPUTED,
    ],
)
def resend_micro_deposits(method_id: str) -> PaymentMethodRecord:
    """Get two new amounts after the last two expired or three attempts failed. Idempotent."""
    return sources.resend_micro_deposits(get_principal().user_id, method_id)


@routes.declare_route(
    "GET /v1/payment-methods/<id:method_id>/debit-authorization",
    Access.USER,
    response=DebitAuthorization,
    errors=[ErrorCode.PAYMENT_METHOD_UNFIT],
)
def get_debit_authorization(method_id: str) -> authorizations.Authorization:
    """Read the terms under which a `us_bank` account is debited, and when you accepted them."""
    return authorizations.get_authorization(get_principal().user_id, method_id)


@routes.declare_route(
    "PUT /v1/payment-methods/<id:method_id>/debit-authorization",
    Access.USER,
    body=DebitAuthorizationAcceptance,
    response=DebitAuthorization,
    errors=[ErrorCode.PAYMENT_METHOD_UNFIT, ErrorCode.AUTHORIZATION_TERMS_CHANGED],
)
def accept_debit_authorization(
    body: AcceptanceRequest, method_id: str
) -> authorizations.Authorization:
    """Authorize ACH debits, which deposits from a `us_bank` account need. Idempotent."""
    return authorizations.accept_authorization(
        get_principal().user_id,
        method_id,
        terms_digest=body.terms_digest,
        session_id=get_principal().session_id,
        ip_address=request.remote_addr or "unknown",
    )


@routes.declare_route(
    "DELETE /v1/payment-methods/<id:method_id>/debit-authorization",
    Access.USER,
    status=204,
    errors=[ErrorCode.PAYMENT_METHOD_UNFIT],
)
def revoke_debit_authorization(method_id: str) -> None:
    """Revoke the authorization. Deposits that have not yet been sent to the bank fail."""
    authorizations.revoke_authorization(get_principal().user_id, method_id)


@routes.declare_route(
    "POST /v1/payment-methods/card-sessions",
    Access.USER,
    status=201,
    response=CardSession,
    errors=PROVIDER_ERRORS,
)
def open_card_session() -> cards.CardSessionGrant:
    """Get a token for Moov's hosted card form. Then add the form's `cardID` as a method."""
    return cards.open_card_session(get_principal().user_id, request.origin)


@routes.declare_route(
    "POST /v1/webhooks/moov",
    Access.PUBLIC,
    status=204,
    errors=[*WEBHOOK_ERRORS, ErrorCode.PROVIDER_DOWN],
)
def take_moov_event() -> None:
    """For Moov. Its signature does not cover the body, so an event only triggers a read."""
    message = "|".join(
        request.headers.get(name, "") for name in ("X-Timestamp", "X-Nonce", "X-Webhook-ID")
    )
    secret = get_settings(MoovSettings).moov_webhook_secret
    require_signature(secret, message.encode(), "sha512", request.headers.get("X-Signature", ""))
    event = read_body()
    if (funding_id := extract_id(event, "data", "foreignID")) and is_id(funding_id):
        schedule_check("moov", fundings.c.id == funding_id)
    elif transfer_id := extract_id(event, "data", "transferID"):
        schedule_check("moov", fundings.c.provider_id == transfer_id)
    elif source_id := extract_id(event, "data", "bankAccountID"):
        sources.refresh_bank_account(source_id)
