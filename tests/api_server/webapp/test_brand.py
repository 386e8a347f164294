import html
import io
import json
import re
from datetime import UTC, datetime

import pytest
from PIL import Image

from api_server.identity.users.sms_templates import format_pin_changed
from api_server.infrastructure.brand import BrandSettings
from api_server.infrastructure.brand_assets import build_brand_css, compute_contrast, get_logo_png
from api_server.infrastructure.outbox.sms import render_sms
from api_server.infrastructure.outbox.sms_names import sanitize_name
from shared.context import AppContext
from shared.settings import SettingsError, SettingsStore
from tests.support.accounts import update_profile
from tests.support.pdf import read_pdf

NAME = 'Kite & "Co" <b>'
SUPPORT_URL = "https://kite.example/help?a=1&b=2"
LOGO_COLOR = (200, 30, 90, 255)


def build_settings(**values):
    return SettingsStore({f"PAYZER_{name.upper()}": value for name, value in values.items()})


def call_with_settings(function, *arguments, **values):
    return AppContext(build_settings(**values)).call(function, *arguments)


@pytest.fixture(scope="module")
def branded_client(running_harness, tmp_path_factory):
    logo_path = tmp_path_factory.mktemp("brand") / "logo.png"
    Image.new("RGBA", (80, 40), LOGO_COLOR).save(logo_path)
    with running_harness.start_api(
        brand_name=NAME,
        brand_legal_name="Kite Payments Ltd",
        brand_color="#0a7d70",
        brand_logo_file=str(logo_path),
        support_url=SUPPORT_URL,
        terms_url="https://kite.example/terms",
    ) as url:
        yield running_harness.create_client(url)


def test_default_config_names_payzer_with_no_contact(harness):
    config = harness.create_client().get("/v1/config").json()
    assert config["brand"]["name"] == "Payzer"
    assert config["support"] == {"url": None, "email": None, "phone": None}
    assert {"deposits", "withdrawals", "rail_bank"} <= set(config["features"])


def test_config_returns_the_settings(branded_client):
    config = branded_client.get("/v1/config").json()
    assert (config["brand"]["name"], config["support"]["url"]) == (NAME, SUPPORT_URL)
    assert config["legal"] == {"terms_url": "https://kite.example/terms", "privacy_url": None}


def test_page_has_the_escaped_name_and_the_config(branded_client):
    page = branded_client.request_unchecked("GET", "/app/cards").text
    assert f"<title>{html.escape(NAME)}</title>" in page
    embedded_json = html.unescape(re.search('name="config" content="([^"]*)"', page)[1])
    assert json.loads(embedded_json) == branded_client.get("/v1/config").json()


def test_manifest_has_the_name(branded_client):
    assert branded_client.request_unchecked("GET", "/app/manifest.json").json()["name"] == NAME


def test_icon_is_the_logo_padded_to_a_square(branded_client):
    content = branded_client.request_unchecked("GET", "/app/icon-192.png").content
    icon = Image.open(io.BytesIO(content))
    assert (icon.size, icon.getpixel((96, 96))) == ((192, 192), LOGO_COLOR)


def test_sign_in_code_has_the_name(harness, branded_client):
    phone = harness.generate_phone()
    branded_client.get_code(harness.sandbox, phone)
    (message,) = harness.sandbox.request_json("GET", "/sms", params={"to": phone})["data"]
    assert f"is your {NAME} code" in message["body"]


def test_pdf_statement_names_the_issuer_and_support(ada, branded_client):
    update_profile(ada, time_zone="UTC")
    path = f"/v1/cards/{ada.card_id}/statements/{datetime.now(UTC):%Y-%m}"
    (text,) = read_pdf(ada.clone_for_url(branded_client.url).get(path, format="pdf").content)
    assert "Kite Payments Ltd" in text and SUPPORT_URL in text


@pytest.mark.parametrize(
    ("settings", "name", "contact"),
    [
        ({}, "Payzer", "support"),
        (
            {"brand_name": "Kite", "support_phone": "+1 2025550100"},
            "Kite",
            "support (+1 2025550100)",
        ),
    ],
)
def test_sms_has_the_name_and_support_contact(settings, name, contact):
    body = call_with_settings(render_sms, format_pin_changed, {"id": "1a2b3c4d"}, None, **settings)
    assert body == (
        f"{name}: Your PIN was changed. "
        f"If this was not you, contact {contact} at once. Ref 1A2B3C4D."
    )


@pytest.mark.parametrize(
    ("brand_name", "name", "expected"),
    [
        ("Kite Pay", "KitePay Support", "someone"),
        ("Ali", "Ali Support", "someone"),
        ("Ali", "Alice Salinas", "Alice Salinas"),
        ("財布", "財布サポート", "someone"),
    ],
)
def test_sms_quotes_no_name_that_contains_the_brand(brand_name, name, expected):
    assert call_with_settings(sanitize_name, name, brand_name=brand_name) == expected


@pytest.mark.parametrize("color", ["#ffff00", "#ffffff", "#000000", "#0a7d70"])
def test_any_color_gives_readable_white_text(color):
    fill = re.search(r"--brand:#(\w+)", call_with_settings(build_brand_css, brand_color=color))[1]
    assert compute_contrast(tuple(bytes.fromhex(fill)), (255, 255, 255)) >= 4.5


@pytest.mark.parametrize("name", ["Kite", "財布"])
def test_changed_name_without_a_logo_gives_a_monogram(name):
    icon = Image.open(io.BytesIO(call_with_settings(get_logo_png, 192, brand_name=name)))
    assert (255, 255, 255, 255) in {color for _, color in icon.getcolors(192**2)}


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("brand_name", "Two\nlines"),
        ("brand_name", "x" * 31),
        ("brand_color", "red"),
        ("brand_logo_file", __file__),
        ("support_url", "javascript:alert(1)"),
        ("support_email", "help"),
        ("support_phone", "555 0100"),
        ("terms_url", "example.com/terms"),
    ],
)
def test_invalid_setting_is_named(name, value):
    with pytest.raises(SettingsError, match=f"PAYZER_{name.upper()} must"):
        build_settings(**{name: value}).get(BrandSettings)
