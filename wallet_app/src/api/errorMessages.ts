// Customer-facing text for API errors. The API's `detail` is written for programmers and may name
// fields, providers or byte counts, so it is shown only for the codes in `USES_DETAIL`.
import { formatDuration, formatMinorUnits } from "../lib/format";
import { getBrandName } from "./config";
import type { components } from "./contract";

export type Problem = components["schemas"]["Problem"];
export type ErrorCode = Problem["code"] | "unreachable";

const FALLBACK_MESSAGE = "Something went wrong on our side. Please try again.";
const UNAVAILABLE = "We’re having trouble right now. Please try again shortly.";
const SIGNED_OUT = "You’ve been signed out. Sign in again.";
const MESSAGES: Partial<Record<ErrorCode, string>> = {
  account_busy: UNAVAILABLE,
  account_frozen: "Your account is frozen, so this can’t be done.",
  account_not_empty: "Your cards still hold money. Send or withdraw it first.",
  account_under_review: "We’re checking your account, so this can’t be done yet.",
  already_registered: "This number already has an account.",
  amount_too_large: "That’s more than one payment can be.",
  amount_too_small: "That’s too little to convert: nothing would arrive.",
  authorization_terms_changed: "These terms have just changed. Please read them again.",
  balance_limit_exceeded: "With your pending deposits, that’s more than you may hold.",
  balance_movable: "This balance is large enough to move to another card.",
  body_too_large: "That file is too large. Choose one under 50 MB.",
  card_not_empty: "This card still holds money. Move it to another card first.",
  card_not_found: "That card is closed or doesn’t exist.",
  clock_unconfirmed: UNAVAILABLE,
  code_invalid: "That code is wrong or has expired.",
  conversion_limit_exceeded: "That would go over your limit for converting currencies.",
  corridor_closed: "This conversion or destination is paused right now.",
  country_not_served: "We aren’t available in that number’s country yet.",
  currency_not_served: "We don’t offer that currency.",
  daily_limit_exceeded: "That would go over your 24-hour limit.",
  debit_authorization_required: "Allow debits from this bank account first.",
  debt_outstanding: "You can send money again once you’ve repaid what you owe.",
  dependency_down: UNAVAILABLE,
  funding_under_way: "The money is already on its way, so this can’t be cancelled.",
  funding_unfinished: "A deposit, withdrawal, hold or debt is still open. Finish that first.",
  insufficient_funds: "There isn’t enough on this card.",
  last_card: "This is your only card. Open another first, or close your account.",
  limits_unavailable: "This currency can’t be sent right now.",
  monthly_limit_exceeded: "That would go over your 30-day limit.",
  no_card_in_currency: "You have no card in that currency.",
  not_found: "We couldn’t find that.",
  not_refundable: "Only a payment from another person can be refunded.",
  not_registered: "This number has no account yet.",
  not_your_turn: "Only the person who was asked can pay this.",
  nothing_to_review: "Your account has no restriction to review.",
  outcome_unknown: UNAVAILABLE,
  overloaded: UNAVAILABLE,
  payment_limit_exceeded: "That’s over your limit for one payment.",
  payment_method_disputed: "A deposit from this card or account was disputed. Use another.",
  payment_method_exists: "You’ve already added this account or card.",
  payment_method_not_found: "That payment method has been removed. Choose another.",
  payment_method_not_ready: "That payment method isn’t verified, or can no longer be used.",
  payment_method_unfit: "That payment method can’t be used for this. Choose another.",
  payments_stopped: "Payments are paused for everyone right now. Your money hasn’t moved.",
  payout_country_not_served: "We can’t pay out to accounts in that country.",
  phone_not_mobile: "That isn’t a mobile number, so we can’t text it.",
  phone_unreachable: "We can’t deliver texts to that number. Check it and try again.",
  picture_damaged: "That picture is damaged. Choose another.",
  picture_too_large: "That picture is too large. Choose a smaller one.",
  picture_type_unsupported: "That isn’t a picture we can use. Choose a JPEG, PNG, WebP or HEIC.",
  pictures_unavailable: "Pictures can’t be saved right now. Please try again shortly.",
  pin_incorrect: "That PIN is wrong.",
  pin_reset_not_found: "This reset has ended. Go back to start a new one.",
  pin_reset_unapproved: "We must approve this reset before you can finish it.",
  primary_card_needed: "Make another card primary first.",
  provider_down: "Our payment provider can’t be reached. Please try again shortly.",
  provider_refused:
    "Our payment provider declined this. Check the name and numbers, or use another account or card.",
  proxy_not_configured: UNAVAILABLE,
  quote_expired: "That rate expired, so nothing was sent. Check the new one and try again.",
  quote_required: "They can no longer take this currency. Check the conversion and try again.",
  quote_used: "This was already paid. Check your activity before you send it again.",
  rail_stopped: "This way to pay is paused right now. Your money hasn’t moved.",
  rail_unavailable: "This way to pay isn’t available for your country or currency.",
  rate_unavailable: "We have no exchange rate for that currency right now. Please try again later.",
  recipient_unavailable: "They can’t receive this right now.",
  refund_too_large: "That’s more than is left to refund.",
  repayment_too_large: "That’s more than you still owe.",
  request_not_pending: "This request has already been paid, declined or cancelled, or has expired.",
  request_timeout: "That took too long to send. Check your connection and try again.",
  same_card: "The money is already on that card.",
  self_block: "That’s you.",
  self_payment: "That’s you. To move money between your cards, open Cards.",
  session_ended: SIGNED_OUT,
  sms_unavailable: "We can’t send codes right now. Please try again shortly.",
  token_expired: SIGNED_OUT,
  too_many_cards: "You already have three cards. Close one first.",
  too_many_deposits_pending: "You have too many unpaid deposits. Pay or cancel one first.",
  too_many_payment_methods: "You have the most payment methods allowed. Remove one first.",
  too_many_requests_pending: "You have too many open requests to this person. Cancel one first.",
  unauthenticated: SIGNED_OUT,
  verification_failed: "Those aren’t the two amounts. You have three tries in all.",
};
const USES_DETAIL: ErrorCode[] = ["phone_opted_out", "pin_too_simple"];
const RETRY_AFTER_MESSAGES: Partial<Record<ErrorCode, string>> = {
  rate_limited: "Too many attempts.",
  pin_locked: "Too many wrong PINs.",
  pin_reset_waiting: "The seven days aren’t over yet.",
};

