from api_server.infrastructure.brand import format_support_contact
from api_server.infrastructure.outbox.sms import SmsTemplateSet, TemplateContext, format_reference

templates = SmsTemplateSet()


def _format_fraud_warning(context: TemplateContext) -> str:
    return (
        f"If this was not you, contact {format_support_contact()} at once. "
        f"{format_reference(context)}"
    )


@templates.add("pin.changed")
def format_pin_changed(context: TemplateContext) -> str:
    return f"Your PIN was changed. {_format_fraud_warning(context)}"


@templates.add("phone.changed")
def format_phone_changed(context: TemplateContext) -> str:
    return f"Your account now uses this number. {_format_fraud_warning(context)}"


@templates.add("phone.replaced")
def format_phone_replaced(context: TemplateContext) -> str:
    """Omits the new number, since the old one may already have another holder."""
    return f"Your account was moved from this number to another. {_format_fraud_warning(context)}"


@templates.add("name.approved")
def format_name_approved(context: TemplateContext) -> str:
    return f"Your new name was approved. {_format_fraud_warning(context)}"


@templates.add("name.rejected")
def format_name_rejected(context: TemplateContext) -> str:
    return (
        f"Your new name was not approved. Contact {format_support_contact()}. "
        f"{format_reference(context)}"
    )
