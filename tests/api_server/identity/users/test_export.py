from types import SimpleNamespace

from marshmallow import Schema, fields

from api_server.identity.users.export_document import PAGE_ROWS, iterate_records
from api_server.ledger.activity.export import BATCH_ROW_COUNT

EXPORT_PATH = "/v1/users/me/export"


def test_export_matches_api_responses_and_omits_secrets(harness, ada, ben):
    ada.pay(ben, 250, note='Çay "ve" simit')
    ada.request_json(
        "DELETE", f"/v1/cards/{ada.request_json('POST', '/v1/cards', {'name': 'Gone'})['id']}"
    )
    stranger = harness.create_user(name="Sam Stranger")
    stranger.request_json(
        "POST", "/v1/requests", {"from": ada.id, "amount_minor": 9, "currency": "USD"}
    )
    ada.request_json("PUT", f"/v1/blocks/{stranger.id}")

    response = ada.get(EXPORT_PATH)

    document = response.json()
    assert "attachment" in response.headers["Content-Disposition"]
    assert document["profile"][0].items() >= ada.request_json("GET", "/v1/users/me").items()
    assert [card["name"] for card in document["cards"]] == ["Main", "Gone"]
    assert document["transactions"] == ada.list_transactions()[::-1]
    for section in ("requests", "blocks"):
        assert document[section] == ada.request_json("GET", f"/v1/{section}")["data"] != []
    assert [session.keys() for session in document["sessions"]] == [{"created_at", "expires_at"}]
    for secret in ("$2b$", stranger.phone, stranger.name, ben.card_id):
        assert secret not in response.text


def test_long_export_streams_each_row_once(harness, ada, ben):
    harness.run_sql(
        """SELECT core.post_transactions(array_agg(ROW(
            new_id(), 'faucet',
            ARRAY[core.build_card_leg(card, 1), core.build_house_leg('faucet', -1, 'USD')],
            NULL, NULL, NULL, NULL, NULL, NULL
        )::core.draft)) FROM cards card, generate_series(1, %s) WHERE card.id = %s""",
        BATCH_ROW_COUNT + 1,
        ben.card_id,
    )
    harness.run_sql(
        """INSERT INTO requests (requester_id, payer_id, amount_minor, currency, status, expires_at)
        SELECT %s, %s, n, 'USD', 'expired', now() FROM generate_series(1, %s) n""",
        ada.id,
        ben.id,
        PAGE_ROWS + 1,
    )
    response = ben.get(EXPORT_PATH)
    assert response.headers["Transfer-Encoding"] == "chunked"
    document = response.json()
    assert [row["sequence"] for row in document["transactions"]] == list(
        range(1, BATCH_ROW_COUNT + 2)
    )
    assert [row["amount_minor"] for row in document["requests"]] == list(
        range(PAGE_ROWS + 1, 0, -1)
    )


def test_record_iterator_continues_after_full_page():
    records = [SimpleNamespace(position=position) for position in range(PAGE_ROWS + 1, 0, -1)]

    def fetch_page(limit, before):
        return [record for record in records if before is None or record.position < before][:limit]

    schema = Schema.from_dict({"position": fields.Integer()})()
    assert list(iterate_records(fetch_page, schema)) == list(map(vars, records))
