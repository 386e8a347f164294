from api_server.infrastructure.currencies import format_amount
from api_server.infrastructure.outbox.sms import SmsTemplateSet, TemplateContext, format_reference

templates = SmsTemplateSet()


@templates.add("request.created")
def render_request_created(context: TemplateContext) -> str:
    amount = format_amount(context["amount_minor"], context["currency"])
    reference = format_reference(context)
    return f"{context['name']} asks you for {amount}. Pay or decline in the app. {reference}"


@templates.add("request.declined")
def render_request_declined(context: TemplateContext) -> str:
    amount = format_amount(context["amount_minor"], context["currency"])
    return f"{context['name']} declined your request for {amount}. {format_reference(context)}"
