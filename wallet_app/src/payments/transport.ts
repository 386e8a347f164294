// The state machine's API calls, with each response mapped to a `ServerResult`.
import { api, checkHealth, type Schemas } from "../api/client";
import { ApiError, isApiError, isTransientError } from "../api/errors";
import { getActiveSession } from "../api/session";
import type { Transport } from "./controller";
import type { Intent, Order, ServerResult } from "./machine";

const NO_RESPONSE: ServerResult = { type: "noResponse" };

function postOrder({ order, key }: Intent, pin?: string) {
  const params = { header: { "Idempotency-Key": key } };
  switch (order.kind) {
    case "transfer":
      return api.POST("/v1/transfers", { params, body: { ...order.body, pin } });
    case "requestPayment":
      return api.POST("/v1/requests/{request_id}/pay", {
        params: { ...params, path: { request_id: order.id } },
        body: { ...order.body, pin },
      });
    case "refund":
      return api.POST("/v1/transfers/{transaction_id}/refunds", {
        params: { ...params, path: { transaction_id: order.id } },
        body: { ...order.body, pin },
      });
    case "forfeit":
      return api.POST("/v1/cards/{card_id}/forfeit", {
        params: { ...params, path: { card_id: order.id } },
        body: order.body,
      });
    case "request":
      return api.POST("/v1/requests", { params, body: order.body });
    case "deposit":
      return api.POST("/v1/deposits", { params, body: order.body });
    case "withdrawal":
      return api.POST("/v1/withdrawals", { params, body: { ...order.body, pin } });
    case "repayment":
      return api.POST("/v1/debts/{debt_id}/repay", {
        params: { ...params, path: { debt_id: order.id } },
        body: order.body,
      });
  }
}

/** Returns the path of the screen that shows the completed order. */
export function getResultPath({ kind }: Order, resourceId?: string) {
  return {
    transfer: `/activity/${resourceId}`,
    requestPayment: `/activity/${resourceId}`,
    refund: `/activity/${resourceId}`,
    forfeit: `/activity/${resourceId}`,
    request: `/requests/${resourceId}`,
    deposit: `/deposits/${resourceId}`,
    withdrawal: `/withdrawals/${resourceId}`,
    repayment: "/debts",
  }[kind];
}

function classifyError(error: unknown): ServerResult {
  if (isApiError(error, "idempotency_key_cancelled")) return { type: "cancelled" };
  if (isApiError(error, "pin_required")) return { type: "pinRequired" };
  if (isApiError(error, "pin_incorrect")) return { type: "pinRequired", error };
  // These have status 503, but an immediate retry would get the same response.
  if (
    isApiError(error, "payments_stopped", "rail_stopped", "provider_down", "limits_unavailable")
  ) {
    return { type: "rejected", error };
  }
  const isRejection = error instanceof ApiError && !isTransientError(error) && error.status !== 401;
  return isRejection ? { type: "rejected", error } : NO_RESPONSE;
}

/** Idempotency keys are scoped to a user, so another user's session would get a wrong status. */
const isOwnerSignedIn = (intent: Intent) => getActiveSession()?.userId === intent.userId;

async function requestKeyStatus(
  intent: Intent,
  request: () => Promise<{ data?: Schemas["IdempotencyKeyStatus"] }>,
): Promise<ServerResult> {
  if (!isOwnerSignedIn(intent)) return NO_RESPONSE;
  try {
    const { data } = await request();
    if (!data) return NO_RESPONSE;
    return { type: data.status, resourceId: data.response?.id as string | undefined };
  } catch {
    checkHealth();
    return NO_RESPONSE;
  }
}

export const transport: Transport = {
  async send(intent, delayMs, pin) {
    if (delayMs) await new Promise((resolve) => setTimeout(resolve, delayMs));
    if (!isOwnerSignedIn(intent)) return NO_RESPONSE;
    try {
      const { data } = await postOrder(intent, pin);
      return data ? { type: "completed", resourceId: data.id } : NO_RESPONSE;
    } catch (error) {
      const result = classifyError(error);
      if (result.type === "noResponse") checkHealth();
      return result;
    }
  },
  getStatus: (intent) =>
    requestKeyStatus(intent, () =>
      api.GET("/v1/idempotency-keys/status", { params: { query: { key: intent.key } } }),
    ),
  cancelKey: (intent) =>
    requestKeyStatus(intent, () =>
      api.POST("/v1/idempotency-keys/cancel", { body: { key: intent.key } }),
    ),
};
