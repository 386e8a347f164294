from datetime import UTC, datetime
from functools import partial

from api_server.infrastructure.currencies import format_amount
from api_server.infrastructure.outbox.sms import SmsTemplateSet, TemplateContext, format_reference

templates = SmsTemplateSet()

_FUNDING_TEMPLATES = {
    "deposit.pending": "Your deposit of {amount} is pending.",
    "deposit.unknown": "Your deposit of {amount} is delayed. We are checking with the provider.",
    "deposit.settled": "Your deposit of {settled} has arrived.",
    "deposit.failed": "Your deposit of {amount} {failed}.",
    "deposit.returned": "Your deposit of {returned} was returned to its source.",
    "withdrawal.pending": "Your withdrawal of {amount} is on its way.",
    "withdrawal.unknown": "Your withdrawal of {amount} is delayed. We are checking on it.",
    "withdrawal.settled": "Your withdrawal of {amount} has been paid.",
    "withdrawal.failed": "Your withdrawal of {amount} {failed}. The money is back with you.",
    "withdrawal.returned": "Your withdrawal of {amount} was returned. The money is back with you.",
}
_FAILURE_PHRASES = {"cancelled": "was cancelled", "expired": "was not paid in time"}
_PARTIAL_RETURN_TEMPLATE = "Part of your deposit of {amount} was returned. {settled} of it stands."
_DEBT_TEMPLATES = {
    "debt.created": "A payment was taken back, and you owe {outstanding}. "
    "Repay it to send money again.",
    "debt.reduced": "Thank you for your repayment. You still owe {outstanding}.",
    "debt.repaid": "Your debt of {amount} is repaid.",
    "debt.written_off": "Your debt of {amount} has been written off.",
}
_ACCOUNT_REVIEW_TEMPLATES = {
    "account_review.started": "Your account is under review, so you cannot send money for now. "
    "Open the app for details.",
    "account_review.ended": "The review of your account has ended.",
}


@templates.add("hold.released")
def render_hold_released(context: TemplateContext) -> str:
    amount = format_amount(context["amount_minor"], context["currency"])
    return f"The hold on your {amount} has ended. {format_reference(context)}"


def render_review_event(topic: str, context: TemplateContext) -> str:
    return f"{_ACCOUNT_REVIEW_TEMPLATES[topic]} {format_reference(context)}"


def render_funding_event(topic: str, context: TemplateContext) -> str:
    is_partial_return = topic == "deposit.settled" and context["reason"] in ("refunded", "disputed")
    text = (_PARTIAL_RETURN_TEMPLATE if is_partial_return else _FUNDING_TEMPLATES[topic]).format(
        amount=format_amount(context["amount_minor"], context["currency"]),
        settled=format_amount(context["settled_minor"], context["currency"]),
        returned=format_amount(
            context.get("returned_minor") or context["amount_minor"], context["currency"]
        ),
        failed=_FAILURE_PHRASES.get(context["reason"], "failed"),
    )
    if release_at := context.get("release_at"):
        release_time = datetime.fromisoformat(release_at).astimezone(UTC)
        text += f" It is on hold until {release_time:%-d %b %Y %H:%M} UTC."
    return f"{text} {format_reference(context)}"


def render_debt_event(topic: str, context: TemplateContext) -> str:
    text = _DEBT_TEMPLATES[topic].format(
        amount=format_amount(context["amount_minor"], context["currency"]),
        outstanding=format_amount(context["outstanding_minor"], context["currency"]),
    )
    return f"{text} {format_reference(context)}"


for _topic in _FUNDING_TEMPLATES:
    templates.add(_topic)(partial(render_funding_event, _topic))
for _topic in _DEBT_TEMPLATES:
    templates.add(_topic)(partial(render_debt_event, _topic))
for _topic in _ACCOUNT_REVIEW_TEMPLATES:
    templates.add(_topic)(partial(render_review_event, _topic))
