"""The SMS for changes in a funding's progress that leave its status as it is."""

from api_server.infrastructure.currencies import format_amount
from api_server.infrastructure.outbox.sms import SmsTemplateSet, TemplateContext, format_reference

templates = SmsTemplateSet()


@templates.add("withdrawal.deferred")
def render_withdrawal_deferred(context: TemplateContext) -> str:
    amount = format_amount(context["amount_minor"], context["currency"])
    return (
        f"Your withdrawal of {amount} is paused until you repay what you owe. "
        f"You can cancel it in the app. {format_reference(context)}"
    )


@templates.add("withdrawal.resumed")
def render_withdrawal_resumed(context: TemplateContext) -> str:
    amount = format_amount(context["amount_minor"], context["currency"])
    return f"Your withdrawal of {amount} is on its way again. {format_reference(context)}"


@templates.add("deposit.partly_paid")
def render_deposit_partly_paid(context: TemplateContext) -> str:
    received, amount, due = (
        format_amount(context[name], context["currency"])
        for name in ("received_minor", "amount_minor", "due_minor")
    )
    return (
        f"You sent {received} of your deposit of {amount}. {due} is left to pay. "
        f"{format_reference(context)}"
    )
