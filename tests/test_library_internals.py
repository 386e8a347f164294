"""Fails when a library changes an internal that the product overrides or relies on.

After an upgrade, compare the library's new source with the module that `INTERNALS` names for it.
Then record the new digests with `python -m tests.test_library_internals`.
"""

import ast
import hashlib
import importlib.util
import json
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.support.source_code import ROOT

DIGESTS_PATH = Path(__file__).with_name("library_internals.json")
# The product's module or package, and the definitions that it depends on.
INTERNALS = {
    "api_server.web.server": """
        flask.app:Flask.create_url_adapter
        flask.app:Flask.do_teardown_appcontext
        flask.app:Flask.do_teardown_request
        flask.app:Flask.ensure_sync
        flask.app:Flask.preprocess_request
        flask.app:Flask.process_response
        flask.ctx:RequestContext
        gunicorn.config:Config.__getattr__
        gunicorn.http.body:LengthReader
        gunicorn.http.message:Request.parse
        gunicorn.http.unreader:Unreader
        gunicorn.http.parser:RequestParser
        gunicorn.http.parser:Parser.__init__
        gunicorn.http.unreader:SocketUnreader
        gunicorn.http.wsgi:Response
        gunicorn.http.wsgi:base_environ
        gunicorn.http.wsgi:create
        gunicorn.util:http_date
        gunicorn.util:write_error
        gunicorn.workers.base_async:AsyncWorker
        gunicorn.workers.ggevent:GeventWorker
        werkzeug.routing.map:MapAdapter.__init__
        werkzeug.routing.map:MapAdapter.match
        werkzeug.sansio.response:Response.__init__
        werkzeug.wrappers.response:Response.__call__
        werkzeug.wrappers.response:Response.__init__
    """,
    "shared.rate_limits": "flask_limiter._extension:Limiter.init_app",
    "media_socket_server.__main__": """
        eventlet.websocket:RFC6455WebSocket._apply_mask
        eventlet.websocket:RFC6455WebSocket._get_bytes
        eventlet.websocket:WebSocketWSGI._handle_hybi_request
        eventlet.wsgi:Input.get_socket
    """,
    "media_socket_server.realtime": """
        engineio.socket:Socket.close
        engineio.socket:Socket.send
        socketio.base_manager:BaseManager.basic_disconnect
        socketio.base_manager:BaseManager.basic_leave_room
        socketio.base_manager:BaseManager.eio_sid_from_sid
        socketio.manager:Manager.disconnect
        socketio.server:Server._handle_eio_connect
        socketio.server:Server._handle_eio_disconnect
        socketio.server:Server._handle_eio_message
    """,
    "api_server.infrastructure.outbox": "engineio.client:Client.disconnect",
}
DEPENDENTS = {name: module for module, names in INTERNALS.items() for name in names.split()}


def compute_digest(internal):
    """Hash a definition's code, ignoring comments and formatting, without importing its library."""
    module, qualified_name = internal.split(":")
    package, *submodules = module.split(".")
    directory = Path(importlib.util.find_spec(package).origin).parent
    node = ast.parse(directory.joinpath(*submodules).with_suffix(".py").read_text())
    for name in qualified_name.split("."):
        # The last definition is the implementation; earlier ones are typing overloads.
        node = [child for child in node.body if getattr(child, "name", None) == name][-1]
    return hashlib.sha256(ast.unparse(node).encode()).hexdigest()[:16]


@pytest.mark.parametrize("internal", DEPENDENTS)
def test_internal_matches_its_reviewed_digest(internal):
    expected = json.loads(DIGESTS_PATH.read_text())[internal]
    assert compute_digest(internal) == expected, f"Review {DEPENDENTS[internal]}.\n{__doc__}"


def test_each_library_with_used_internals_has_an_upper_bound():
    dependencies = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    bounded = {
        requirement.name
        for requirement in map(Requirement, dependencies)
        if any(specifier.operator == "<" for specifier in requirement.specifier)
    }
    distributions = packages_distributions()
    used = {canonicalize_name(distributions[name.partition(".")[0]][0]) for name in DEPENDENTS}
    assert used - bounded == set()


if __name__ == "__main__":
    digests = {internal: compute_digest(internal) for internal in DEPENDENTS}
    DIGESTS_PATH.write_text(json.dumps(digests, indent=2) + "\n")
