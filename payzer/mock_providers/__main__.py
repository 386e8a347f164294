"""Runs the mock providers, on loopback only."""

# ruff: noqa: E402 - gevent must patch the standard library before anything else imports it
from gevent import monkey

monkey.patch_all()

import signal
import socket

import gevent
from gevent.pywsgi import WSGIServer

from payzer.mock_providers.bank.simulator import run_simulator
from payzer.mock_providers.blueprints import BLUEPRINTS
from payzer.mock_providers.rails.scheduler import run_scheduler
from payzer.mock_providers.settings import SandboxSettings
from shared import logging
from shared.context import AppContext, get_settings, install_context
from shared.http import create_flask_app


def main() -> None:
    install_context(AppContext.from_environment())
    logging.configure_logging("sandbox")
    app = create_flask_app("payzer.mock_providers", static_folder="static")
    # The inbox shows sign-in codes: check the Host header to prevent DNS rebinding.
    app.config["TRUSTED_HOSTS"] = ["127.0.0.1", "localhost"]
    for blueprint in BLUEPRINTS:
        app.register_blueprint(blueprint)
    server = WSGIServer(("127.0.0.1", get_settings(SandboxSettings).sandbox_port), app, log=None)
    server.init_socket()
    # Headers and body are separate writes, so Nagle's algorithm would delay the body by 40 ms.
    server.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    gevent.signal_handler(signal.SIGTERM, server.stop, 0)
    gevent.spawn(run_scheduler)
    gevent.spawn(run_simulator)
    server.serve_forever()


if __name__ == "__main__":
    main()
