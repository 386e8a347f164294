from api_server.infrastructure.currencies import format_amount
from api_server.infrastructure.outbox.sms import SmsTemplateSet, TemplateContext, format_reference

templates = SmsTemplateSet()

_TEMPLATES_BY_TYPE = {
    # type: (debit, credit)
    "transfer": ("You sent {amount} to {name}.", "You received {amount} from {name}."),
    "request": (
        "You paid {name}'s request for {amount}.",
        "{name} paid your request for {amount}.",
    ),
    "refund": ("You refunded {amount} to {name}.", "You were refunded {amount} by {name}."),
    "adjustment": (
        "{amount} was taken off by a correction.",
        "{amount} was added by a correction.",
    ),
    "reversal": ("{amount} was taken off by a reversal.", "{amount} came back by a reversal."),
}


@templates.add("receipt")
def render_receipt(context: TemplateContext) -> str:
    """Omit the note, which would let a payer send arbitrary text under the wallet's sender name."""
    is_credit = context["amount_minor"] > 0
    amount = format_amount(abs(context["amount_minor"]), context["currency"])
    parts = [
        _TEMPLATES_BY_TYPE[context["type"]][is_credit].format(amount=amount, name=context["name"])
    ]
    if conversion := context["conversion"]:
        send, fee, receive = (
            format_amount(**conversion[part]) for part in ("send", "fee", "receive")
        )
        parts.append(
            f"{'They paid ' + send if is_credit else 'They get ' + receive}, "
            f"rate {conversion['rate']}, fee {fee}."
        )
    balance = format_amount(context["balance_after_minor"], context["currency"])
    return " ".join([*parts, f"Balance {balance}.", format_reference(context)])
