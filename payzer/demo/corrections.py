"""An adjustment and a reversal, each proposed by one member of staff and approved by another."""

import uuid

from api_server.identity.staff.audit_log import log_action
from api_server.identity.staff.proposals import approve_proposal
from api_server.identity.staff.queries import propose_correction
from payzer.demo.staff import start_demo_session
from payzer.demo.users import DemoUsers


def seed_corrections(demo: DemoUsers) -> None:
    ada, ben, *_ = demo.clients
    _apply_correction(demo, "Goodwill for a late reply", 500, card_id=ada.ensure_card()["id"])
    mistake = ben.send_money(ada, 700, "Meant for someone else")
    _apply_correction(demo, "Sent to the wrong person", 700, original_id=mistake["id"])


def _apply_correction(demo: DemoUsers, reason: str, amount_minor: int, **target: str) -> None:
    correction_id = str(uuid.uuid5(uuid.NAMESPACE_OID, reason))
    query = "SELECT status FROM corrections WHERE id = %s"
    existing = demo.owner.execute(query, [correction_id]).fetchone()
    if existing is None:
        with log_action("demo-finance", "propose correction", correction_id=correction_id):
            session = start_demo_session("finance")
            propose_correction(correction_id, session, reason, amount_minor, **target)
    if existing is None or existing.status == "pending":
        with log_action("demo-admin", "approve proposal", proposal_id=correction_id):
            approve_proposal(correction_id, start_demo_session("admin"))
