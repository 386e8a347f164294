from collections.abc import Callable

from stdnum import iban

from payzer.mock_providers.rates.samples import PER_EURO


def build_environment(_sandbox_url: str, _derive_secret: Callable[[str], str]) -> dict[str, str]:
    """Configure an account in every currency at a fictitious bank."""
    account = "000000001234567890"
    euro_account = f"DE{iban.calc_check_digits(f'DE00{account}')}{account}"
    numbers = {code: f"10000{index:03}" for index, code in enumerate(sorted(PER_EURO))}
    accounts = (
        f"{code}:{number}:SNDBDEFF:Sandbox Bank"
        for code, number in (numbers | {"EUR": euro_account}).items()
    )
    return {
        "PAYZER_BANK_HOLDER": "Payzer Sandbox",
        "PAYZER_BANK_HOLDER_STREET": "Musterstrasse",
        "PAYZER_BANK_HOLDER_BUILDING_NUMBER": "1",
        "PAYZER_BANK_HOLDER_POSTAL_CODE": "10115",
        "PAYZER_BANK_HOLDER_TOWN": "Berlin",
        "PAYZER_BANK_HOLDER_COUNTRY": "DE",
        "PAYZER_BANK_ACCOUNTS": ",".join(accounts),
    }
