import {
  ArrowDownLeft,
  ArrowLeftRight,
  ArrowUpRight,
  Gift,
  Landmark,
  type LucideIcon,
  Plus,
  Scale,
  Undo2,
} from "lucide-react";
import type { Schemas } from "../api/client";
import { Avatar, IconAvatar } from "../ui/Rows";

export type Transaction = Schemas["Transaction"];
type TypeDisplay = { name: string; icon: LucideIcon; creditLabel?: string; debitLabel?: string };

/** `creditLabel` and `debitLabel` override `name` for positive and negative amounts. */
export const TRANSACTION_TYPES: Record<Transaction["type"], TypeDisplay> = {
  transfer: { name: "Transfer", icon: ArrowUpRight, creditLabel: "Received", debitLabel: "Sent" },
  request: { name: "Request paid", icon: ArrowDownLeft },
  refund: { name: "Refund", icon: Undo2, creditLabel: "Refund", debitLabel: "Refunded" },
  move: {
    name: "Move between cards",
    icon: ArrowLeftRight,
    creditLabel: "Moved in",
    debitLabel: "Moved out",
  },
  deposit: { name: "Money added", icon: Plus },
  withdrawal: { name: "Withdrawal", icon: Landmark },
  deposit_return: { name: "Deposit returned", icon: Undo2 },
  withdrawal_return: { name: "Withdrawal returned", icon: Undo2 },
  debt_repayment: { name: "Debt repaid", icon: Scale },
  adjustment: { name: "Adjustment", icon: Scale },
  reversal: { name: "Reversal", icon: Undo2 },
  forfeit: { name: "Small balance given up", icon: Scale },
  faucet: { name: "Play money", icon: Gift },
};

export function getTypeLabel({ type, amount_minor }: Transaction) {
  return (
    TRANSACTION_TYPES[type][amount_minor > 0 ? "creditLabel" : "debitLabel"] ??
    TRANSACTION_TYPES[type].name
  );
}

export function TransactionAvatar({
  transaction,
  isLarge,
}: {
  transaction: Transaction;
  isLarge?: boolean;
}) {
  return transaction.counterparty ? (
    <Avatar user={transaction.counterparty} isLarge={isLarge} />
  ) : (
    <IconAvatar icon={TRANSACTION_TYPES[transaction.type].icon} isLarge={isLarge} />
  );
}
