"""Currency exponents and amount formatting. No amount passes through a float."""

from decimal import Decimal

from sqlalchemy import select

from api_server.infrastructure import database
from api_server.infrastructure.database.tables import currencies, platform
from shared.context import context_resource


@context_resource
def get_exponents() -> dict[str, int]:
    """Return each currency's number of decimals, which is immutable in the database."""
    rows = database.fetch_all(select(currencies.c.code, currencies.c.exponent))
    return {currency.code: currency.exponent for currency in rows}


@context_resource
def get_base_currency() -> str:
    """Return the currency that limits are valued in."""
    return str(database.fetch_all(select(platform.c.base_currency))[0][0])


def convert_to_major_units(amount_minor: int, currency: str) -> Decimal:
    """Convert minor units to major units: 18600 KWD is 18.600."""
    return Decimal(amount_minor).scaleb(-get_exponents()[currency])


def format_amount(amount_minor: int, currency: str) -> str:
    """Format as `KWD 18.600`. Unlike symbols, codes are unambiguous and fit GSM-7."""
    return f"{currency} {convert_to_major_units(amount_minor, currency):,f}"
