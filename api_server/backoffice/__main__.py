"""Runs the back office."""

from api_server.identity.staff.settings import OfficeSettings, use_office_role
from api_server.settings import check_settings
from api_server.web.server.runner import serve_app, share_metrics_between_workers
from shared import logging
from shared.context import AppContext, get_settings, install_context

if __name__ == "__main__":
    install_context(AppContext.from_environment())
    logging.configure_logging("office")
    share_metrics_between_workers()
    use_office_role()
    check_settings()
    office = get_settings(OfficeSettings)
    serve_app(
        "api_server.backoffice.app:start_app", office.office_host, office.office_port, workers=1
    )
