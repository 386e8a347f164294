"""Payment initiation files: SEPA pain.001 and CSV."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from xml.etree import ElementTree

from anyascii import anyascii
from schwifty import IBAN

from api_server.funding.account_numbers import is_bic
from api_server.funding.rails.bank.settings import ADDRESS_ELEMENTS, BankSettings
from api_server.infrastructure.currencies import convert_to_major_units
from shared.context import get_settings

PAIN_001_NAMESPACE = "urn:iso:std:iso:20022:tech:xsd:pain.001.001.09"
MAX_NAME_LENGTH = 70
# SEPA countries outside the EEA. Banks may require the creditor's BIC for them.
NON_EEA_COUNTRIES = ("AD", "AL", "CH", "GB", "GI", "MC", "MD", "ME", "MK", "RS", "SM", "VA")
CSV_HEADINGS = ("Name", "Account", "Bank code", "Amount", "Currency", "Reference")


@dataclass(frozen=True, slots=True)
class Batch:
    id: str
    reference: str
    currency: str
    is_sepa: bool
    created_at: datetime
    written_at: datetime | None
    # Both cover only the unpaid withdrawals.
    withdrawal_count: int
    total_minor: int


@dataclass(frozen=True, slots=True)
class Payout:
    reference: str
    amount_minor: int
    currency: str
    # The destination: `holder_name`, `iban` or `account_number`, and an optional `bank_code`.
    route: dict[str, str]


def build_pain_001(batch: Batch, withdrawals: Sequence[Payout]) -> bytes:
    """Build a SEPA credit transfer file. Banks detect repeats by `MsgId`, the batch reference."""
    settings = get_settings(BankSettings)
    account, holder = settings.accounts["EUR"], _format_sepa_name(settings.bank_holder)
    total_minor = sum(withdrawal.amount_minor for withdrawal in withdrawals)
    totals = {
        "NbOfTxs": str(len(withdrawals)),
        "CtrlSum": f"{convert_to_major_units(total_minor, 'EUR'):f}",
    }
    document = ElementTree.Element("Document", xmlns=PAIN_001_NAMESPACE)
    message = _add_element(document, "CstmrCdtTrfInitn")
    created = batch.created_at.astimezone(UTC).isoformat(timespec="seconds")
    header = {"MsgId": batch.reference, "CreDtTm": created, **totals, "InitgPty/Nm": holder}
    _add_text_elements(_add_element(message, "GrpHdr"), header)
    payment = _add_element(message, "PmtInf")
    debtor_bic = account.bank_code if is_bic(account.bank_code) else _find_bic(account.number)
    agent_path, agent_code = ("BICFI", debtor_bic) if debtor_bic else ("Othr/Id", "NOTPROVIDED")
    _add_text_elements(
        payment,
        {
            "PmtInfId": batch.reference,
            "PmtMtd": "TRF",
            # Requests one statement line for each withdrawal.
            "BtchBookg": "false",
            **totals,
            "PmtTpInf/SvcLvl/Cd": "SEPA",
            "ReqdExctnDt/Dt": datetime.now(UTC).date().isoformat(),
        },
    )
    debtor = _add_element(payment, "Dbtr")
    _add_element(debtor, "Nm").text = holder
    if address := _build_address(settings):
        _add_text_elements(_add_element(debtor, "PstlAdr"), address)
    _add_text_elements(
        payment,
        {
            "DbtrAcct/Id/IBAN": account.number,
            f"DbtrAgt/FinInstnId/{agent_path}": agent_code,
            "ChrgBr": "SLEV",
        },
    )
    for withdrawal in withdrawals:
        transfer = _add_element(payment, "CdtTrfTxInf")
        _add_element(transfer, "PmtId/EndToEndId").text = withdrawal.reference
        amount = _add_element(transfer, "Amt/InstdAmt")
        amount.text, amount.attrib["Ccy"] = (
            f"{convert_to_major_units(withdrawal.amount_minor, 'EUR'):f}",
            "EUR",
        )
        if creditor_bic := _get_creditor_bic(withdrawal.route):
            _add_element(transfer, "CdtrAgt/FinInstnId/BICFI").text = creditor_bic
        _add_text_elements(
            transfer,
            {
                "Cdtr/Nm": _format_sepa_name(withdrawal.route["holder_name"]),
                "CdtrAcct/Id/IBAN": withdrawal.route["iban"],
                "RmtInf/Ustrd": withdrawal.reference,
            },
        )
    ElementTree.indent(document)
    return bytes(ElementTree.tostring(document, "UTF-8", xml_declaration=True))


def build_portal_csv(withdrawals: Sequence[Payout]) -> bytes:
    """Text is quoted and amounts are not. No cell can be a formula: a name must start with a
    letter, digit, apostrophe or parenthesis, and numbers and codes with a letter or digit."""
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_STRINGS)
    writer.writerow(CSV_HEADINGS)
    writer.writerows(
        (
            withdrawal.route["holder_name"],
            withdrawal.route.get("iban") or withdrawal.route["account_number"],
            withdrawal.route.get("bank_code", ""),
            convert_to_major_units(withdrawal.amount_minor, withdrawal.currency),
            withdrawal.currency,
            withdrawal.reference,
        )
        for withdrawal in withdrawals
    )
    return text.getvalue().encode()


def _build_address(settings: BankSettings) -> dict[str, str]:
    return {
        element: _format_sepa_name(value)[:max_length]
        for name, (element, max_length) in ADDRESS_ELEMENTS.items()
        if (value := getattr(settings, name))
    }


def _get_creditor_bic(route: dict[str, str]) -> str | None:
    """Within the EEA the IBAN suffices, so a registry entry, which may be stale, is not used."""
    if is_bic(bank_code := route.get("bank_code", "")):
        return bank_code
    return _find_bic(route["iban"]) if route["iban"].startswith(NON_EEA_COUNTRIES) else None


def _find_bic(iban: str) -> str | None:
    bic = IBAN(iban, allow_invalid=True).bic
    return str(bic) if bic else None


def _format_sepa_name(name: str) -> str:
    """Transliterate to the SEPA character set. A bank may reject a file with any other."""
    ascii_name = re.sub(r"[^A-Za-z0-9?:().,'+-]+", " ", anyascii(name).replace("&", "+"))
    return ascii_name.strip()[:MAX_NAME_LENGTH] or "NOTPROVIDED"


def _add_element(parent: ElementTree.Element, path: str) -> ElementTree.Element:
    for name in path.split("/"):
        parent = ElementTree.SubElement(parent, name)
    return parent


def _add_text_elements(parent: ElementTree.Element, texts: dict[str, str]) -> None:
    for path, text in texts.items():
        _add_element(parent, path).text = text
