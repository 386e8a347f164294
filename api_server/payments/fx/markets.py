"""The currencies and payout countries that the operator serves."""

from collections.abc import Sequence
from dataclasses import asdict

from api_server.identity.staff.proposals import Proposal
from api_server.infrastructure.currencies import get_exponents
from api_server.payments.fx import queries
from api_server.payments.fx.models import MarketChange, MarketKind
from api_server.web.codes import COUNTRY_CODES, parse_country, parse_currency


def list_served_codes(kind: MarketKind) -> list[str]:
    codes = sorted(get_exponents() if kind == "currency" else COUNTRY_CODES)
    return queries.filter_served_codes(kind, codes)


def retire_markets(kind: MarketKind, codes: Sequence[str]) -> None:
    queries.retire_markets(_parse_change(kind, codes))


def build_market_proposal(kind: MarketKind, codes: Sequence[str], reason: str) -> Proposal:
    return Proposal("serve_markets", asdict(_parse_change(kind, codes)), reason)


def _parse_change(kind: MarketKind, codes: Sequence[str]) -> MarketChange:
    parse_code = parse_currency if kind == "currency" else parse_country
    return MarketChange(kind, sorted({parse_code(code) for code in codes}))
