"""Rates, pricing and markets."""

from dataclasses import replace
from decimal import Decimal
from typing import Any

from marshmallow import fields, validate

from api_server.backoffice.forms import Number, Reason, convert_to_minor_units
from api_server.backoffice.pages import ALL_ROLES, FINANCE, Page
from api_server.identity.staff.proposals import Description, Proposal, preview_proposal
from api_server.infrastructure.currencies import get_base_currency
from api_server.payments.fx import markets, pricing, queries
from api_server.payments.fx.models import MARKET_KINDS, MarketKind, Price
from api_server.payments.fx.rate_changes import build_rate_proposal
from api_server.web.codes import ANY
from api_server.web.fields import Currency, Text
from shared.error_codes import ErrorCode
from shared.errors import ApiError

HOURS_MAX = 24 * 366


rates_page = Page("rates", "/rates", ALL_ROLES)


@rates_page.view
def get_rates_context() -> dict[str, Any]:
    rates = queries.list_current_rates()
    return {
        # Unavailable rates sort first.
        "rates": sorted(rates.values(), key=lambda rate: not rate.unavailable_reason),
        "base_rate": rates.get(get_base_currency(), rates["EUR"]),
    }


@rates_page.proposal_action(
    "fix_rate",
    FINANCE,
    currency=Currency(required=True),
    rate=Number(required=True),
    per=Currency(required=True),
    hours=fields.Integer(required=True, validate=validate.Range(1, HOURS_MAX)),
    confirmed=fields.Boolean(load_default=False),
    reason=Reason(),
)
def propose_rate(
    currency: str, rate: Decimal, per: str, hours: int, confirmed: bool, reason: str
) -> Proposal:
    return build_rate_proposal(currency, rate, per, hours, reason, is_confirmed=confirmed)


pricing_page = Page("pricing", "/pricing", ALL_ROLES)


@pricing_page.view
def get_pricing_context() -> dict[str, Any]:
    return {"prices": queries.list_prices(), "any": ANY}


def _build_scope_fields() -> dict[str, Any]:
    return {
        name: Text("A code, or * for any.", ANY, length_max=3, load_default=ANY)
        for name in ("from_currency", "to_currency", "to_country")
    }


def _build_price_fields() -> dict[str, Any]:
    return _build_scope_fields() | {
        "margin_bps": fields.Integer(load_default=None),
        "fee_bps": fields.Integer(load_default=None),
        "fixed_fee": Number(load_default=None),
    }


def _parse_price(
    margin_bps: int | None, fee_bps: int | None, fixed_fee: Decimal | None, **scope: str
) -> Price:
    if margin_bps is None and fee_bps is None and fixed_fee is None:
        raise ApiError(ErrorCode.INVALID_REQUEST, "Enter a margin, a fee or a fixed fee.")
    price = pricing.build_price(pricing.parse_scope(**scope), margin_bps, fee_bps)
    if fixed_fee is None:
        return price
    fee_fixed_minor = convert_to_minor_units(fixed_fee, price.fee_currency) if fixed_fee else 0
    return replace(price, fee_fixed_minor=fee_fixed_minor)


def _describe_price(**form: Any) -> Description:
    return preview_proposal(pricing.build_price_proposal(_parse_price(**form), ""))


@pricing_page.action("raise_price", FINANCE, describe=_describe_price, **_build_price_fields())
def raise_price(**form: Any) -> str:
    if not queries.try_raise_price(_parse_price(**form)):
        raise ApiError(
            ErrorCode.INVALID_REQUEST, "That could lower a price, so it must be proposed."
        )
    return "New quotes use this price."


@pricing_page.proposal_action("set_price", FINANCE, **_build_price_fields(), reason=Reason())
def propose_price(reason: str, **form: Any) -> Proposal:
    return pricing.build_price_proposal(_parse_price(**form), reason)


@pricing_page.proposal_action("unset_price", FINANCE, **_build_scope_fields(), reason=Reason())
def propose_price_removal(reason: str, **scope: str) -> Proposal:
    return pricing.build_price_removal_proposal(pricing.parse_scope(**scope), reason)


markets_page = Page("markets", "/markets", ALL_ROLES)


@markets_page.view
def get_markets_context() -> dict[str, Any]:
    return {"served": {kind: markets.list_served_codes(kind) for kind in MARKET_KINDS}}


def _build_market_fields() -> dict[str, Any]:
    return {
        "kind": fields.String(required=True, validate=validate.OneOf(MARKET_KINDS)),
        "codes": Text("Separated by spaces or commas.", "INR KES", length_max=1000, required=True),
    }


def _split_codes(codes: str) -> list[str]:
    return codes.replace(",", " ").split()


@markets_page.proposal_action("serve_markets", FINANCE, **_build_market_fields(), reason=Reason())
def propose_markets(kind: MarketKind, codes: str, reason: str) -> Proposal:
    return markets.build_market_proposal(kind, _split_codes(codes), reason)


@markets_page.action("retire_markets", FINANCE, **_build_market_fields())
def retire_markets(kind: MarketKind, codes: str) -> str:
    markets.retire_markets(kind, _split_codes(codes))
    return "No longer served."
