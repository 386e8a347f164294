"""The deployment's public configuration."""

from dataclasses import dataclass

from marshmallow import Schema, fields

from api_server.funding.rail_interface import get_rails
from api_server.infrastructure.brand import BrandSettings
from api_server.infrastructure.brand_assets import DEFAULT_COLOR
from api_server.web.authentication import Access
from api_server.web.fields import build_field_metadata
from api_server.web.routing import Routes
from shared.context import get_settings

LANGUAGES = ("en",)
LOGO_PATH = "/app/icon-512.png"

routes = Routes("config", "The wallet's brand, support contact and features.")


def _build_text_field(description: str, example: str, *, allow_none: bool = True) -> fields.String:
    metadata = build_field_metadata(description, example)
    return fields.String(required=True, allow_none=allow_none, metadata=metadata)


class Brand(Schema):
    name = _build_text_field("The wallet's name.", "Payzer", allow_none=False)
    legal_name = _build_text_field("Its operator.", "Example Wallet Ltd", allow_none=False)
    color = _build_text_field("Its main colour.", DEFAULT_COLOR, allow_none=False)
    logo_url = _build_text_field("A square PNG, on this origin.", LOGO_PATH, allow_none=False)


class SupportContact(Schema):
    url = _build_text_field("A help page.", "https://example.com/help")
    email = _build_text_field("An email address.", "help@example.com")
    phone = _build_text_field("A phone number.", "+1 202 555 0100")


class LegalLinks(Schema):
    terms_url = _build_text_field("The terms of service.", "https://example.com/terms")
    privacy_url = _build_text_field("The privacy notice.", "https://example.com/privacy")


class Config(Schema):
    brand = fields.Nested(Brand, required=True)
    support = fields.Nested(SupportContact, required=True)
    legal = fields.Nested(LegalLinks, required=True)
    languages = fields.List(
        fields.String(), required=True, metadata=build_field_metadata("BCP 47 tags.", ["en"])
    )
    features = fields.List(
        fields.String(),
        required=True,
        metadata=build_field_metadata(
            "Those that are configured: `deposits`, `withdrawals`, and `rail_` with a rail's name.",
            ["deposits", "rail_bank", "withdrawals"],
        ),
    )


@dataclass(frozen=True, slots=True)
class PublicConfig:
    brand: dict[str, str]
    support: dict[str, str | None]
    legal: dict[str, str | None]
    languages: tuple[str, ...]
    features: list[str]


@routes.declare_route("GET /v1/config", Access.PUBLIC, response=Config)
def get_config() -> PublicConfig:
    """Read the wallet's brand, support contact, legal links, languages and enabled features."""
    settings, rails = get_settings(BrandSettings), get_rails().values()
    return PublicConfig(
        brand={
            "name": settings.brand_name,
            "legal_name": settings.issuer_name,
            "color": settings.brand_color or DEFAULT_COLOR,
            "logo_url": LOGO_PATH,
        },
        support={
            "url": settings.support_url or None,
            "email": settings.support_email or None,
            "phone": settings.support_phone or None,
        },
        legal={
            "terms_url": settings.terms_url or None,
            "privacy_url": settings.privacy_url or None,
        },
        languages=LANGUAGES,
        features=sorted(
            {f"{direction}s" for rail in rails for direction in rail.directions}
            | {f"rail_{rail.name}" for rail in rails}
        ),
    )
