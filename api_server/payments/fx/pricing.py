"""Staff changes to prices. One person may raise a price; any other change is a proposal."""

from dataclasses import asdict, replace

from api_server.identity.staff.proposals import Proposal
from api_server.payments.fx import queries
from api_server.payments.fx.models import Price, PriceScope
from api_server.web.codes import parse_country_pattern, parse_currency_pattern


def parse_scope(from_currency: str, to_currency: str, to_country: str) -> PriceScope:
    return PriceScope(
        from_currency=parse_currency_pattern(from_currency),
        to_currency=parse_currency_pattern(to_currency),
        to_country=parse_country_pattern(to_country),
    )


def build_price(
    scope: PriceScope,
    margin_bps: int | None = None,
    fee_bps: int | None = None,
    fee_fixed_minor: int | None = None,
) -> Price:
    """A component that is None keeps the value that applies to `scope` now."""
    price = queries.get_effective_price(scope)
    return replace(
        price,
        margin_bps=price.margin_bps if margin_bps is None else margin_bps,
        fee_bps=price.fee_bps if fee_bps is None else fee_bps,
        fee_fixed_minor=price.fee_fixed_minor if fee_fixed_minor is None else fee_fixed_minor,
    )


def build_price_proposal(price: Price, reason: str) -> Proposal:
    return Proposal("set_price", asdict(price), reason)


def build_price_removal_proposal(scope: PriceScope, reason: str) -> Proposal:
    return Proposal("unset_price", asdict(scope), reason)
