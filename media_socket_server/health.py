"""The media server's health checks."""

import time
from collections.abc import Callable
from functools import lru_cache

from flask import Blueprint

from media_socket_server.internal import InFlightCounter, RelayServer
from media_socket_server.sms.twilio_gateway import TwilioGateway
from shared.probes import build_probe_response, is_redis_available

TWILIO_PROBE_INTERVAL_SECONDS = 5


def create_health_blueprint(
    relay: RelayServer, gateway: TwilioGateway, in_flight: InFlightCounter
) -> Blueprint:
    # This endpoint is public, so the result is cached for TWILIO_PROBE_INTERVAL_SECONDS.
    @lru_cache(maxsize=1)
    def is_twilio_available(_period: int) -> bool:
        return gateway.is_available()

    checks: dict[str, dict[str, Callable[[], object]]] = {
        "api": {},
        "ready": {"listener": lambda: in_flight.is_accepting},
        "redis": {"redis": is_redis_available},
        "relay": {"relay": lambda: relay.relay_sids},
        "twilio": {
            "twilio": lambda: is_twilio_available(int(time.time()) // TWILIO_PROBE_INTERVAL_SECONDS)
        },
    }
    blueprint = Blueprint("health", __name__)

    @blueprint.get(f"/validation/<any({', '.join(checks)}):name>")
    def run_health_check(name: str) -> dict[str, str]:
        return build_probe_response(**checks[name])

    return blueprint
