"""Prints the API's OpenAPI contract. It needs no running service."""

import sys

from flask import Flask

from api_server import registry
from api_server.web import openapi
from api_server.web.fields import IdConverter

app = Flask(__name__)
app.url_map.converters["id"] = IdConverter
openapi.publish_openapi(app, registry.BLUEPRINTS)
sys.stdout.buffer.write(app.extensions["contract"])
