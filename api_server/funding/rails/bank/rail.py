from collections.abc import Iterator
from dataclasses import asdict
from datetime import UTC, datetime, timedelta

from api_server.funding.rail_interface import (
    DepositInstructions,
    FundingStatusUpdate,
    LinkedPaymentMethod,
    Rail,
)
from api_server.funding.rails.bank import balances
from api_server.funding.rails.bank.settings import BankSettings
from api_server.funding.records import FundingRecord, PaymentMethodRequest
from shared.context import get_settings
from shared.error_codes import ErrorCode
from shared.errors import ApiError

_ROUTE_FIELDS = ("holder_name", "iban", "account_number", "bank_code", "country")


class BankRail(Rail):
    name = "bank"
    method_kinds = ("iban", "bank_account")

    def is_configured(self) -> bool:
        return bool(get_settings(BankSettings).accounts)

    def supports_currency(self, currency: str) -> bool:
        return currency in get_settings(BankSettings).accounts

    def create_deposit_instructions(
        self, deposit_id: str, amount_minor: int, currency: str
    ) -> DepositInstructions:
        settings = get_settings(BankSettings)
        account = settings.accounts[currency]
        instructions = {
            "holder_name": settings.bank_holder,
            "account_number": account.number,
            "bank_code": account.bank_code,
            "bank_name": account.bank_name,
        }
        lifetime = timedelta(days=settings.bank_deposit_days)
        return DepositInstructions(None, instructions, datetime.now(UTC) + lifetime)

    def fetch_status(self, funding: FundingRecord) -> FundingStatusUpdate:
        """Report only expiry. Every other status change comes from a statement import."""
        if funding.expires_at and funding.expires_at <= datetime.now(UTC):
            return FundingStatusUpdate("failed", "expired")
        return FundingStatusUpdate("pending")

    def link_method(self, user_id: str, request: PaymentMethodRequest) -> LinkedPaymentMethod:
        currency = request.currency or "EUR"
        if not self.supports_currency(currency):
            raise ApiError(
                ErrorCode.RAIL_UNAVAILABLE, f"Bank transfers in {currency} are not offered."
            )
        route = {
            name: value
            for name, value in asdict(request).items()
            if name in _ROUTE_FIELDS and value is not None
        }
        number = request.iban or route["account_number"]
        return LinkedPaymentMethod(
            identity=request.iban or f"{route['bank_code']}/{number}",
            route=route,
            currency=currency,
            label="Bank account",
            last_digits=number.replace("-", "")[-4:],
            can_deposit=False,
            can_withdraw=True,
        )

    def get_cash_balances(self) -> dict[str, int]:
        return balances.get_cash_balances()

    def find_breaks(self) -> Iterator[str]:
        return balances.find_balance_breaks()


rail = BankRail()
