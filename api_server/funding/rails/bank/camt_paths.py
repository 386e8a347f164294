"""The camt.053 elements that are read, as a tree that the parser walks tag by tag."""

from dataclasses import dataclass, field

from api_server.funding.rails.bank.statements import InvalidStatementError

DETAIL_PATH = "Ntry/NtryDtls/TxDtls"
_DATE_SUFFIXES = ("/Dt", "/DtTm")
# Element paths, relative to `Stmt`, and the field name that each value is stored under.
_FIELDS_BY_PATH = {
    "Id": "id",
    "ElctrncSeqNb": "sequence_number",
    "Ntry/NtryDtls/Btch/NbOfTxs": "transaction_count",
    f"{DETAIL_PATH}/AmtDtls/InstdAmt/Amt": "instructed_amount",
    "Acct/Id/IBAN": "account",
    "Acct/Id/Othr/Id": "account",
    "Bal/Tp/CdOrPrtry/Cd": "type",
    "Ntry/Sts": "status",
    "Ntry/Sts/Cd": "status",
    "Ntry/Sts/Prtry": "status",
    "Ntry/AcctSvcrRef": "bank_id",
    f"{DETAIL_PATH}/AmtDtls/TxAmt/Amt": "amount",
    **{f"{part}/Amt": "amount" for part in ("Bal", "Ntry", DETAIL_PATH)},
    **{f"{part}/CdtDbtInd": "direction" for part in ("Bal", "Ntry", DETAIL_PATH)},
    **{f"{part}{form}": "date" for part in ("Bal/Dt", "Ntry/BookgDt") for form in _DATE_SUFFIXES},
    **{f"Ntry/ValDt{form}": "value_date" for form in _DATE_SUFFIXES},
    **{f"{DETAIL_PATH}/RltdPties/Dbtr{form}/Nm": "CRDT" for form in ("", "/Pty")},
    **{f"{DETAIL_PATH}/RltdPties/Cdtr{form}/Nm": "DBIT" for form in ("", "/Pty")},
}
# A charge is a `Chrgs` element up to version 2, and a `Chrgs/Rcrd` element after it.
CHARGE_PATHS = {f"{part}/Chrgs{form}" for part in ("Ntry", DETAIL_PATH) for form in ("", "/Rcrd")}
_FIELDS_BY_PATH |= {
    f"{charge}/{element}": name
    for charge in CHARGE_PATHS
    for element, name in (
        ("Amt", "amount"),
        ("CdtDbtInd", "direction"),
        ("ChrgInclInd", "is_included"),
        ("TtlChrgsAndTaxAmt", "total_amount"),
    )
}
_NODE_PATHS = {"", "Bal", "Ntry", DETAIL_PATH, *CHARGE_PATHS}
# Where a reference may be. Names are not searched: their owners choose them.
_REFERENCE_PATHS = {
    *(f"{DETAIL_PATH}/Refs/{name}" for name in ("EndToEndId", "InstrId", "PmtInfId", "MsgId")),
    *(
        f"{DETAIL_PATH}/RmtInf/{name}"
        for name in ("Ustrd", "Strd/CdtrRefInf/Ref", "Strd/AddtlRmtInf")
    ),
    *(f"{DETAIL_PATH}/{name}" for name in ("AddtlTxInf", "RtrInf/AddtlInf", "Refs/Prtry/Ref")),
    *(f"Ntry/{name}" for name in ("AddtlNtryInf", "NtryDtls/Btch/PmtInfId", "NtryDtls/Btch/MsgId")),
}


@dataclass(slots=True)
class Element:
    """An element path, and what the reader does at it, so that each tag costs one lookup."""

    path: str | None = None
    is_node: bool = False
    is_reference: bool = False
    field_name: str = ""
    # For an amount, the field name that its `Ccy` attribute is stored under.
    currency_field_name: str = ""
    children: dict[str, Element] = field(default_factory=dict)


def _build_element(path: str) -> Element:
    """Build the tree of the paths that are read, from `path` down."""
    field_name, prefix = _FIELDS_BY_PATH.get(path, ""), f"{path}/" if path else ""
    child_names = {
        descendant.removeprefix(prefix).partition("/")[0]
        for descendant in (*_FIELDS_BY_PATH, *_REFERENCE_PATHS)
        if descendant.startswith(prefix)
    }
    return Element(
        path,
        is_node=path in _NODE_PATHS,
        is_reference=path in _REFERENCE_PATHS,
        field_name=field_name,
        currency_field_name=field_name.replace("amount", "currency") * ("amount" in field_name),
        children={name: _build_element(prefix + name) for name in child_names},
    )


_STATEMENT = _build_element("")
# Any element outside a statement, and any element inside one that is not read.
OUTSIDE, _IGNORED = Element(children={"Stmt": _STATEMENT}), Element()


def find_child(parent: Element, qualified_name: str) -> Element:
    name = qualified_name.rpartition(":")[2]
    if parent is not OUTSIDE:
        return parent.children.get(name, _IGNORED)
    if name in ("BkToCstmrAcctRpt", "BkToCstmrDbtCdtNtfctn"):
        raise InvalidStatementError(
            "it is a camt.052 or camt.054 report. Export a camt.053 statement"
        )
    return parent.children.get(name, OUTSIDE)
