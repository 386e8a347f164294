import re

from shared.settings import Settings, SettingsError, declare_setting

PUBLIC_KEY_PATTERN = re.compile(r"[0-9a-f]{64}")


class ChainSettings(Settings):
    """Tamper evidence"""

    ledger_signing_key: str = declare_setting(
        "Signs the ledger's hash chain and checkpoints. Give it to the worker only. While it is "
        "unset, nothing is sealed and `LedgerNotSealed` fires.",
        default="",
        secret=True,
    )
    ledger_public_keys: list[str] = declare_setting(
        "Trusted besides the signing key's own, as `payzer ledger public-key` prints them: for "
        "key rotation, and for audits that run without the signing key.",
        default=[],
    )
    ledger_seal_seconds: int = declare_setting(
        "How often the worker adds new transactions to the hash chain.", default=10, minimum=1
    )

    def __post_init__(self) -> None:
        if not all(map(PUBLIC_KEY_PATTERN.fullmatch, self.ledger_public_keys)):
            raise SettingsError(
                "PAYZER_LEDGER_PUBLIC_KEYS is invalid: each key is 64 lowercase hex digits."
            )
