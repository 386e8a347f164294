from payzer.mock_providers.rails.outcomes import SimulatedOutcome
from tests.support.funding import (
    IBAN,
    add_card,
    add_method,
    create_deposit,
    create_withdrawal,
    find_breaks_about,
)


def test_fundings_settle_and_reconcile_after_mock_restart(harness):
    zoe, ben = harness.create_user(10_000, "DE"), harness.create_user()
    add_method(zoe, kind="iban", iban=IBAN, holder_name="Zoë Example")
    add_card(ben)
    outcomes = (
        SimulatedOutcome.SETTLE,
        SimulatedOutcome.DUPLICATE,
        SimulatedOutcome.REORDER,
        SimulatedOutcome.NO_WEBHOOK,
    )
    fundings = [
        create_deposit(ben, 1000 + outcome, rail)
        for outcome in outcomes
        for rail in ("bank", "crypto")
    ]
    fundings += [create_deposit(ben, 1000, "moov"), create_withdrawal(zoe, 1000)]
    returned, unpaid = (
        create_withdrawal(zoe, 1000 + SimulatedOutcome.FAIL),
        create_deposit(ben, 1000 + SimulatedOutcome.FAIL, "crypto"),
    )
    with harness.stop_process("sandbox"):
        pass
    for funding in fundings:
        funding.wait_for_status("settled")
    returned.wait_for_status("returned")
    unpaid.wait_for_status("failed")
    assert (ben.get_balance(), zoe.get_balance()) == (
        sum(funding.amount_minor for funding in fundings[:-1]),
        9000,
    )
    account = fundings[0].instructions["account_number"]
    assert (
        find_breaks_about("is not in the ledger", account, *(funding.id for funding in fundings))
        == []
    )
