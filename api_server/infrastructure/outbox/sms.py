"""Renders each SMS at send time, so the outbox stores no names or phone numbers."""

from collections.abc import Callable
from typing import Any

from api_server.infrastructure.brand import get_brand_name
from api_server.infrastructure.outbox.sms_names import sanitize_name

# The event's data, plus the counterparty's sanitized `name`.
type TemplateContext = dict[str, Any]
type SmsTemplate = Callable[[TemplateContext], str]


class SmsTemplateSet(dict[str, SmsTemplate]):
    """A feature's SMS templates by outbox topic."""

    def add(self, *topics: str) -> Callable[[SmsTemplate], SmsTemplate]:
        """Use the decorated function to render each of `topics`."""

        def register_template(template: SmsTemplate) -> SmsTemplate:
            self.update(dict.fromkeys(topics, template))
            return template

        return register_template


def format_reference(context: TemplateContext) -> str:
    """Return an SMS's closing reference. It makes the bodies of similar events distinct, so
    duplicate detection does not drop one. An event with no `reference` uses the end of its `id`."""
    return f"Ref {context.get('reference') or context['id'][-8:].upper()}."


def render_sms(
    template: SmsTemplate, context: TemplateContext, counterparty_name: str | None
) -> str:
    return f"{get_brand_name()}: {template(context | {'name': sanitize_name(counterparty_name)})}"
