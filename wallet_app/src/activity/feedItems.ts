import type { operations } from "../api/contract";
import type { Debt } from "../funding/debts";
import type { Transaction } from "./transactionTypes";

export type Filters = NonNullable<operations["list_transactions"]["parameters"]["query"]>;
export type FeedItem = Transaction | Debt;

export const isDebt = (item: FeedItem): item is Debt => "outstanding_minor" in item;

const getTime = (item: FeedItem) => Date.parse(item.created_at);

function matchesFilters(debt: Debt, { with: contactId, type, card_id, since, until, q }: Filters) {
  return (
    !contactId &&
    (!type || type === "deposit_return") &&
    (!card_id || card_id === debt.card_id) &&
    (!since || getTime(debt) >= Date.parse(since)) &&
    (!until || getTime(debt) < Date.parse(until)) &&
    (!q || q.replaceAll(" ", "").toUpperCase() === debt.reference)
  );
}

/**
 * Inserts the debts that match `filters` among `transactions`, newest first. A debt has no card
 * entry, so the API's feed omits it. With `hasNextPage`, debts older than the last transaction wait.
 */
export function mergeDebts(
  transactions: Transaction[],
  debts: Debt[],
  filters: Filters,
  hasNextPage: boolean,
) {
  const items: FeedItem[] = [...transactions];
  for (const debt of debts.filter((debt) => matchesFilters(debt, filters))) {
    const index = items.findIndex((item) => getTime(item) <= getTime(debt));
    if (index >= 0) items.splice(index, 0, debt);
    else if (!hasNextPage) items.push(debt);
  }
  return items;
}
