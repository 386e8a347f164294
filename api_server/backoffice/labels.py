"""Staff-facing text for stored codes and form field names."""

import re

_LABELS = {
    "field": {
        "margin_bps": "Margin (bps)",
        "fee_bps": "Fee (bps)",
        "fee_fixed_minor": "Fixed fee (minor units)",
        "to_country": "Recipient's country",
        "per": "One unit of",
        "hours": "Duration in hours",
        "confirmed": "Large jump confirmed",
        "user": "Customer",
        "line": "Suspense line",
        "switch": "Kill switch",
        "wrong": "Wrong credential",
        "address": "IP address",
        "payment_max": "Cap per payment",
        "day_max": "Cap per 24 hours",
        "month_max": "Cap per 30 days",
        "balance_max": "Balance cap",
        "pin_after": "PIN required after",
        "conversion_day_max": "Conversion cap per 24 hours",
        "conversion_month_max": "Conversion cap per 30 days",
        "iban": "IBAN",
        "source_id": "Moov source ID",
    },
    "action": {
        "assign suspense to user": "Propose crediting a suspense line",
        "assign suspense to reference": "Propose matching a suspense line",
        "book suspense as own": "Propose booking a suspense line as ours",
        "approve pin reset": "Propose approving a PIN reset",
        "reject pin reset": "Reject a PIN reset",
        "approve rename": "Propose approving a rename",
        "clear account link": "Propose clearing an account link",
        "define tier": "Propose a tier's caps",
        "disable staff": "Propose disabling a member",
        "fail deposit": "Propose failing a deposit",
        "fix rate": "Propose a manual rate",
        "release hold": "Propose releasing a hold",
        "resolve invoice": "Propose an invoice's credit",
        "resolve payout": "Propose a payout's outcome",
        "resume": "Propose releasing a kill switch",
        "serve markets": "Propose serving markets",
        "set price": "Propose a price",
        "set role": "Propose a role",
        "set tier": "Propose a tier",
        "unfreeze": "Propose unfreezing",
        "unset price": "Propose removing a price",
        "write off debt": "Propose a write-off",
        "stop": "Set a kill switch",
        "retry sms": "Retry an SMS",
        "retry all sms": "Retry all failed SMS",
        "fail to sign in": "Failed sign-in",
    },
    "rail": {"bank": "Bank", "moov": "Card or ACH", "crypto": "Crypto"},
    "transaction": {
        "transfer": "Payment",
        "request": "Paid request",
        "move": "Move between cards",
        "faucet": "Test funds",
        "deposit_return": "Deposit reversal",
        "withdrawal_return": "Returned withdrawal",
        "internal": "Internal booking",
    },
    "reference": {"request": "Money request", "notice": "SMS notice"},
    "house": {
        "faucet": "Test funds",
        "fx": "FX position",
        "escrow": "Withdrawals in transit",
        "write_offs": "Write-offs",
        "clearing_bank": "Bank clearing",
        "clearing_moov": "Moov clearing",
        "clearing_crypto": "Crypto clearing",
    },
    "topic": {
        "deposit.settled": "Deposit received",
        "deposit.unknown": "Deposit delayed",
        "withdrawal.settled": "Withdrawal paid",
        "withdrawal.unknown": "Withdrawal delayed",
        "request.created": "Money request",
        "receipt": "Payment receipt",
        "settled": "Paid: open it for the amount received",
        "name.approved": "Rename approved",
        "name.rejected": "Rename rejected",
    },
    "resolution": {
        "own": "Booked as ours",
        "user": "Credited to a customer",
        "returned": "Taken back by the payer",
        "duplicate": "Dismissed as a duplicate",
        "confirmed": "Confirmed by a later statement",
        "superseded": "Replaced by a later statement",
        "matched": "Matched to a deposit or withdrawal",
    },
    "deferral": {
        "debt": "the customer has an unpaid debt",
        "frozen": "the customer's outgoing money is frozen",
        "review": "the account is under review",
        "paused": "a kill switch or market setting stops it",
    },
    "reason": {
        "authorization_revoked": "The customer revoked the ACH authorization",
        "cancelled": "Cancelled by the customer",
        "destination_payment_error": "The receiving bank or card rejected it",
        "disputed": "Chargeback: the cardholder disputed it",
        "expired": "Not paid before it expired",
        "operator": "Decided by staff",
        "paid_late": "Paid after it expired",
        "paid_over": "More than the requested amount was paid",
        "paid_short": "Less than the requested amount was paid",
        "payment_method_unusable": "The card or bank account can no longer be used",
        "processing_error": "The provider could not process it",
        "provider_refused": "The provider rejected it",
        "refunded": "Refunded to the payer",
        "rejected_high_risk": "The provider rejected it as high risk",
        "returned_by_bank": "Returned by the bank",
        "source_payment_error": "The paying bank or card declined it",
        "unconfirmed": "The payment was never confirmed on its blockchain",
        "wallet_insufficient_funds": "Our balance at the provider was too low",
    },
}
_ACH_RETURNS = {
    "R01": "The bank account had insufficient funds",
    "R02": "The bank account is closed",
    "R03": "The bank could not find the account",
    "R04": "The account number is invalid",
    "R05": "The account holder did not authorize the debit",
    "R06": "The originating bank requested its return",
    "R07": "The account holder revoked the authorization",
    "R08": "The account holder stopped the payment",
    "R09": "The bank account's funds had not cleared",
    "R10": "The account holder says that the debit was not authorized",
    "R11": "The account holder says that the debit differs from the authorization",
    "R13": "The routing number is invalid",
    "R15": "The account holder has died",
    "R16": "The bank account is frozen",
    "R20": "The bank account does not accept ACH payments",
    "R23": "The account holder declined the credit",
    "R24": "The bank received it twice",
    "R29": "The business says that the debit was not authorized",
}
_TWILIO_ERRORS = {
    "20003": "Twilio rejected our credentials",
    "20429": "We exceeded Twilio's rate limit",
    "21211": "The phone number is invalid",
    "21265": "The number is a short code",
    "21268": "The number is a premium-rate number",
    "21408": "SMS to this country is not enabled in our Twilio account",
    "21606": "Our sender number cannot send this SMS",
    "21608": "A Twilio trial account can send only to verified numbers",
    "21609": "Twilio rejected our status callback URL",
    "21610": "The customer replied STOP. A retry fails until they reply START",
    "21611": "Our sender's queue at Twilio is full",
    "21612": "Twilio has no route from our sender to this number",
    "21614": "The number is not a mobile number",
    "21635": "The number is a landline",
    "30001": "The SMS waited too long in Twilio's queue",
    "30002": "Our Twilio account is suspended",
    "30003": "The phone is off or has no signal",
    "30004": "The number blocks our messages",
    "30005": "The carrier does not know the number",
    "30006": "The number is a landline, or its carrier is unreachable",
    "30007": "The SMS was filtered as spam",
}


