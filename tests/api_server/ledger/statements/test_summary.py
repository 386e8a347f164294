from datetime import UTC, datetime

from tests.support.accounts import update_profile
from tests.support.conversion import open_card
from tests.support.harness import get_outcome


def build_statement_path(user):
    update_profile(user, time_zone="UTC")
    return f"/v1/cards/{user.card_id}/statements/{datetime.now(UTC):%Y-%m}"


def test_summary_equals_the_statement_without_its_lines(ada, ben):
    move = {"to_card_id": open_card(ada, "USD"), "amount_minor": 70, "currency": "USD"}
    assert ada.pay(ben, 500).ok and ben.pay(ada, 200).ok and ada.post("/v1/transfers", move).ok
    path = build_statement_path(ada)
    statement, summary = ada.get(path).json(), ada.get(f"{path}/summary").json()
    statement |= {"line_count": len(statement.pop("lines")), "issued_at": summary["issued_at"]}
    assert summary == statement
    assert (summary["money_in_minor"], summary["money_out_minor"]) == (40_200, 570)


def test_summary_of_an_empty_month_has_zero_totals(ben):
    summary = ben.get(f"{build_statement_path(ben)}/summary").json()
    assert (summary["money_in_minor"], summary["money_out_minor"], summary["line_count"]) == (
        0,
        0,
        0,
    )


def test_summary_of_another_users_card_is_not_found(ada, ben):
    assert get_outcome(ben.get(f"{build_statement_path(ada)}/summary")) == "not_found"


def test_summary_of_an_invalid_month_returns_invalid_request(ben):
    response = ben.get(f"/v1/cards/{ben.card_id}/statements/0/summary")
    assert get_outcome(response) == "invalid_request"
