"""Adjustments and reversals."""

from decimal import Decimal

import psycopg
import pytest

from tests.support.backoffice import get_flash_message, get_page_text
from tests.support.conversion import store_price
from tests.support.harness import get_outcome, run_concurrently, wait_until


def propose_reversal(member, payment_id, amount):
    return member.submit_proposal(f"/transactions/{payment_id}", "propose_reversal", amount=amount)


def post_refund(user, payment_id, **body):
    return user.post(f"/v1/transfers/{payment_id}/refunds", body)


@pytest.fixture
def converted_payment(harness, ada):
    """Ada sends USD 100.00, of which 1.50 is a fee, to India. Returns the payee and payment."""
    chitra = harness.create_user(country="IN")
    store_price(harness, "USD", "INR", 80, 100, 50)
    order = {"to": chitra.phone, "currency": "USD", "amount_minor": 10_000}
    quote = ada.request_json("POST", "/v1/quotes", order)
    harness.run_sql("DELETE FROM pricing WHERE from_currency = 'USD'")
    assert quote["fee"]["amount_minor"] > 0
    return chitra, ada.request_json("POST", "/v1/transfers", {"quote_id": quote["id"]})


def get_net_by_account(harness, payment_id):
    return {
        (row.account, row.currency): row.net
        for row in harness.run_sql(
            "SELECT coalesce(house::text, 'card') AS account, currency, sum(amount_minor) AS net "
            "FROM entries e JOIN transactions t ON t.id = e.transaction_id "
            "WHERE %s IN (t.id, t.original_id) GROUP BY 1, 2",
            payment_id,
        )
    }


def test_proposer_cannot_approve_their_adjustment(finance, ben):
    _, correction = finance.propose_adjustment(ben, "1,250.50")
    assert "someone else must approve" in get_flash_message(finance.approve_proposal(correction))
    assert ben.get_balance() == 0


@pytest.fixture
def approved_adjustment(finance, admin, ben):
    assert "Approved" in get_flash_message(
        admin.approve_proposal(finance.propose_adjustment(ben, "1,250.50")[1])
    )


def test_approved_adjustment_posts_without_its_reason(ben, approved_adjustment):
    items = [(item["type"], item["amount_minor"], item["note"]) for item in ben.list_transactions()]
    assert items == [("adjustment", 125_050, None)]


def test_approved_adjustment_sends_a_receipt(harness, ben, approved_adjustment):
    assert "USD 1,250.50 was added by a correction" in wait_until(lambda: harness.list_sms(ben))[0]


def test_approved_adjustment_appears_in_the_timeline(finance, admin, ben, approved_adjustment):
    page_text = get_page_text(admin.get(f"/users/{ben.id}"))
    assert f"{admin.name} approved {finance.name}'s adjustment" in page_text


def test_resubmitted_correction_id_is_rejected(support, ben):
    _, correction = support.propose_adjustment(ben, "5")
    response, _ = support.propose_adjustment(ben, "5", correction_id=correction)
    assert "already sent" in get_flash_message(response)


def test_concurrent_approvals_post_once(support, finance, admin, ben):
    _, correction = support.propose_adjustment(ben, "5")
    responses = run_concurrently(
        [lambda: finance.approve_proposal(correction), lambda: admin.approve_proposal(correction)]
        * 3
    )
    assert sum(response.ok for response in responses) == 1
    assert ben.get_balance() == 500


def test_debit_over_the_balance_cannot_be_proposed(support, ada):
    response, _ = support.propose_adjustment(ada, "400.01", "take off")
    assert "holds only USD 400.00" in get_flash_message(response)


def test_spending_after_the_proposal_blocks_a_debit(support, finance, ada, ben):
    _, correction = support.propose_adjustment(ada, "400", "take off")
    ada.pay(ben, 1)
    assert "holds less" in get_flash_message(finance.approve_proposal(correction))


def test_debit_bypasses_a_freeze(support, finance, ada):
    support.submit_action(f"/users/{ada.id}", "freeze", direction="outgoing", reason="Fraud")
    assert finance.approve_proposal(support.propose_adjustment(ada, "400", "take off")[1]).ok
    assert ada.get_balance() == 0


def test_support_cannot_reject_another_members_correction(support, admin, ben):
    assert "Only finance" in get_flash_message(
        support.reject_proposal(admin.propose_adjustment(ben, "1")[1])
    )


def test_withdrawn_correction_cannot_be_approved(support, finance, ben):
    _, correction = support.propose_adjustment(ben, "1")
    assert "Rejected" in get_flash_message(support.reject_proposal(correction))
    assert "already rejected" in get_flash_message(finance.approve_proposal(correction))
    assert ben.get_balance() == 0


@pytest.mark.parametrize(
    ("assignment", "expected"),
    [
        ("status = 'approved', decided_by = proposed_by, transaction_id = id", "second_person"),
        ("amount_minor = 999", "as it was proposed"),
    ],
)
def test_owner_cannot_alter_or_self_approve_a_correction(
    harness, finance, ben, assignment, expected
):
    _, correction = finance.propose_adjustment(ben, "1")
    with pytest.raises(psycopg.Error, match=expected):
        harness.run_sql(f"UPDATE corrections SET {assignment} WHERE id = %s", correction)


def test_audit_detects_an_unapproved_adjustment(harness, ben):
    with harness.stack.connect_as_owner() as owner, owner.transaction(force_rollback=True):
        owner.execute(
            "SELECT core.post_transaction('adjustment', ARRAY[core.build_card_leg(c, 5), "
            "core.build_house_leg('adjustments', -5, 'USD')]) FROM cards c WHERE id = %s",
            (ben.card_id,),
        )
        assert owner.execute("SELECT FROM core.audit_corrections(NULL)").rowcount == 1