def get_label(code: str | None, kind: str = "") -> str:
    """Return the label of `code`, a `kind` of _LABELS. An unlisted code becomes a phrase."""
    if label := _LABELS.get(kind, {}).get(code or ""):
        return label
    phrase = re.sub(r"\b(pin|sms|ach|id|us)\b", lambda word: word[0].upper(), _split_words(code))
    return phrase[:1].upper() + phrase[1:]


def explain_funding_reason(reason: str | None) -> str:
    if reason and reason.startswith("ach_return_"):
        code = reason.removeprefix("ach_return_")
        return f"{_ACH_RETURNS.get(code, 'The bank returned it')} (ACH return code {code})"
    return get_label(reason, "reason")


def explain_sms_error(error: str | None) -> str:
    if error and (match := re.fullmatch(r"Twilio error (\w+)", error)):
        explanation = _TWILIO_ERRORS.get(match[1], "The SMS provider could not deliver it")
        return f"{explanation} ({error})" if match[1].isdigit() else explanation
    if error == "template error":
        return "Its text could not be generated. The worker's log gives the cause"
    return f"It could not be sent: {error}" if error else "No reason was given"


def replace_field_names(error: str) -> str:
    """Replace each `field_name:` that starts a sentence of a validation error with its label."""
    labelled = re.sub(
        r"(?:^|(?<=\. ))([a-z_]+):(?= )",
        lambda match: get_label(match[1].removesuffix("_id"), "field") + ":",
        error,
    )
    return labelled.replace("Missing data for required field.", "This is required.")


def _split_words(code: str | None) -> str:
    return re.sub(r"[_.]", " ", code or "")
