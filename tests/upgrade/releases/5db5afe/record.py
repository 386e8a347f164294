"""Records `database.sql.gz` and `responses.json.gz` with the code of commit 5db5afe.

Run it from a checkout of that commit, whose modules it imports:
`PYTHONPATH=. .venv/bin/python PATH/record.py`. Every user, secret and account in it is invented.
"""

import gzip
import json
import os
import re
import tempfile
import uuid
from pathlib import Path

from api_server.fx import pricing
from ops.stack import ports
from ops.stack.settings import StackSettings
from ops.stack.stack import Stack
from tests.support.world import PIN, World, eventually

from tests.support import databases, funding, office

SEED = "0" * 64
LIST_PATHS = ("transactions", "deposits", "withdrawals", "debts", "requests", "blocks")
OTHER_PATHS = ("cards", "payment-methods", "users/me")
idempotent_calls = []


def post_idempotent(user, path, payload=None):
    key = str(uuid.uuid4())
    response = user.post(path, payload, key=key)
    assert response.ok, response.text
    call = {"path": path, "payload": payload, "key": key, "response": response.json()}
    idempotent_calls.append(call | {"user_id": user.id, "status": response.status_code})
    return response.json()


def send_transfer(payer, recipient, amount_minor, **fields):
    payload = {"to": recipient.phone, "amount_minor": amount_minor, "currency": "USD"}
    return post_idempotent(payer, "/v1/transfers", payload | fields)


def create_request(requester, payer, note):
    payload = {"from": payer.id, "amount_minor": 300, "currency": "USD", "note": note}
    return post_idempotent(requester, "/v1/requests", payload)["id"]


def create_funding(user, path, amount_minor, **fields):
    payload = {"amount_minor": amount_minor, "currency": "USD"}
    return post_idempotent(user, path, payload | fields)


def record_payments(ada, ben, chitra, taro):
    payment = send_transfer(ada, ben, 2500, note='Lunch "for two" ☕')
    post_idempotent(ben, f"/v1/transfers/{payment['id']}/refunds", {"amount_minor": 500})
    send_transfer(ben, ada, 100, pin=PIN)
    savings = ada.ok("POST", "/v1/cards", {"name": "Savings"})["id"]
    move = {"to_card_id": savings, "amount_minor": 700, "currency": "USD"}
    post_idempotent(ada, "/v1/transfers", move)
    post_idempotent(ada, f"/v1/requests/{create_request(ben, ada, 'Paid')}/pay")
    ada.ok("POST", f"/v1/requests/{create_request(ben, ada, 'Declined')}/decline")
    create_request(ben, ada, "Pending")
    pricing.set_price(pricing.Price("USD", "INR", 80, 100, 50))
    order = {"to": chitra.phone, "currency": "USD", "amount_minor": 10_000}
    post_idempotent(ada, "/v1/transfers", {"quote_id": ada.ok("POST", "/v1/quotes", order)["id"]})
    ada.ok("POST", "/v1/quotes", order)
    send_transfer(taro, ada, 1)
    ada.ok("PUT", f"/v1/blocks/{chitra.id}")


def record_fundings(world, ada, ben, debtor, account):
    funding.add_card(ada)
    funding.add_us_bank(ada)
    funding.deposit(ada, 12_000, "moov").reaches("settled")
    funding.deposit(ada, 3000, "crypto").reaches("settled")
    funding.add_bank_account(ben)
    paid_out = create_funding(ben, "/v1/withdrawals", 400, pin=PIN)
    eventually(lambda: ben.ok("GET", f"/v1/withdrawals/{paid_out['id']}")["status"] == "settled")
    world.sandbox.ok("POST", "/bank/autopilot", {"on": False})
    cancelled = create_funding(ben, "/v1/withdrawals", 200, pin=PIN)
    ben.ok("POST", f"/v1/withdrawals/{cancelled['id']}/cancel")
    create_funding(ben, "/v1/withdrawals", 150, pin=PIN)
    create_funding(ben, "/v1/deposits", 7500, rail="bank")

    reference = create_funding(debtor, "/v1/deposits", 5000, rail="bank")["reference"]
    account.move(5000, reference)
    send_transfer(debtor, ada, 3000)
    account.move(-5000, f"Recall {reference}")
    account.move(1234, "No reference")
    send_transfer(ada, debtor, 1000)
    (debt,) = debtor.ok("GET", "/v1/debts")["data"]
    post_idempotent(debtor, f"/v1/debts/{debt['id']}/repay")


