from shared.settings import Settings, declare_setting


class TokenSettings(Settings):
    """Access tokens"""

    token_keys: list[str] = declare_setting(
        "Keys for access tokens. The first signs and all verify, which allows key rotation.",
        secret=True,
    )
    access_token_seconds: int = declare_setting(
        "An access token's lifetime.", default=900, minimum=1
    )
