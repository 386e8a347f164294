from shared.settings import Settings, SettingsError, declare_setting


class PictureSettings(Settings):
    """Pictures (the media server)"""

    cloudinary_cloud_name: str = declare_setting(
        "Your Cloudinary account. Without one, pictures are off.", default=""
    )
    cloudinary_api_key: str = declare_setting("That account's API key.", default="")
    cloudinary_api_secret: str = declare_setting("That key's secret.", default="")
    cloudinary_url: str = declare_setting("Cloudinary's API.", default="https://api.cloudinary.com")
    cloudinary_timeout_seconds: float = declare_setting(
        "The timeout of a Cloudinary request.", default=15, minimum=0.1
    )

    def __post_init__(self) -> None:
        account = {
            "PAYZER_CLOUDINARY_CLOUD_NAME": self.cloudinary_cloud_name,
            "PAYZER_CLOUDINARY_API_KEY": self.cloudinary_api_key,
            "PAYZER_CLOUDINARY_API_SECRET": self.cloudinary_api_secret,
        }
        missing = [name for name, value in account.items() if not value]
        if 0 < len(missing) < len(account):
            raise SettingsError(
                f"Cloudinary is only partly set up: {', '.join(missing)} is not set."
            )
