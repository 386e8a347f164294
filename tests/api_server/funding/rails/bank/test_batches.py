import csv
from importlib.resources import files
from xml.etree import ElementTree

import pytest
from xmlschema import XMLSchema

from api_server.funding.rails.bank import batches
from tests.support.funding import (
    IBAN,
    add_bank_account,
    add_method,
    create_withdrawal,
    resolve_payout,
)


def find_payment_file(directory, reference):
    (path,) = (path for path in directory.iterdir() if reference in path.read_text())
    return path


@pytest.fixture
def export_withdrawal(harness, account, tmp_path):
    def run_export(user, amount_minor):
        reference = create_withdrawal(user, amount_minor).reference
        assert harness.run_cli("bank", "batch", "--out", tmp_path).returncode == 0
        return reference, find_payment_file(tmp_path, reference)

    return run_export


def test_sepa_withdrawal_is_exported_as_pain_001(harness, export_withdrawal):
    user = harness.create_user(5000, "DE")
    add_method(user, kind="iban", iban=IBAN, holder_name="Zoë <Müller> & Σοφία")
    reference, path = export_withdrawal(user, 1085)
    document = ElementTree.parse(path)
    assert document.getroot().tag == "{urn:iso:std:iso:20022:tech:xsd:pain.001.001.09}Document"
    transfers = document.findall(".//{*}CdtTrfTxInf")
    assert document.findtext(".//{*}NbOfTxs") == str(len(transfers))
    assert [reference, "10.85", "Zoe Muller + Sofia", IBAN, reference] in [
        [element.text for element in transfer.iter() if not len(element)] for transfer in transfers
    ]


def test_euro_withdrawal_outside_sepa_is_exported_as_csv(harness, export_withdrawal):
    user = harness.create_user(5000, "DE")
    add_method(user, kind="iban", iban="TR330006100519786457841326", holder_name="Zoë")
    assert export_withdrawal(user, 100)[1].suffix == ".csv"


def test_csv_quotes_text_but_not_amounts(harness, export_withdrawal):
    user = harness.create_user(50_000, "KW")
    add_bank_account(user, account_number="0012345678", holder_name='Noor, "the" =1+1')
    reference, path = export_withdrawal(user, 18_600)
    with path.open(newline="") as file:
        rows = list(csv.reader(file, quoting=csv.QUOTE_NONNUMERIC))
    assert ['Noor, "the" =1+1', "0012345678", "HDFC0001", 18.6, "KWD", reference] in rows


def test_failed_write_is_retried_by_next_run(harness, account, ada, tmp_path):
    add_bank_account(ada)
    withdrawal = create_withdrawal(ada, 100)
    (tmp_path / "file").touch()
    assert "Cannot write" in harness.run_cli("bank", "batch", "--out", tmp_path / "file/out").stderr
    assert harness.run_cli("bank", "batch", "--out", tmp_path / "out").returncode == 0
    assert find_payment_file(tmp_path / "out", withdrawal.reference)
    batches.open_batches()
    assert batches.list_unwritten_batches() == []


@pytest.fixture
def sepa_document(harness, account):
    """A file with payouts to an IBAN with a BIC, and to a Swiss IBAN without one."""
    batches.open_batches()
    customer = harness.create_user(5000, "DE")
    for details in ({"iban": IBAN, "bank_code": "COBADEFFXXX"}, {"iban": "CH5604835012345678009"}):
        method = add_method(customer, kind="iban", holder_name="'t Hart", **details)
        create_withdrawal(customer, 100, payment_method_id=method["id"])
    batches.open_batches()
    return batches.build_payment_file(batches.list_unpaid_batches()[-1]).content.decode()


def test_sepa_file_is_valid_against_the_xsd(sepa_document):
    schema = XMLSchema(str(files("sepaxml") / "schemas/pain.001.001.09.xsd"))
    assert list(schema.iter_errors(sepa_document)) == []


def test_sepa_file_has_the_operators_address_and_each_bic(sepa_document):
    document = ElementTree.fromstring(sepa_document)
    address = [element.text for element in document.find(".//{*}Dbtr/{*}PstlAdr")]
    assert address == ["Musterstrasse", "1", "10115", "Berlin", "DE"]
    bics = [element.text[:8] for element in document.findall(".//{*}BICFI")]
    assert [*bics[:2], bics[2][4:6]] == ["SNDBDEFF", "COBADEFF", "CH"]


@pytest.mark.parametrize("is_batched", [False, True])
def test_payout_to_a_country_no_longer_served_is_in_no_file(harness, account, ada, is_batched):
    references = []
    for bank_code in ("SABRRUMM", "SNDBDEFF"):
        method = add_bank_account(ada, bank_code=bank_code)
        references.append(create_withdrawal(ada, 100, payment_method_id=method["id"]).reference)
    if is_batched:
        batches.open_batches()
    harness.run_sql("INSERT INTO markets VALUES ('country', 'RU', false)")
    try:
        batches.open_batches()
        content = b"".join(
            batches.build_payment_file(batch).content for batch in batches.list_unwritten_batches()
        )
    finally:
        harness.run_sql("DELETE FROM markets WHERE code = 'RU'")
    assert [reference.encode() in content for reference in references] == [False, True]


def test_regenerated_file_has_only_unpaid_withdrawals_that_one_debit_settles(harness, account, ada):
    batches.open_batches()
    add_bank_account(ada)
    paid, failed, *rest = (create_withdrawal(ada, amount) for amount in (100, 200, 300, 400))
    batches.open_batches()
    account.import_movement(-100, paid.reference)
    resolve_payout(harness, failed, is_paid=False)
    batch = batches.list_unpaid_batches()[-1]
    content = batches.build_payment_file(batches.find_batch(batch.reference)).content.decode()
    assert [withdrawal.reference in content for withdrawal in (paid, failed, *rest)] == [
        False,
        False,
        True,
        True,
    ]
    assert account.import_movement(-700, f"Batch {batch.reference}") == {"withdrawal": 1}
    assert [withdrawal.fetch_current()["status"] for withdrawal in (failed, *rest)] == [
        "failed",
        "settled",
        "settled",
    ]
