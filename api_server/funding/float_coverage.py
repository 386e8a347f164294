"""Compares the operator's cash with its liabilities to customers."""

from collections import Counter, defaultdict
from typing import NamedTuple

from api_server.funding import queries
from api_server.funding.rail_interface import get_rails

_LIABILITY_HOLDERS = ("cards", "escrow", "holds", "unclaimed", "faucet")


class FloatCoverage(NamedTuple):
    currency: str
    bank_minor: int
    moov_minor: int
    # Coins, at the value that they were credited at. They are not cash until they are sold.
    coins_minor: int
    # Cards, holds and unclaimed credits, without the sandbox's test funds.
    owed_minor: int
    # Owed to the operator by users.
    debts_minor: int

    @property
    def cash_minor(self) -> int:
        return self.bank_minor + self.moov_minor

    @property
    def surplus_minor(self) -> int:
        """Negative if liabilities exceed cash."""
        return self.cash_minor - self.owed_minor


def get_float_coverage(*, query_providers: bool = False) -> list[FloatCoverage]:
    """Bank cash is from the last statement; Moov's is from the ledger, unless `query_providers`."""
    holdings: dict[str, Counter[str]] = defaultdict(Counter)
    for holding in queries.list_holdings():
        holdings[holding.currency][holding.holder] = int(holding.amount_minor)
    for rail in get_rails().values():
        if query_providers or not rail.return_window:
            for currency, amount_minor in rail.get_cash_balances().items():
                holdings[currency][f"clearing_{rail.name}"] = -amount_minor
    return [
        FloatCoverage(
            currency,
            -balances["clearing_bank"],
            -balances["clearing_moov"],
            -balances["clearing_crypto"],
            max(sum(balances[holder] for holder in _LIABILITY_HOLDERS), 0),
            -balances["debts"],
        )
        for currency, balances in sorted(holdings.items())
        if any(balances.values())
    ]
