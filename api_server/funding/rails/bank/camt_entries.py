"""Turns a camt.053 entry and its transaction details into lines."""

from typing import NamedTuple

from api_server.funding.rails.bank.statements import Line, normalize_description


class Detail(NamedTuple):
    # None if it has no amount in the entry's currency.
    amount_minor: int | None
    charge_minor: int
    quoted: tuple[str, ...]
    description: str


def split_entry(entry: Line, details: list[Detail], *, is_batch: bool) -> list[Line]:
    """One line for each detail if they add up to the entry, else one line for the entry.

    `is_batch` says that the entry declares several transactions, however many it lists.
    """
    if not entry.amount_minor and len(details) < 2:
        return []
    if len(details) > 1 and (lines := _split_batch(entry, details)) is not None:
        return lines
    charge_minor = entry.charge_minor or sum(detail.charge_minor for detail in details) or None
    quoted = {*entry.quoted, *(details[0].quoted if details else ())}
    detail_minor = details[0].amount_minor if details else None
    # A detail that is smaller than its entry, after charges, is not the only transaction in it.
    is_partial = detail_minor is not None and (
        entry.amount_minor > detail_minor > 0 or (is_batch and entry.amount_minor != detail_minor)
    )
    if len(details) > 1 or is_partial or (is_batch and detail_minor is None):
        charge_minor = charge_minor or 0
        # A credit pays a deposit whatever its amount, so several in one lump must pay none.
        if entry.amount_minor > 0:
            quoted = set()
    text = normalize_description(
        " ".join([*(detail.description for detail in details[:3]), entry.description])
    )
    line = entry._replace(
        quoted=tuple(sorted(quoted)), description=text, charge_minor=charge_minor, batch_number=0
    )
    return [line] if line.amount_minor else []


def _split_batch(entry: Line, details: list[Detail]) -> list[Line] | None:
    """Detail amounts may be net or gross of their charges, and the entry may add its own."""
    if any(detail.amount_minor is None for detail in details):
        return None
    for deducts_charges in (False, True):
        lines = [
            entry._replace(
                amount_minor=(detail.amount_minor or 0) - detail.charge_minor * deducts_charges,
                quoted=detail.quoted,
                description=detail.description,
                charge_minor=detail.charge_minor or None,
            )
            for detail in details
        ]
        charge_minor = sum(line.amount_minor for line in lines) - entry.amount_minor
        if charge_minor == 0 or (
            charge_minor == entry.charge_minor
            and (deducts_charges or not any(detail.charge_minor for detail in details))
        ):
            charge = entry._replace(amount_minor=-charge_minor, quoted=())
            return [line for line in (*lines, charge) if line.amount_minor]
    return None
