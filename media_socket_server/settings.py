from shared.settings import Settings, declare_setting


class MediaSettings(Settings):
    """The media server"""

    media_port: int = declare_setting(
        "The public listener, for client sockets.", default=8001, minimum=1
    )
    media_internal_host: str = declare_setting(
        "The address of the listener that only the API may reach.", default="127.0.0.1"
    )
    media_internal_port: int = declare_setting("That listener's port.", default=8011, minimum=1)
