"""Classifies every back-office action and `payzer` command. A new one fails until it is listed.

An action may need only one person if it cannot create value, relax a control or change who may
approve. `tests/db/test_role_privileges.py` checks that the database allows no other.
"""

import os
import subprocess
import sys

import click
import pytest

from payzer.cli.main import main
from tests.support.backoffice import list_pages

PROPOSAL_ACTIONS = {
    *("approve_pin_reset", "approve_rename", "set_tier", "unfreeze", "clear_account_link"),
    *("assign_suspense_to_user", "assign_suspense_to_reference", "book_suspense_as_own"),
    *("resolve_payout", "fail_deposit", "resolve_invoice", "release_hold", "write_off_debt"),
    *("fix_rate", "set_price", "unset_price", "define_tier", "serve_markets", "resume"),
    *("set_role", "disable_staff"),
}
OTHER_ACTIONS = {
    "creates a proposal through its own function": {
        *("propose_adjustment", "propose_reversal", "add_staff", "reset_staff")
    },
    "is the second person's decision": {"approve_proposal", "reject_proposal"},
    "only restricts": {
        *("freeze", "stop", "stop_corridor", "stop_country"),
        *("raise_price", "lower_caps", "retire_markets", "suspend_staff"),
    },
    "only declines": {"reject_pin_reset", "reject_rename", "dismiss_duplicate_line"},
    "resends a stored message": {"retry_sms", "retry_all_sms"},
}
COMMANDS = {
    "only reads": {
        *("ach-authorization", "approvals list", "audit", "bank batches", "bank check"),
        *("clock show", "freezes list", "markets list", "pin-resets list", "positions"),
        *("pricing list", "rates list", "review debts", "review float"),
        *("review holds", "review invoices", "review links", "review payouts", "review suspense"),
        *("sms failed", "staff list", "switches list", "tiers list", "bank imports"),
    },
    "creates a proposal": {
        *("freezes lift", "markets serve", "pin-resets approve", "pricing unset"),
        *("rates set", "review assign", "review clear-link", "review fail-deposit"),
        *("review release-hold", "review resolve-invoice", "review resolve-payout"),
        *("review write-off", "staff add", "staff disable", "staff reset", "staff role"),
        *("switches resume", "tiers assign"),
    },
    "creates a proposal unless it only restricts": {"pricing set", "tiers define"},
    "creates a proposal unless the worker fetches the rates": {"rates refresh"},
    "creates a proposal, except in a sandbox": {"bank import"},
    "authenticates a member of staff": {"approvals approve"},
    "only restricts or declines": {
        *("freezes add", "markets retire", "pin-resets reject", "switches stop"),
        "bank dismiss-duplicate",
    },
    "carries out what customers ordered": {"bank batch", "sms retry"},
    "confirms the database host's time, and cannot set it": {"clock accept"},
    "needs the API's credentials": {"reconcile", "ledger checkpoint", "ledger public-key"},
    "needs the owner's credentials": {"migrate", "staff recover"},
    "works only in a sandbox": {"run", "staff demo"},
    "starts a service": {"serve"},
}
ADMIN_ONLY_ACTIONS = {"add_staff", "reset_staff", "set_role", "disable_staff", "suspend_staff"}
ALL_ROLES_ACTIONS = {
    *("approve_proposal", "reject_proposal", "propose_adjustment", "propose_reversal"),
    *("freeze", "unfreeze", "clear_account_link"),
}
SUPPORT_ACTIONS = {
    *("approve_pin_reset", "reject_pin_reset", "approve_rename", "reject_rename", "set_tier"),
    *("retry_sms", "retry_all_sms"),
}
ALL_ACTIONS = PROPOSAL_ACTIONS.union(*OTHER_ACTIONS.values())


def list_command_paths(command, path=()):
    if not isinstance(command, click.Group):
        return [" ".join(path)]
    context = click.Context(command)
    return [
        command_path
        for name in command.list_commands(context)
        for command_path in list_command_paths(command.get_command(context, name), (*path, name))
    ]


def test_every_action_is_a_proposal_or_is_classified(harness):
    actual = {
        name: action.is_proposal
        for page, _ in list_pages()
        for name, action in page.actions.items()
    }
    assert actual == {name: name in PROPOSAL_ACTIONS for name in ALL_ACTIONS}


def test_action_names_are_unique_across_pages(harness):
    names = [name for page, _ in list_pages() for name in page.actions]
    assert len(names) == len(set(names))


def test_every_command_is_classified():
    assert set(list_command_paths(main)) == set().union(*COMMANDS.values())


@pytest.mark.parametrize(
    ("role", "expected_actions"),
    [
        ("support", ALL_ROLES_ACTIONS | SUPPORT_ACTIONS),
        ("finance", ALL_ACTIONS - SUPPORT_ACTIONS - ADMIN_ONLY_ACTIONS),
        ("admin", ALL_ACTIONS),
    ],
)
def test_role_may_submit_only_its_own_actions(request, role, expected_actions):
    member = request.getfixturevalue(role)
    allowed_actions = {
        name
        for page, path in list_pages()
        for name in page.actions
        if member.open_confirmation(path, name).status_code != 403
    }
    assert allowed_actions == expected_actions


def test_only_admins_read_the_staff_list_and_log(support, finance):
    statuses = {
        member.get(path).status_code for member in (support, finance) for path in ("/staff", "/log")
    }
    assert statuses == {403}


def list_menu_paths():
    return {path for page, path in list_pages() if page.name not in ("user", "transaction")}


def test_admin_menu_links_to_every_page(admin):
    overview = admin.get("/").text
    assert {path for path in list_menu_paths() if f'"{path}"' not in overview} == set()


def test_every_menu_page_returns_200_for_an_admin(admin):
    assert {admin.get(path).status_code for path in list_menu_paths() - {"/search"}} == {200}


def test_reconcile_with_only_the_office_role_names_the_missing_setting(harness):
    environment = os.environ | harness.stack.environment
    del environment["PAYZER_DATABASE_URL"]
    command = [sys.executable, "-m", "payzer", "reconcile"]
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert result.returncode == 1
    assert "needs the API's PAYZER_DATABASE_URL" in result.stderr
