from collections.abc import Callable


def build_environment(sandbox_url: str, secret: Callable[[str], str]) -> dict[str, str]:
    return {
        "PAYZER_OPEN_EXCHANGE_RATES_APP_ID": secret("open-exchange-rates"),
        "PAYZER_OPEN_EXCHANGE_RATES_URL": f"{sandbox_url}/rates/api/latest.json",
        "PAYZER_EXCHANGE_API_URL": f"{sandbox_url}/rates/eur.json",
        "PAYZER_ECB_URL": f"{sandbox_url}/rates/eurofxref-daily.xml",
    }
