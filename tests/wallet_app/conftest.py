import pytest

from api_server import webapp
from tests.support.browser import PHONE_VIEWPORT, browser, chromium  # noqa: F401
from tests.wallet_app.driver import AppDriver


@pytest.fixture
def open_app(harness, browser):  # noqa: F811
    """A function that opens the app in a new browser context, logged in as `user` if set."""
    assert webapp.is_built(), "Run `make app` first."

    def open_in_new_context(user=None, path="/", **options):
        app = AppDriver(harness, browser.open_page(**{"viewport": PHONE_VIEWPORT} | options))
        if user:
            app.log_in_with_api(user)
        app.open_path(path)
        return app

    return open_in_new_context
