import { Scale } from "lucide-react";
import { apiHooks, type Schemas } from "../api/client";
import { formatDate, formatMinorUnits, formatMoney } from "../lib/format";
import { Badge, IconAvatar, Row } from "../ui/Rows";

export type Debt = Schemas["Debt"];

/** Returns the newest 100 debts. */
export const useDebts = () =>
  apiHooks.useQuery("get", "/v1/debts", { params: { query: { limit: 100 } } }).data?.data ?? [];

/** Names the funding that caused `debt`, such as "$25.00 deposit of Jan 4, 2027". */
export function describeDebtSource(debt: Debt) {
  const amount = formatMinorUnits(debt.funding_amount_minor ?? debt.amount_minor, debt.currency);
  return `${amount} ${debt.funding_direction} of ${formatDate(debt.funding_created_at ?? debt.created_at)}`;
}

export function DebtBadge({ debt }: { debt: Debt }) {
  if (!debt.outstanding_minor) {
    return <Badge tone="success">{debt.written_off_minor ? "Written off" : "Repaid"}</Badge>;
  }
  if (debt.outstanding_minor === debt.amount_minor) return <Badge tone="warning">Owed</Badge>;
  return (
    <Badge tone="warning">{`${formatMinorUnits(debt.outstanding_minor, debt.currency)} owed`}</Badge>
  );
}

/** A debt's row in Activity. Its amount has no sign, because no card was debited. */
export function DebtActivityRow({ debt }: { debt: Debt }) {
  return (
    <Row
      to="/debts"
      avatar={<IconAvatar icon={Scale} tone="warning" />}
      title="Debt"
      detail={`From your ${describeDebtSource(debt)}`}
      trailing={
        <>
          <strong>{formatMoney(debt)}</strong>
          <DebtBadge debt={debt} />
        </>
      }
    />
  );
}