const FIELD_LABELS: Record<string, string> = {
  account_number: "account number",
  amount_minor: "amount",
  amounts_minor: "two amounts",
  bank_code: "bank code",
  code: "code",
  country: "bank’s country",
  file: "picture",
  holder_name: "holder’s name",
  iban: "IBAN",
  label: "name",
  name: "name",
  new_pin: "new PIN",
  note: "note",
  phone: "phone number",
  pin: "PIN",
  q: "search",
  routing_number: "routing number",
  time_zone: "time zone",
};

/** Names the invalid field by its label. Adds the API's message unless that names a field itself. */
function describeInvalidField({ errors = {} }: Problem) {
  const [field = "", [message = ""] = []] = Object.entries(errors)[0] ?? [];
  const label = FIELD_LABELS[field];
  if (!label) return "Something you entered isn’t valid. Check it and try again.";
  return `Check the ${label}. ${/[`_]|\bfield\b|\bNUL\b/.test(message) ? "" : message}`.trim();
}

export function describeProblem(problem?: Problem) {
  if (!problem) return `We can’t reach ${getBrandName()}. Check your connection and try again.`;
  const { code, left_minor: leftMinor, currency } = problem;
  if (code === "invalid_request") return describeInvalidField(problem);
  if (code === "recipient_not_found") return `Nobody on ${getBrandName()} has that number.`;
  if (code === "deposit_limit_exceeded") {
    const allowance = leftMinor && currency ? formatMinorUnits(leftMinor, currency) : undefined;
    return `While your account is new, you can add ${allowance ? `only ${allowance}` : "no"} more by card or bank debit. A bank transfer has no such cap.`;
  }
  if (USES_DETAIL.includes(code)) return problem.detail;
  const retryAfterMessage = RETRY_AFTER_MESSAGES[code];
  return retryAfterMessage
    ? `${retryAfterMessage} Try again in ${formatDuration(problem.retry_after_seconds ?? 60)}.`
    : (MESSAGES[code] ?? FALLBACK_MESSAGE);
}
