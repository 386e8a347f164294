"""The sandbox's demo staff. The database rejects them in live mode."""

import secrets

from api_server.identity.staff import credentials, proposals, queries
from api_server.identity.staff.proposals import Proposal
from api_server.identity.staff.settings import derive_key

# Each member's name is `demo-` and its key. There are two admins, so every kind can be approved.
DEMO_ROLES = {"support": "support", "finance": "finance", "admin": "admin", "approver": "admin"}


def get_demo_password() -> str:
    return derive_key("demo password").hex()[:16]


def start_demo_session(suffix: str) -> bytes:
    """Create or restore the member `demo-<suffix>`, and return the digest of a new session."""
    session = secrets.token_bytes(32)
    queries.start_demo_session(
        suffix=suffix,
        role=DEMO_ROLES[suffix],
        password_hash=credentials.hash_password(f"demo-{suffix}", get_demo_password()),
        session=session,
    )
    return session


def apply_as_demo_staff(proposal: Proposal) -> None:
    """Propose as `demo-admin` and approve as `demo-approver`."""
    proposal_id = proposals.create_proposal(proposal, session=start_demo_session("admin"))
    proposals.approve_proposal(proposal_id, start_demo_session("approver"))