def record_staff(world, ada, ben):
    finance, admin = office.hire(world, "finance"), office.hire(world, "admin")
    form = {"card_id": ben.card_id, "change": "add", "amount": "5"}
    path = f"/users/{ben.id}"
    assert admin.approve(finance.propose(path, "propose_adjustment", **form)[1]).ok
    payment_path = f"/transactions/{send_transfer(ada, ben, 700)['id']}"
    assert admin.approve(finance.propose(payment_path, "propose_reversal", amount="7")[1]).ok
    assert finance.propose(path, "propose_adjustment", **form)[0].ok
    return [
        {"name": member.name, "password": office.PASSWORD, "totp": member.authenticator.secret}
        for member in (finance, admin)
    ]


def read_user(user):
    responses = {path: user.ok("GET", f"/v1/{path}") for path in OTHER_PATHS}
    responses |= {path: user.ok("GET", f"/v1/{path}", params={"limit": 100}) for path in LIST_PATHS}
    profile = {"id": user.id, "phone": user.phone, "pin": PIN}
    return profile | {"refresh_token": user.tokens["refresh_token"], "responses": responses}


def record_release(world):
    users = {
        "ada": world.person(100_000, name="Ada Example"),
        "ben": world.person(name="Ben Example"),
        "chitra": world.person(country="IN", name="Chitra Example"),
        "taro": world.person(100, name="山田 太郎"),
        "debtor": world.person(name="Dev Example"),
    }
    ada, ben, chitra, taro, debtor = users.values()
    record_payments(ada, ben, chitra, taro)
    account = funding.Account()
    record_fundings(world, ada, ben, debtor, account)
    staff = record_staff(world, ada, ben)
    closed = world.person(50, name="Closed Example")
    assert closed.pay(ada, 50, note="A closed account's note").ok
    closed.ok("POST", "/v1/users/me/close", {"pin": PIN})
    code = chitra.get_code(world.sandbox, chitra.phone, "pin_reset")
    chitra.ok("POST", "/v1/auth/pin-reset", {"phone": chitra.phone, "code": code})
    assert world.payzer("tiers", "assign", ben.phone, "verified").returncode == 0
    unused_types = (
        "SELECT unnest(enum_range(NULL::transaction_type)) EXCEPT SELECT type FROM entries"
    )
    assert world.sql(unused_types) == []
    return {
        "seed": SEED,
        "users": {name: read_user(user) for name, user in users.items()},
        "staff": staff,
        "idempotent_calls": idempotent_calls,
        "imported_statement": account.statement().read().decode(),
    }


def dump_cluster(postgres):
    """Return SQL for psql that restores the roles and the database into a new cluster."""
    roles = databases.run(postgres, "pg_dumpall", "--roles-only", "--dbname", postgres.url())
    roles = re.sub(rb"(?m)^(CREATE|ALTER) ROLE payzer_owner.*\n", b"", roles)
    dump = roles + databases.run(postgres, "pg_dump", postgres.url())
    return re.sub(rb"(?m)^\\(un)?restrict .*\n", b"", dump)


def main():
    output_directory = Path(__file__).parent
    with tempfile.TemporaryDirectory() as data_directory:
        Path(data_directory, "seed").write_text(SEED)
        overrides = {"PAYZER_PIN_HASH_COST": "4", "PAYZER_RATE_LIMIT_FACTOR": "1000"}
        with Stack(StackSettings(ports.spare_port(3), data_directory), overrides) as stack:
            os.environ.update(stack.environment)
            responses = json.dumps(record_release(World(stack))).encode()
            dump = dump_cluster(stack.postgres)
    (output_directory / "responses.json.gz").write_bytes(gzip.compress(responses))
    (output_directory / "database.sql.gz").write_bytes(gzip.compress(dump))


if __name__ == "__main__":
    main()
