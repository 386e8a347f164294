from api_server.infrastructure.currencies import format_amount
from api_server.infrastructure.outbox.sms import SmsTemplateSet, TemplateContext, format_reference

templates = SmsTemplateSet()


@templates.add("transfer_batch.completed")
def render_batch_receipt(context: TemplateContext) -> str:
    """The payer's only SMS for a batch. Its reference is that of the first transfer."""
    totals = " and ".join(format_amount(**total) for total in context["totals"])
    completed_count, rejected_count = context["completed_count"], context["rejected_count"]
    noun = "transfer" if completed_count == 1 else "transfers"
    rejections = f" {rejected_count} could not be made." if rejected_count else ""
    reference = format_reference({"id": context["first_transaction_id"]})
    return f"You sent {totals} in a batch of {completed_count} {noun}.{rejections} {reference}"
