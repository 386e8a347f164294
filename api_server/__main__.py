"""Runs the API."""

from api_server.infrastructure.settings import ApiSettings
from api_server.settings import check_settings
from api_server.web.server.runner import serve_app, share_metrics_between_workers
from shared import logging
from shared.context import AppContext, get_settings, install_context
from shared.settings import HttpSettings

if __name__ == "__main__":
    install_context(AppContext.from_environment())
    logging.configure_logging("api")
    share_metrics_between_workers()
    check_settings()
    http = get_settings(HttpSettings)
    serve_app(
        "api_server.app:start_app", http.host, http.port, get_settings(ApiSettings).worker_count
    )
