"""Links cards that users enter in Moov's hosted form. A card number never reaches Payzer."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from api_server.funding import methods
from api_server.funding.rail_interface import LinkedPaymentMethod
from api_server.funding.rails.moov.accounts import ensure_account
from api_server.funding.rails.moov.client import MoovRejectedError, open_client
from api_server.funding.rails.moov.settings import MoovSettings
from api_server.funding.rails.moov.sources import CURRENCY, format_fingerprint
from api_server.funding.records import PaymentMethodRecord, PaymentMethodRequest
from shared.context import get_settings
from shared.error_codes import ErrorCode
from shared.errors import ApiError

# Errors after which adding the same card may still succeed.
_RETRYABLE_STATUSES = (429, 500, 503)


@dataclass(frozen=True, slots=True)
class CardSessionGrant:
    script_url: str
    url: str
    account_id: str
    access_token: str
    expires_at: datetime
    recovered_methods: list[PaymentMethodRecord]


def open_card_session(user_id: str, origin: str | None) -> CardSessionGrant:
    """Create a token that can only add a card to the user's account, from a page at `origin`."""
    methods.LINK_RATE_LIMIT.consume(user_id)
    account_id = ensure_account(user_id)
    with open_client() as moov:
        from moovio_sdk.models.components import GrantType

        token = moov.authentication.create_access_token(
            grant_type=GrantType.CLIENT_CREDENTIALS,
            scope=f"/accounts/{account_id}/cards.write",
            http_headers={"Origin": origin} if origin and origin.isascii() else None,
        ).result
    settings = get_settings(MoovSettings)
    return CardSessionGrant(
        script_url=settings.moov_script_url,
        url=f"{settings.moov_url.rstrip('/')}/accounts/{account_id}/cards",
        account_id=account_id,
        access_token=token.access_token,
        expires_at=datetime.now(UTC) + timedelta(seconds=token.expires_in),
        recovered_methods=_recover_cards(user_id, account_id),
    )


def _recover_cards(user_id: str, account_id: str) -> list[PaymentMethodRecord]:
    """Add the cards that Moov stores but Payzer lacks, since Moov rejects a duplicate for ever.
    A card that cannot be added is disabled at Moov, so that it can be entered again."""
    with open_client() as moov:
        card_ids = [card.card_id for card in moov.cards.list(account_id=account_id).result]
    linked_ids = {method.identity for method in methods.list_methods(user_id)}
    recovered = []
    for card_id in (card_id for card_id in card_ids if card_id not in linked_ids):
        request = PaymentMethodRequest(kind="card", provider_card_id=card_id)
        try:
            recovered.append(methods.add_method(user_id, request))
        except ApiError as error:
            if error.status in _RETRYABLE_STATUSES:
                raise
            # A concurrent request may have added it.
            if all(method.identity != card_id for method in methods.list_methods(user_id)):
                with suppress(MoovRejectedError), open_client() as moov:
                    moov.cards.disable(account_id=account_id, card_id=card_id)
    return recovered


def link_card(user_id: str, card_id: str) -> LinkedPaymentMethod:
    """The card is read from under the user's own account, so nobody can add another's."""
    account_id = ensure_account(user_id)
    try:
        with open_client() as moov:
            card = moov.cards.get(account_id=account_id, card_id=card_id).result
    except MoovRejectedError:
        raise ApiError(
            ErrorCode.PROVIDER_REFUSED, "That card was not saved. Add it again."
        ) from None
    return LinkedPaymentMethod(
        identity=card.card_id,
        route={"account_id": account_id, "source_id": card.card_id},
        currency=CURRENCY,
        label=str(getattr(card.brand, "value", card.brand)),
        last_digits=card.last_four_card_number,
        can_deposit=True,
        can_withdraw=card.domestic_push_to_card in ("standard", "fast-funds"),
        provider_fingerprint=format_fingerprint("card", card.fingerprint),
    )
