"""Separate from `tickets`, which imports `ssl`: the API reads settings before gevent patches it."""

from shared.settings import Settings, declare_setting


class TicketSettings(Settings):
    """Live events (both services)"""

    ticket_secret: str = declare_setting(
        "Signs the tickets that open a client's socket, and nothing else.", secret=True
    )
    socket_lease_seconds: int = declare_setting(
        "How long one ticket keeps a socket open, and so the longest that a socket can outlive "
        "its session.",
        default=300,
        minimum=1,
    )
