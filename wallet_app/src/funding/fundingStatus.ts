// Derives the amount, badge and message that the screens show for a deposit or withdrawal.
import { formatDateTime, formatMinorUnits } from "../lib/format";
import type { Direction, Funding } from "./rails";

type FundingStatus = { label: string; tone?: string; message: string };

const DEFERRAL_MESSAGES: Record<NonNullable<Funding["deferral_reason"]>, string> = {
  debt: "Not sent yet. It goes once you’ve repaid what you owe.",
  frozen: "Not sent yet, because your account is frozen.",
  review: "Not sent yet. It goes once we’ve finished checking your account.",
  paused: "Not sent yet, because payments this way are paused. It goes when they restart.",
  method_disputed: "It can’t be collected, because an earlier payment from there was disputed.",
};

const ACCOUNT_NOT_FOUND = "The bank couldn’t find that account";
const NOT_AUTHORIZED = "The account holder told the bank that it wasn’t authorized";
const REASONS: Record<string, string> = {
  expired: "It wasn’t paid in time",
  unconfirmed: "The crypto payment was never confirmed",
  paid_short: "Less was paid than you asked to add",
  paid_over: "More was paid than you asked to add",
  paid_late: "It was paid late, so it was valued at that day’s rate",
  disputed: "The cardholder disputed the payment",
  refunded: "It was refunded to the card",
  operator: "Decided by our support team",
  returned_by_bank: "The bank sent it back",
  source_payment_error: "The paying card or bank declined it",
  destination_payment_error: "The receiving card or bank declined it",
  // Nacha return codes.
  ach_return_R01: "There wasn’t enough in the bank account",
  ach_return_R02: "The bank account is closed",
  ach_return_R03: ACCOUNT_NOT_FOUND,
  ach_return_R04: ACCOUNT_NOT_FOUND,
  ach_return_R05: NOT_AUTHORIZED,
  ach_return_R07: NOT_AUTHORIZED,
  ach_return_R08: "The account holder stopped the payment",
  ach_return_R09: "The money in the bank account hadn’t cleared",
  ach_return_R10: NOT_AUTHORIZED,
  ach_return_R11: NOT_AUTHORIZED,
  ach_return_R16: "The bank account is frozen",
  ach_return_R20: "That kind of bank account doesn’t allow these payments",
  ach_return_R29: NOT_AUTHORIZED,
};

/** Returns customer-facing text for `reason`, never the code itself. */
export function describeReason(reason?: string | null) {
  if (!reason || reason === "cancelled") return undefined;
  return (
    REASONS[reason] ??
    (reason.startsWith("ach_return_")
      ? REASONS.returned_by_bank
      : "Our payment provider couldn’t complete it")
  );
}

export const isInProgress = ({ status }: Funding) => status === "pending" || status === "unknown";

/** Whether the customer still has to pay all or part of a bank or crypto deposit. */
export const isAwaitingPayment = ({ instructions, can_cancel }: Funding) =>
  instructions !== null && (can_cancel || Boolean(instructions.due_minor));

/** Returns the amount that moved once it has settled or been returned, and else the requested one. */
export function getDisplayedMinor(funding: Funding) {
  if (funding.status === "settled") return funding.settled_minor;
  return (funding.status === "returned" && funding.returned_minor) || funding.amount_minor;
}

function getOpenStatus(funding: Funding): FundingStatus {
  const formatFundingAmount = (minor: number) => formatMinorUnits(minor, funding.currency);
  const createStatus = (label: string, message: string) => ({ label, message, tone: "warning" });
  const { received_minor: receivedMinor, due_minor: dueMinor } = funding.instructions ?? {};
  if (funding.deferral_reason) {
    return createStatus("Held back", DEFERRAL_MESSAGES[funding.deferral_reason]);
  }
  if (receivedMinor && receivedMinor < funding.amount_minor) {
    const received = formatFundingAmount(receivedMinor);
    return createStatus(
      "Partly paid",
      dueMinor
        ? `We’ve seen ${received}. Send the other ${formatFundingAmount(dueMinor)} to complete it.`
        : `About ${received} was paid. We’ll add it once the network confirms it.`,
    );
  }
  if (isAwaitingPayment(funding)) return createStatus("Pending", "Waiting for your payment");
  return funding.status === "unknown"
    ? createStatus("Delayed", "This is taking longer than usual. We’re checking on it.")
    : createStatus("Pending", "On its way. We’ll tell you when it arrives.");
}

function getSettledStatus(funding: Funding, direction: Direction): FundingStatus {
  const message = funding.release_at
    ? `Received. You can use it from ${formatDateTime(funding.release_at)}.`
    : { deposits: "Added to your card", withdrawals: "Paid out" }[direction];
  if (funding.returned_minor) return { label: "Partly returned", tone: "warning", message };
  if (funding.settled_minor < funding.amount_minor) {
    return { label: "Partly paid", tone: "warning", message };
  }
  return funding.held_minor
    ? { label: "On hold", tone: "warning", message }
    : { label: "Complete", tone: "success", message };
}

export function getFundingStatus(funding: Funding, direction: Direction): FundingStatus {
  if (isInProgress(funding)) return getOpenStatus(funding);
  if (funding.status === "settled") return getSettledStatus(funding, direction);
  const isDeposit = direction === "deposits";
  if (funding.status === "returned") {
    const message = isDeposit
      ? "It was taken back by its source."
      : "The bank sent it back, and it’s on your card again.";
    return { label: "Returned", tone: "danger", message };
  }
  const message = isDeposit ? "No money was added." : "The money is back on your card.";
  return funding.reason === "cancelled"
    ? { label: "Cancelled", message }
    : { label: "Failed", tone: "danger", message };
}
