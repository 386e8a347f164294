from api_server.infrastructure.outbox.sms import SmsTemplateSet, TemplateContext, format_reference

templates = SmsTemplateSet()


@templates.add("tier.changed")
def render_tier_changed(context: TemplateContext) -> str:
    tier = context["tier"].replace("_", " ")
    return (
        f"Your account is now in the {tier} tier. See your new limits in the app. "
        f"{format_reference(context)}"
    )
