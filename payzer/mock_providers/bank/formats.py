"""Writes statements as a bank does, and reads the payment files that it is given."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from decimal import Decimal
from textwrap import wrap
from typing import NamedTuple
from xml.sax.saxutils import escape

from defusedxml import ElementTree

from api_server.funding.rails.bank.batches import PaymentFile
from api_server.infrastructure.currencies import convert_to_major_units, get_exponents


class Movement(NamedTuple):
    amount_minor: int
    text: str
    day: date
    bank_id: str = ""


def write_camt_053(
    account: str, currency: str, opening_minor: int, movements: Sequence[Movement]
) -> Iterator[str]:
    def format_money(amount_minor: int) -> str:
        return (
            f'<Amt Ccy="{currency}">{convert_to_major_units(abs(amount_minor), currency):f}</Amt>'
            f"<CdtDbtInd>{'DBIT' if amount_minor < 0 else 'CRDT'}</CdtDbtInd>"
        )

    def format_balance(code: str, amount_minor: int, day: date) -> str:
        kind = f"<Tp><CdOrPrtry><Cd>{code}</Cd></CdOrPrtry></Tp>"
        return f"<Bal>{kind}{format_money(amount_minor)}<Dt><Dt>{day}</Dt></Dt></Bal>\n"

    first, last = movements[0], movements[-1]
    heading = f"<CreDtTm>{last.day}T00:00:00Z</CreDtTm>"
    number = (
        f"<IBAN>{account}</IBAN>" if account[0].isalpha() else f"<Othr><Id>{account}</Id></Othr>"
    )
    yield (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        '<Document xmlns="urn:iso:std:iso:20022:tech:xsd:camt.053.001.08"><BkToCstmrStmt>\n'
        f"<GrpHdr><MsgId>{last.day}</MsgId>{heading}</GrpHdr>\n"
        f"<Stmt><Id>{last.day}</Id>{heading}<Acct><Id>{number}</Id><Ccy>{currency}</Ccy></Acct>\n"
    )
    yield format_balance("OPBD", opening_minor, first.day)
    yield format_balance(
        "CLBD", opening_minor + sum(movement.amount_minor for movement in movements), last.day
    )
    for movement in movements:
        bank_id = f"<AcctSvcrRef>{movement.bank_id}</AcctSvcrRef>" if movement.bank_id else ""
        remittance = "".join(f"<Ustrd>{escape(part)}</Ustrd>" for part in wrap(movement.text, 35))
        yield (
            f"<Ntry>{format_money(movement.amount_minor)}<Sts><Cd>BOOK</Cd></Sts>"
            f"<BookgDt><Dt>{movement.day}</Dt></BookgDt><ValDt><Dt>{movement.day}</Dt></ValDt>{bank_id}"
            "<BkTxCd><Prtry><Cd>NTRF</Cd></Prtry></BkTxCd>"
            f"<NtryDtls><TxDtls><RmtInf>{remittance}</RmtInf></TxDtls></NtryDtls></Ntry>\n"
        )
    yield "</Stmt></BkToCstmrStmt></Document>\n"


def write_mt940(
    account: str, currency: str, opening_minor: int, movements: Sequence[Movement]
) -> Iterator[str]:
    def format_money(amount_minor: int) -> tuple[str, str]:
        whole, _, fraction = f"{convert_to_major_units(abs(amount_minor), currency):f}".partition(
            "."
        )
        return "D" if amount_minor < 0 else "C", f"{whole},{fraction}"

    def format_balance(tag: str, amount_minor: int, day: date) -> str:
        mark, amount = format_money(amount_minor)
        return f":{tag}:{mark}{day:%y%m%d}{currency}{amount}\r\n"

    yield f":20:SANDBOX\r\n:25:{account}\r\n:28C:1/1\r\n"
    yield format_balance("60F", opening_minor, movements[0].day)
    for movement in movements:
        mark, amount = format_money(movement.amount_minor)
        yield f":61:{movement.day:%y%m%d%m%d}{mark}{amount}NTRFNONREF//{movement.bank_id}\r\n"
        yield f":86:{'\r\n'.join(wrap(movement.text.replace(':', ' '), 65))}\r\n"
    closing_minor = opening_minor + sum(movement.amount_minor for movement in movements)
    yield format_balance("62F", closing_minor, movements[-1].day) + "-\r\n"


def create_file(parts: Iterable[str]) -> io.BytesIO:
    return io.BytesIO("".join(parts).encode())


def read_payments(file: PaymentFile, currency: str) -> list[tuple[str, int]]:
    """Return each payment's reference and amount in minor units."""
    if file.name.endswith(".csv"):
        rows = csv.DictReader(io.StringIO(file.content.decode()))
        payments = [(row["Reference"], row["Amount"]) for row in rows]
    else:
        payments = [
            (transfer.findtext(".//{*}EndToEndId", ""), transfer.findtext(".//{*}InstdAmt", ""))
            for transfer in ElementTree.fromstring(file.content).iterfind(".//{*}CdtTrfTxInf")
        ]
    return [
        (text, int(Decimal(amount).scaleb(get_exponents()[currency]))) for text, amount in payments
    ]
