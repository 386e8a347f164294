from collections.abc import Callable


def build_environment(sandbox_url: str, derive_secret: Callable[[str], str]) -> dict[str, str]:
    return {
        "PAYZER_BTCPAY_URL": f"{sandbox_url}/btcpay",
        "PAYZER_BTCPAY_STORE_ID": derive_secret("btcpay store")[:44],
        "PAYZER_BTCPAY_API_KEY": derive_secret("btcpay key")[:40],
        "PAYZER_BTCPAY_WEBHOOK_SECRET": derive_secret("btcpay webhook"),
    }
