"""A back-office session for benchmarks."""

import re
import secrets

import pyotp

from api_server.identity.staff import members
from payzer.client import Client
from payzer.devstack.stack import Stack


def create_admin_client(stack: Stack) -> Client:
    """Invite an admin, accept the invitation, and return the logged-in client."""
    with stack.connect_as_owner() as owner:
        token = members.create_recovery_invitation(owner, "bench", "admin").rpartition("/")[2]
    client, password = Client(stack.office_url), secrets.token_hex(16)
    page = client.request("GET", f"/join/{token}").text
    form = {
        "form_token": re.findall(r'name="form_token" value="([^"]+)"', page)[0],
        "code": pyotp.TOTP(re.findall(r'id="key">(\w+)', page)[0]).now(),
    }
    client.request("POST", f"/join/{token}", data=form | {"password": password, "again": password})
    return client
