import { ArrowDownLeft, Gauge, HandCoins } from "lucide-react";
import { getTypeLabel } from "../activity/transactionTypes";
import { apiHooks, queryClient } from "../api/client";
import type { LiveEvent } from "../api/live";
import { formatMoney, formatTierName } from "../lib/format";
import { getDisplayName } from "../ui/Rows";
import { showToast } from "../ui/Toasts";

// Events that arrive during a fetch get no toast, because each toast costs one request.
let isFetching = false;

/**
 * Shows a toast for a tier change, or an incoming payment or request. Events carry no names, so it fetches the
 * resource.
 */
export async function showEventToast({ type, data }: LiveEvent) {
  if (type === "tier.changed") {
    return showToast(`Your level is now ${formatTierName(String(data.tier))}`, Gauge);
  }
  if (isFetching) return;
  isFetching = true;
  try {
    if (type === "money.in" && data.type !== "move") {
      const params = { path: { transaction_id: String(data.transaction_id) } };
      const options = apiHooks.queryOptions("get", "/v1/transactions/{transaction_id}", { params });
      const transaction = await queryClient.fetchQuery(options);
      const verb = transaction.type === "refund" ? "refunded" : "sent";
      showToast(
        transaction.counterparty && transaction.type !== "reversal"
          ? `${getDisplayName(transaction.counterparty)} ${verb} you ${formatMoney(transaction)}`
          : `${getTypeLabel(transaction)}: ${formatMoney(transaction)}`,
        ArrowDownLeft,
      );
    } else if (type === (data.direction === "incoming" ? "request.created" : "request.declined")) {
      const params = { path: { request_id: String(data.id) } };
      const options = apiHooks.queryOptions("get", "/v1/requests/{request_id}", { params });
      const request = await queryClient.fetchQuery(options);
      const verb = type === "request.created" ? "asks for" : "declined your request for";
      showToast(
        `${getDisplayName(request.counterparty)} ${verb} ${formatMoney(request)}`,
        HandCoins,
      );
    }
  } catch {
    // The toast is optional: the event also triggers `refreshQueries`.
  } finally {
    isFetching = false;
  }
}
