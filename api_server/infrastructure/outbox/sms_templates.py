from api_server.infrastructure.outbox.sms import SmsTemplateSet, TemplateContext, format_reference

templates = SmsTemplateSet()

# Singular and plural, by the categories of core.get_sms_category.
_CATEGORY_NOUNS = {
    "incoming": ("payment into your account", "payments into your account"),
    "outgoing": ("payment out of your account", "payments out of your account"),
    "requests": ("update on money requests", "updates on money requests"),
    "account": ("update on your account", "updates on your account"),
}


@templates.add("summary")
def format_summary(context: TemplateContext) -> str:
    """Replaces the SMS that exceeded a customer's hourly quota."""
    noun = _CATEGORY_NOUNS[context["category"]][context["count"] > 1]
    return f"{context['count']:,} more {noun}. See the app for details. {format_reference(context)}"
