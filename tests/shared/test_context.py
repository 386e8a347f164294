import subprocess
import sys

from flask import Response

from shared.context import AppContext, context_resource, get_context, start_thread
from shared.http import create_flask_app
from shared.settings import SettingsStore

HTTP_SETTINGS = {
    "PAYZER_REDIS_URL": "unix:///unused",
    "PAYZER_SERVICE_SECRET": "0123456789abcdef" * 2,
}


def create_context():
    return AppContext(SettingsStore(HTTP_SETTINGS))


def test_get_context_without_an_installed_context_raises():
    code = "from shared.context import get_context; get_context()"
    process = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "RuntimeError: No AppContext" in process.stderr


def test_resource_is_created_once_per_context():
    get_resource, first, second = context_resource(object), create_context(), create_context()
    assert first.call(get_resource) is first.call(get_resource)
    assert first.call(get_resource) is not second.call(get_resource)


def test_thread_inherits_the_bound_context():
    context, thread_contexts = create_context(), []
    context.call(start_thread, lambda: thread_contexts.append(get_context())).join()
    assert thread_contexts == [context]


def test_streamed_body_is_generated_in_the_context_of_its_app():
    context = create_context()
    app = context.call(create_flask_app, __name__)

    @app.get("/")
    def stream_body():
        return Response(str(get_context() is context) for _ in range(2))

    assert app.test_client().get("/").text == "TrueTrue"
