from shared.settings import Settings, declare_setting


class WalletSettings(Settings):
    """The wallet app"""

    picture_origins: list[str] = declare_setting(
        "Where the app may load profile pictures from.", default=["https://res.cloudinary.com"]
    )
