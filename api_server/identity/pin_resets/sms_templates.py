from datetime import UTC, datetime

from api_server.infrastructure.brand import format_support_contact
from api_server.infrastructure.outbox.sms import SmsTemplateSet, TemplateContext, format_reference

templates = SmsTemplateSet()

_CANCELLATION_TEXTS = {
    "pin_entered": "Your PIN reset was cancelled, because the right PIN was entered.",
    "rejected": "Your PIN reset was not approved. Contact {support}.",
}


def _format_ready_time(context: TemplateContext) -> str:
    return f"{datetime.fromisoformat(context['ready_at']).astimezone(UTC):%d %b %H:%M} UTC"


@templates.add("pin_reset.started")
def format_reset_started(context: TemplateContext) -> str:
    return (
        f"Someone asked to reset your PIN, and can from {_format_ready_time(context)}. "
        f"If it was not you, enter your PIN in the app to cancel it. {format_reference(context)}"
    )


@templates.add("pin_reset.approved")
def format_reset_approved(context: TemplateContext) -> str:
    return (
        f"Your PIN reset is approved. Set a new PIN from {_format_ready_time(context)}. "
        f"{format_reference(context)}"
    )


@templates.add("pin_reset.cancelled")
def format_reset_cancelled(context: TemplateContext) -> str:
    text = _CANCELLATION_TEXTS[context["reason"]].format(support=format_support_contact())
    return f"{text} {format_reference(context)}"
