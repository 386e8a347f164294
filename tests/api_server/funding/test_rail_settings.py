import pytest

from api_server.funding.rails.bank.settings import BankSettings
from api_server.funding.rails.crypto.settings import CryptoSettings
from api_server.funding.rails.moov.settings import MoovSettings
from shared.settings import SettingsError, SettingsStore
from tests.support.funding import IBAN, US_BANK, request_deposit
from tests.support.harness import get_outcome

NO_RAIL_SETTINGS = dict.fromkeys(
    [
        *("bank_holder", "bank_accounts"),
        *("moov_account_id", "moov_public_key", "moov_private_key", "moov_webhook_secret"),
        *("btcpay_url", "btcpay_store_id", "btcpay_api_key", "btcpay_webhook_secret"),
    ],
    "",
)


def load_settings(harness, group, **overrides):
    return SettingsStore(harness.stack.environment | overrides).get(group)


def test_unconfigured_rails_are_unavailable(harness, ben):
    with harness.start_api(**NO_RAIL_SETTINGS) as url:
        ben = ben.clone_for_url(url)
        assert ben.request_json("GET", "/v1/rails")["data"] == []
        responses = [request_deposit(ben, 100, rail) for rail in ("bank", "moov", "crypto")]
        responses += [ben.post("/v1/payment-methods", US_BANK)]
        responses += [ben.post("/v1/payment-methods/card-sessions")]
        assert set(map(get_outcome, responses)) == {"rail_unavailable"}


@pytest.mark.parametrize(
    ("group", "name", "value", "message"),
    [
        (MoovSettings, "PAYZER_MOOV_PRIVATE_KEY", "", "is not set"),
        (CryptoSettings, "PAYZER_BTCPAY_WEBHOOK_SECRET", "", "is not set"),
        (CryptoSettings, "PAYZER_BTCPAY_CONFIRMATIONS", "0", "must be 1, 2 or 6"),
        (BankSettings, "PAYZER_BANK_HOLDER", "", "is not set"),
        (BankSettings, "PAYZER_BANK_ACCOUNTS", f"EUR:{IBAN[:-1]}1:COBADEFF", "IBAN that is not"),
        (BankSettings, "PAYZER_BANK_ACCOUNTS", f"EUR:{IBAN}", "entry 1 is not CURRENCY"),
        (BankSettings, "PAYZER_BANK_ACCOUNTS", "USD:1:A,DOLLAR:2:B", "entry 2 does not start"),
        (BankSettings, "PAYZER_BANK_ACCOUNTS", "USD:1:A,usd:2:B", "two accounts in one currency"),
    ],
)
def test_invalid_rail_setting_is_named_in_error(harness, group, name, value, message):
    with pytest.raises(SettingsError, match=f"{name}.* {message}"):
        load_settings(harness, group, **{name: value})


def test_bank_account_setting_is_normalized(harness):
    accounts = "eur: de89 3704 0044 0532 0130 00 :cobadeff: A Bank"
    settings = load_settings(harness, BankSettings, PAYZER_BANK_ACCOUNTS=accounts)
    assert settings.accounts == {"EUR": (IBAN, "COBADEFF", "A Bank")}
