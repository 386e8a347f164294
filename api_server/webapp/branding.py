"""Applies the operator's brand to the built app's page, manifest and icons."""

import base64
import html

import orjson

from api_server import webapp
from api_server.infrastructure.brand import DEFAULT_NAME, get_brand_name
from api_server.infrastructure.brand_assets import build_brand_css, get_logo_png
from api_server.webapp.config import Config, get_config

SVG_ICON_SIZE = 192


def render_branded_file(name: str) -> bytes | None:
    """Return the content of `/app/<name>`, or None if the built file is served unchanged."""
    match name:
        case "index.html" if webapp.is_built():
            return _render_page().encode()
        case "manifest.json" if webapp.is_built():
            manifest = orjson.loads((webapp.BUILT_APP / name).read_bytes())
            return orjson.dumps(manifest | {"name": get_brand_name()})
        case "brand.css":
            return build_brand_css().encode()
        case "icon-192.png":
            return get_logo_png(192)
        case "icon-512.png":
            return get_logo_png(512)
        case "icon.svg" if logo := get_logo_png(SVG_ICON_SIZE):
            return (
                b'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1 1"><image width="1" '
                b'height="1" href="data:image/png;base64,%s"/></svg>' % base64.b64encode(logo)
            )
    return None


def _render_page() -> str:
    """Embed `GET /v1/config`, so that the first paint and the outage banner have the brand."""
    page = (webapp.BUILT_APP / "index.html").read_text("utf-8")
    additions = f'<meta name="config" content="{html.escape(Config().dumps(get_config()))}" />'
    if build_brand_css():
        additions += '<link rel="stylesheet" href="/app/brand.css" />'
    page = page.replace(f">{DEFAULT_NAME}", f">{html.escape(get_brand_name())}")
    return page.replace("</head>", f"{additions}</head>")
