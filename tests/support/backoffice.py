"""An HTTP client for the back office, and helpers that approve proposals."""

import html
import json
import re
import time
import uuid

import psycopg
import pyotp
import requests

from api_server.backoffice.app import create_app
from api_server.backoffice.registry import PAGES
from api_server.identity.staff import members
from api_server.infrastructure.database import translate_database_error
from shared.context import get_context

PASSWORD = "correct horse battery"


def get_page_text(response):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", response.text)).split())


def get_flash_message(response):
    """Return the message that the page shows about the submitted form."""
    return html.unescape(re.search(r'class="notice \w+" role="\w+">(.*?)</p>', response.text)[1])


class BackOfficeClient:
    def __init__(self, url):
        self.url = url
        self.browser = requests.Session()
        self.browser.trust_env = False

    def get(self, path, **params):
        return self.browser.get(self.url + path, params=params, timeout=30)

    def get_csrf_token(self):
        return re.search(r'name="form_token" value="([^"]+)"', self.get("/sign-in").text)[1]

    def post(self, path, headers=None, **form):
        form = {"form_token": self.get_csrf_token()} | form
        return self.browser.post(self.url + path, form, headers=headers, timeout=30)

    def is_signed_in(self):
        return not self.get("/switches").url.endswith("/sign-in")

    def join(self, link):
        """Accept an invitation, and keep the authenticator."""
        path = link[link.index("/join/") :]
        self.authenticator = pyotp.TOTP(re.search(r'id="key">(\w+)', self.get(path).text)[1])
        self.first_code = self.authenticator.now()
        return self.post(path, password=PASSWORD, again=PASSWORD, code=self.first_code)

    def get_verification_code(self):
        """Return the code shown after `join`, if the credentials need approval."""
        return re.search(r'id="verification-code">([\d ]+)', self.get("/sign-in").text)[1]

    def get_next_code(self):
        return self.authenticator.at(time.time(), counter_offset=1)

    def open_confirmation(self, path, action, **form):
        return self.post(path, action=action, **form)

    def confirm(self, confirmation, **overrides):
        """Submit the form of a confirmation page."""
        hidden = re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', confirmation.text)
        form = {name: html.unescape(value) for name, value in hidden}
        form |= {"confirmation_checked": "on"} | overrides
        return self.browser.post(confirmation.url, form, timeout=30)

    def submit_action(self, path, action, **form):
        """Submit a form and, unless it is rejected, confirm it."""
        response = self.open_confirmation(path, action, **form)
        return self.confirm(response) if "confirmation_token" in response.text else response

    def submit_proposal(self, path, action, **form):
        """Returns the response, and the correction's id."""
        form = {"correction_id": str(uuid.uuid4()), "reason": "Case 7"} | form
        return self.submit_action(path, action, **form), form["correction_id"]

    def propose_adjustment(self, user, amount, change="add", **form):
        form |= {"card_id": user.card_id, "change": change, "amount": amount}
        return self.submit_proposal(f"/users/{user.id}", "propose_adjustment", **form)

    def approve_proposal(self, proposal_id, **form):
        return self.submit_action("/approvals", "approve_proposal", proposal_id=proposal_id, **form)

    def reject_proposal(self, proposal_id):
        return self.submit_action("/approvals", "reject_proposal", proposal_id=proposal_id)


def list_pages():
    """Return each registered page with a path, after checking that the app has no other routes."""
    endpoints = {rule.endpoint for rule in create_app(get_context().settings).url_map.iter_rules()}
    public_endpoints = {"static", "health", "office.sign_in", "office.join", "office.sign_out"}
    public_endpoints |= {"office.brand_css", "office.logo"}
    assert endpoints - public_endpoints == {f"office.{page.name}" for page in PAGES}
    return [(page, re.sub("<.*>", str(uuid.uuid4()), page.path)) for page in PAGES]


def generate_staff_name(role):
    return f"{role}-{uuid.uuid4().hex[:8]}"


def create_recovery_link(harness, name, role):
    """Return an invitation link that needs no approval."""
    with harness.stack.connect_as_owner() as owner:
        return members.create_recovery_invitation(owner, name, role)


def create_staff_member(harness, role):
    """Return a client that is signed in as a new member."""
    member = BackOfficeClient(harness.stack.office_url)
    member.name = generate_staff_name(role)
    assert member.join(create_recovery_link(harness, member.name, role)).ok
    return member


def confirm_in_browser(page):
    """Submit the confirmation page that a Playwright `page` shows."""
    page.get_by_label("I have checked these details").check()
    page.get_by_role("button", name="Confirm").click()


def get_proposal_id(source):
    """Return the id in a proposal form's response, or in a command's result or output."""
    text = getattr(source, "text", None) or getattr(source, "stdout", source)
    match = re.search(r'(?:Proposed as |role="status">Proposed\..*?id=)([0-9a-f-]{36})', text)
    assert match, get_flash_message(source) if hasattr(source, "text") else source
    return match[1]


def create_staff_session(harness, role="admin"):
    """Insert a member and a session as the schema's owner, and return the session's digest."""
    name, digest = generate_staff_name(role), uuid.uuid4().bytes
    harness.run_sql(
        "INSERT INTO staff (name, role, password_hash, totp_salt) VALUES (%s, %s, 'unusable', '')",
        *(name, role),
    )
    harness.run_sql("INSERT INTO staff_sessions (digest, name) VALUES (%s, %s)", digest, name)
    return digest


def _run_office_query(harness, query, *parameters):
    try:
        return harness.run_sql(query, *parameters)
    except psycopg.Error as error:
        raise translate_database_error(error, connection_lost=False) or error from None


def _approve_until_applied(harness, proposal_id):
    query = "SELECT is_applied, result FROM office.approve_proposal(%s, %s)"
    while True:
        ((is_applied, result),) = _run_office_query(
            harness, query, proposal_id, create_staff_session(harness)
        )
        if is_applied:
            return result


def approve_pending(harness, source):
    """Approve the proposal named in `source` with as many admins as it needs. Raises ApiError."""
    return _approve_until_applied(harness, get_proposal_id(source))


def apply_proposal(harness, kind, /, **payload):
    """Propose and approve as two admins, and return the effect's result. Raises ApiError."""
    proposal_id, session = str(uuid.uuid4()), create_staff_session(harness)
    query = "SELECT office.create_proposal(%s, %s, %s, 'Test fixture', %s)"
    _run_office_query(harness, query, proposal_id, kind, json.dumps(payload, default=str), session)
    try:
        return _approve_until_applied(harness, proposal_id)
    except Exception:
        # A proposal left pending would block an identical one in a later test.
        harness.run_sql("SELECT office.reject_proposal(%s, %s)", proposal_id, session)
        raise
