"""Monthly statements in each format."""

import csv
import io
from datetime import UTC, datetime
from decimal import Decimal

import pytest

from api_server.ledger.statements.service import BATCH_LINE_COUNT
from tests.support.harness import get_outcome
from tests.support.pdf import read_pdf


def get_statement(user, month=None, card_id=None, **query):
    if month is None:
        user.request_json("PATCH", "/v1/users/me", {"time_zone": "UTC"})
    month = month or f"{datetime.now(UTC):%Y-%m}"
    return user.get(f"/v1/cards/{card_id or user.card_id}/statements/{month}", **query)


def get_csv_rows(user, month=None):
    text = get_statement(user, month, format="csv").content.decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text)))


def get_pdf_text(user):
    return " ".join(" ".join(read_pdf(get_statement(user, format="pdf").content)).split())


def credit_backdated_funds(harness, user, amounts_by_time):
    """Entries are append-only, so this disables triggers as the superuser."""
    for amount in amounts_by_time.values():
        harness.credit_test_funds(user, amount)
    with harness.stack.connect_as_owner() as owner:
        owner.execute("SET session_replication_role = replica")
        for item, created_at in zip(
            reversed(user.list_transactions()), amounts_by_time, strict=True
        ):
            owner.execute(
                """WITH updated AS (
                    UPDATE transactions SET created_at = %s WHERE id = %s RETURNING *
                )
                UPDATE ledger_entries SET created_at = updated.created_at
                FROM updated WHERE transaction_number = updated.number""",
                (created_at, item["id"]),
            )
    harness.reset_hash_chain()


def test_month_bounds_follow_the_users_time_zone(harness, ben):
    # New York's March starts at UTC-5 and ends at UTC-4.
    history = {
        "2026-03-01T04:59:59.999999Z": 1,
        "2026-03-01T05:00:00Z": 20,
        "2026-04-01T03:59:59.999999Z": 300,
        "2026-04-01T04:00:00Z": 4000,
    }
    credit_backdated_funds(harness, ben, history)

    def get_summary(month):
        statement = get_statement(ben, month).json()
        amounts = [line["amount_minor"] for line in statement["lines"]]
        return statement["opening_balance_minor"], amounts, statement["closing_balance_minor"]

    ben.request_json("PATCH", "/v1/users/me", {"time_zone": "America/New_York"})
    assert get_summary("2025-12") == (0, [], 0)
    assert get_summary("2026-02") == (0, [1], 1)
    assert get_summary("2026-03") == (1, [20, 300], 321)
    assert get_summary("2026-05") == (4321, [], 4321)
    assert get_statement(ben, "2026-03").json()["is_complete"]
    assert [row["date"] for row in get_csv_rows(ben, "2026-03")[1:3]] == [
        "2026-03-01T00:00:00-05:00",
        "2026-03-31T23:59:59-04:00",
    ]
    ben.request_json("PATCH", "/v1/users/me", {"time_zone": "Asia/Kolkata"})
    assert get_summary("2026-03") == (0, [1, 20], 21)


def test_json_lines_equal_activity_and_totals_match(harness, ada, ben):
    ada.pay(ben, 7000, note="Rent")
    ben.pay(ada, 250)
    statement = get_statement(ada).json()
    assert statement["lines"] == ada.list_transactions()[::-1]
    assert (statement["money_in_minor"], statement["money_out_minor"]) == (40_250, 7000)
    assert (statement["closing_balance_minor"], statement["is_complete"]) == (
        ada.get_balance(),
        False,
    )


def test_closed_card_still_has_statements(ada):
    spare_card_id = ada.request_json("POST", "/v1/cards", {"currency": "USD"})["id"]
    ada.request_json("DELETE", f"/v1/cards/{spare_card_id}")
    closed = get_statement(ada, card_id=spare_card_id).json()
    assert (closed["lines"], closed["closing_balance_minor"]) == ([], 0)


def test_csv_escapes_formulas_but_not_amounts(harness, ada):
    payee = harness.create_user(name="@SUM(A1) 李")
    ada.pay(payee, 7000, note="=1+1")
    for note in ("-2+3", "+1", "a;=1+1", 'Tea, "cake" = 2'):
        ada.pay(payee, 1, note=note)
    opening, _, paid, *others, closing = get_csv_rows(ada)
    assert (paid["note"], paid["amount"], paid["balance"]) == ("'=1+1", "-70.00", "330.00")
    masked_phone = f"'+12*******{payee.phone[-2:]}"
    assert (paid["counterparty"], paid["phone"]) == ("'@SUM(A1) 李.", masked_phone)
    assert [row["note"] for row in others] == ["'-2+3", "'+1", "a;'=1+1", 'Tea, "cake" = 2']
    assert (opening["description"], opening["balance"]) == ("Opening balance", "0.00")
    assert (closing["description"], closing["balance"]) == ("Closing balance", "329.96")