@pytest.mark.parametrize(
    ("amount", "expected"), [("10.855", "2 decimals"), ("0", "zero"), ("9" * 20, "too large")]
)
def test_invalid_amount_redisplays_the_form_with_the_error(harness, support, ben, amount, expected):
    response, _ = support.propose_adjustment(ben, amount, which="propose_adjustment ")
    assert expected in get_flash_message(response)
    assert f'value="{amount}"' in response.text
    assert 'value="Case 7"' in response.text
    assert harness.run_sql("SELECT id FROM corrections WHERE user_id = %s", ben.id) == []


def test_concurrent_reversal_proposals_reverse_once(harness, support, finance, ada, ben):
    payment = ada.pay(ben, 3_000).json()["id"]
    harness.credit_test_funds(ben, 9_000)
    proposals = run_concurrently([lambda: propose_reversal(support, payment, "30")] * 4)
    (correction,) = [correction for response, correction in proposals if response.ok]
    assert finance.approve_proposal(correction).ok
    assert (ada.get_balance(), ben.get_balance()) == (40_000, 9_000)


@pytest.fixture
def reversed_payment_id(harness, support, finance, ada, ben):
    payment = ada.pay(ben, 3_000).json()["id"]
    harness.credit_test_funds(ben, 9_000)
    assert finance.approve_proposal(propose_reversal(support, payment, "30")[1]).ok
    return payment


def test_reversed_payment_cannot_be_reversed_again(support, reversed_payment_id):
    assert not propose_reversal(support, reversed_payment_id, "0.01")[0].ok


def test_reversed_payment_cannot_be_refunded(ben, reversed_payment_id):
    assert get_outcome(post_refund(ben, reversed_payment_id)) == "refund_too_large"


def test_reversal_cannot_be_reversed(support, ben, reversed_payment_id):
    response, _ = propose_reversal(support, ben.list_transactions()[0]["id"], "30")
    assert "Only a payment" in get_flash_message(response)


def test_partial_reversal_leaves_the_remainder_only_to_refunds(support, finance, ada, ben):
    payment = ada.pay(ben, 3_000).json()["id"]
    assert finance.approve_proposal(propose_reversal(support, payment, "10")[1]).ok
    assert "propose_reversal" not in support.get(f"/transactions/{payment}").text
    assert "already has a reversal" in get_flash_message(
        propose_reversal(support, payment, "10")[0]
    )
    assert post_refund(ben, payment).json()["amount_minor"] == -2_000


def test_reversal_and_refunds_cannot_exceed_the_payment(harness, support, finance, ada, ben):
    payment = ada.pay(ben, 3_000).json()["id"]
    harness.credit_test_funds(ben, 9_000)
    post_refund(ben, payment, amount_minor=1_000)
    assert "more than is left" in get_flash_message(propose_reversal(support, payment, "20.01")[0])
    _, correction = propose_reversal(support, payment, "20")
    responses = run_concurrently(
        [lambda: finance.approve_proposal(correction), lambda: post_refund(ben, payment)]
    )
    assert sum(response.ok for response in responses) == 1
    assert (ada.get_balance(), ben.get_balance()) == (40_000, 9_000)


def test_refund_after_the_proposal_blocks_its_approval(harness, support, finance, ada, ben):
    payment = ada.pay(ben, 3_000).json()["id"]
    harness.credit_test_funds(ben, 9_000)
    _, correction = propose_reversal(support, payment, "30")
    post_refund(ben, payment, amount_minor=1)
    assert "since been refunded" in get_flash_message(finance.approve_proposal(correction))


def test_reversal_over_the_payees_balance_cannot_be_proposed(support, ada, ben):
    payment = ada.pay(ben, 3_000).json()["id"]
    ben.pay(ada, 1)
    assert "holds only USD 29.99" in get_flash_message(propose_reversal(support, payment, "30")[0])


def test_payee_with_empty_card_gets_no_reversal_form(support, ada, ben):
    payment = ada.pay(ben, 3_000).json()["id"]
    ben.pay(ada, 3_000)
    assert "propose_reversal" not in support.get(f"/transactions/{payment}").text


def test_spending_after_the_proposal_blocks_a_reversal(support, finance, ada, ben):
    payment = ada.pay(ben, 3_000).json()["id"]
    _, correction = propose_reversal(support, payment, "30")
    ben.pay(ada, 1)
    assert "holds less" in get_flash_message(finance.approve_proposal(correction))


def test_converted_payment_is_reversed_at_its_original_rate_and_fee(
    harness, support, finance, ada, converted_payment
):
    chitra, payment = converted_payment
    received = Decimal(chitra.get_balance()).scaleb(-2)
    assert finance.approve_proposal(propose_reversal(support, payment["id"], received)[1]).ok
    assert (ada.get_balance(), chitra.get_balance()) == (40_000, 0)
    assert set(get_net_by_account(harness, payment["id"]).values()) == {0}


def test_partial_reversal_of_a_conversion_prorates_and_rounds_down(
    harness, support, finance, ada, converted_payment
):
    chitra, payment = converted_payment
    received, fee = chitra.get_balance(), payment["conversion"]["fee"]["amount_minor"]
    assert finance.approve_proposal(propose_reversal(support, payment["id"], "1000")[1]).ok
    assert ada.get_balance() == 30_000 + 10_000 * 100_000 // received
    assert chitra.get_balance() == received - 100_000
    assert (
        get_net_by_account(harness, payment["id"])["fees", "USD"] == fee - fee * 100_000 // received
    )
