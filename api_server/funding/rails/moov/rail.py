from collections.abc import Iterator
from datetime import datetime, timedelta

from api_server.funding.rail_interface import (
    FundingStatusUpdate,
    LinkedPaymentMethod,
    ProviderTransaction,
    Rail,
)
from api_server.funding.rails.moov import cards, sources, transfers
from api_server.funding.rails.moov.settings import MoovSettings
from api_server.funding.records import FundingRecord, PaymentMethodRecord, PaymentMethodRequest
from shared.context import get_settings
from shared.error_codes import ErrorCode
from shared.errors import ApiError


class MoovRail(Rail):
    name = "moov"
    method_kinds = ("us_bank", "card")
    # An ACH debit can be returned for 60 days, and a card payment disputed for about 120.
    return_window = timedelta(days=130)

    def is_configured(self) -> bool:
        return bool(get_settings(MoovSettings).moov_account_id)

    def supports_currency(self, currency: str) -> bool:
        return currency == sources.CURRENCY

    def fetch_status(self, funding: FundingRecord) -> FundingStatusUpdate:
        return transfers.fetch_transfer_status(funding)

    def link_method(self, user_id: str, request: PaymentMethodRequest) -> LinkedPaymentMethod:
        if not self.supports_currency(request.currency or sources.CURRENCY):
            raise ApiError(
                ErrorCode.RAIL_UNAVAILABLE, f"This kind of method is for {sources.CURRENCY}."
            )
        if request.provider_card_id:
            return cards.link_card(user_id, request.provider_card_id)
        return sources.link_bank_account(user_id, request)

    def unlink_method(self, method: PaymentMethodRecord) -> None:
        sources.unlink_method(method)

    def list_provider_transactions(self, since: datetime) -> Iterator[ProviderTransaction]:
        return transfers.list_provider_transactions(since)

    def get_cash_balances(self) -> dict[str, int]:
        return transfers.get_wallet_balance()


rail = MoovRail()