def test_conversion_shows_amounts_fee_and_rate_in_every_format(harness):
    payer, payee = (
        harness.create_user(50_000, "KW"),
        harness.create_user(country="JP", name="山田 太郎"),
    )
    order = {"to": payee.phone, "amount_minor": 18_600, "currency": "KWD"}
    quote = payer.request_json("POST", "/v1/quotes", order)
    payer.request_json("POST", "/v1/transfers", {"quote_id": quote["id"]})
    fee, yen = (
        f"{Decimal(quote['fee']['amount_minor']) / 1000:.3f}",
        quote["receive"]["amount_minor"],
    )
    terms = {"send": "18.600", "fee": fee, "receive": str(yen), "rate": quote["rate"]}
    terms |= {"send_currency": "KWD", "fee_currency": "KWD", "receive_currency": "JPY"}
    for user, amount in ((payer, "-18.600"), (payee, str(yen))):
        assert get_statement(user).json()["lines"][-1]["conversion"]["fee"] == quote["fee"]
        assert get_csv_rows(user)[-2].items() >= (terms | {"amount": amount}).items()
        text = get_pdf_text(user)
        assert f"Sent KWD 18.600, including a fee of KWD {fee}." in text
        assert f"Received JPY {yen:,}, at a rate of {quote['rate']}." in text
    assert "山田**" in get_pdf_text(payer)


def test_multi_batch_statement_has_each_line_once_in_every_format(harness, ben):
    line_count = 2 * BATCH_LINE_COUNT
    harness.run_sql(
        """SELECT core.post_transactions(array_agg(ROW(
            new_id(), 'faucet',
            ARRAY[core.build_card_leg(c, 1), core.build_house_leg('faucet', -1, 'USD')],
            'line-' || n, NULL, NULL, NULL, NULL, NULL
        )::core.draft ORDER BY n)) FROM cards c, generate_series(1, %s) n WHERE c.id = %s""",
        line_count,
        ben.card_id,
    )
    notes = [f"line-{number}" for number in range(1, line_count + 1)]
    response = get_statement(ben)
    assert response.headers["Transfer-Encoding"] == "chunked"
    assert [line["note"] for line in response.json()["lines"]] == notes
    assert [row["note"] for row in get_csv_rows(ben)[1:-1]] == notes
    pages = read_pdf(get_statement(ben, format="pdf").content)
    assert [word for page in pages for word in page.split() if word.startswith("line-")] == notes
    assert all("Balance (USD)" in page for page in pages)
    assert f"Page {len(pages)}" in pages[-1]


def test_another_users_statement_returns_not_found(ada, ben):
    for format_name in ("json", "csv", "pdf"):
        assert (
            get_outcome(get_statement(ben, "2026-01", ada.card_id, format=format_name))
            == "not_found"
        )


def test_anonymous_statement_request_returns_unauthenticated(harness, ada):
    response = get_statement(harness.create_client(), "2026-01", ada.card_id)
    assert get_outcome(response) == "unauthenticated"


def test_pdf_without_fonts_returns_503_naming_the_packages(harness, ben, tmp_path):
    with harness.start_api(font_directories=str(tmp_path)) as url:
        response = get_statement(ben.clone_for_url(url), format="pdf")
    assert get_outcome(response) == "dependency_down"
    assert "fonts-noto-core fonts-noto-cjk fonts-noto-color-emoji" in response.json()["detail"]


def test_month_is_parsed_in_common_formats(ben):
    for month in (
        "2026-03",
        "2026-3",
        " 2026.03 ",
        "202603",
        "03-2026",
        "March 2026",
        "mar-2026",
    ):
        assert get_statement(ben, month).json()["month"] == "2026-03"


def test_malformed_month_returns_an_example(ben):
    for month in ("2026-13", "03-04", "2026", "0001-01", "9999-12", "2026-03-15", "%00"):
        assert "such as 2027-01" in get_statement(ben, month).json()["detail"]


def test_future_month_is_rejected(ben):
    assert "has not begun" in get_statement(ben, "2999-12").json()["detail"]


@pytest.mark.parametrize(
    ("query", "accept", "media_type"),
    [
        ({}, "text/html", "application/json"),
        ({}, "application/pdf", "application/pdf"),
        ({"format": " CSV"}, "application/pdf", "text/csv; charset=utf-8"),
        ({"format": "xlsx"}, "*/*", "application/problem+json"),
    ],
)
def test_format_query_overrides_accept_header(ben, query, accept, media_type):
    path = f"/v1/cards/{ben.card_id}/statements/2026-03"
    response = ben.request("GET", path, params=query, headers={"Accept": accept})
    assert response.headers["Content-Type"] == media_type


def test_openapi_operation_lists_month_and_format(harness):
    operation = harness.contract.document["paths"]["/v1/cards/{card_id}/statements/{month}"]["get"]
    assert [parameter["name"] for parameter in operation["parameters"]] == ["month", "format"]
