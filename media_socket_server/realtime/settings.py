from shared.settings import Settings, declare_setting


class SocketSettings(Settings):
    """Live events (the media server)"""

    sockets_max: int = declare_setting(
        "The maximum number of client sockets on one media server.", default=15_000, minimum=1
    )
