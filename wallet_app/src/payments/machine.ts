// The pure state machine behind every call that takes an Idempotency-Key. Its invariants:
// - An intent is saved before it is sent, and stays saved until its outcome is final and shown.
// - Only the server makes an outcome final: the key is `completed`, or it is `cancelled`. A rejection
//   is not final, because an earlier attempt or another tab's may still be in flight.
// - No new key is sent while an earlier one is unresolved. The order that it blocks is reported.
import type { Schemas } from "../api/client";

export type Order =
  | { kind: "transfer"; body: Schemas["TransferOrder"] }
  | { kind: "requestPayment"; id: string; body: Schemas["Payment"] }
  | { kind: "refund"; id: string; body: Schemas["RefundOrder"] }
  | { kind: "forfeit"; id: string; body: { amount_minor: number } }
  | { kind: "request"; body: Schemas["RequestOrder"] }
  | { kind: "deposit"; body: Schemas["DepositOrder"] }
  | { kind: "withdrawal"; body: Schemas["WithdrawalOrder"] }
  | { kind: "repayment"; id: string; body: Schemas["Repayment"] };

/** What is saved in localStorage. It never holds a PIN. */
export type Intent = {
  order: Order;
  summary: string;
  key: string;
  userId: string;
  startedAt: number;
  /** Once this is set, the order is never sent again. `reason` is the rejection's message. */
  cancellation?: { reason?: string };
};

type Context = {
  intent: Intent;
  /** The intent was restored from storage, or has been `unconfirmed`. */
  isRecovering: boolean;
  /** Summaries of the orders that were not sent because this intent was unresolved. */
  blockedSummaries: string[];
  error?: Error;
};
type Phase =
  | { status: "sending"; retryCount: number; pin?: string }
  | { status: "awaitingPin"; pinError?: Error }
  | { status: "checking"; shouldResend: boolean }
  | { status: "cancelling" }
  | { status: "unconfirmed"; isDialogOpen: boolean }
  | { status: "completed" }
  | { status: "notSent" };
export type ActiveState = Context & Phase;
export type State = { status: "idle" } | ActiveState;

export type ServerResult =
  | { type: "completed"; resourceId?: string }
  | { type: "cancelled" }
  | { type: "unused" }
  | { type: "pinRequired"; error?: Error }
  | { type: "rejected"; error: Error }
  | { type: "noResponse" };
export type Event =
  | { type: "submit"; intent: Intent; savedIntent?: Intent }
  | { type: "restore"; intent: Intent; now: number }
  | { type: "enterPin"; pin: string }
  | { type: "retry" | "cancel" | "dismiss" | "poll" }
  | { type: "saveFailed"; error: Error }
  | (ServerResult & { key: string });

export type Effect = { intent: Intent } & (
  | { type: "send"; delayMs: number; pin?: string }
  | { type: "showResult"; resourceId?: string }
  | { type: "save" | "remove" | "getStatus" | "pollStatus" | "cancelKey" }
);
type Transition = [State, ...Effect[]];

export const IDLE: State = { status: "idle" };
const RETRY_DELAYS_MS = [400, 1500];
// An older intent is resent only on an explicit retry.
const AUTOMATIC_RESEND_AGE_MS_MAX = 120_000;

export function getTransition(state: State, event: Event): Transition {
  if (state.status === "idle") return handleIdleEvent(event);
  if ("key" in event) {
    const isRelevant = event.key === state.intent.key && !isFinal(state);
    return isRelevant ? handleServerResult(state, event) : [state];
  }
  const { intent } = state;
  const isWaiting = state.status === "awaitingPin" || state.status === "unconfirmed";
  switch (event.type) {
    case "submit":
      return blockOrder(state, event.intent);
    case "enterPin":
      return state.status === "awaitingPin" ? sendOrder(state, 0, event.pin) : [state];
    case "retry":
      return state.status === "unconfirmed" ? checkStatus(state, true) : [state];
    case "cancel":
      return isWaiting ? cancelKey(state) : [state];
    case "poll":
      return isWaiting ? [state, { type: "pollStatus", intent }] : [state];
    case "saveFailed":
      return [enterPhase({ ...state, error: event.error }, { status: "notSent" })];
    case "dismiss":
      if (isFinal(state)) return [IDLE, { type: "remove", intent }];
      return [state.status === "unconfirmed" ? { ...state, isDialogOpen: false } : state];
    case "restore":
      return [state];
  }
}

export const isFinal = ({ status }: State) => status === "completed" || status === "notSent";

function handleIdleEvent(event: Event): Transition {
  if (event.type === "restore") {
    const ageMs = Math.abs(event.now - event.intent.startedAt);
    const context = { intent: event.intent, isRecovering: true, blockedSummaries: [] };
    return checkStatus(context, ageMs < AUTOMATIC_RESEND_AGE_MS_MAX);
  }
  if (event.type !== "submit") return [IDLE];
  const { intent, savedIntent } = event;
  if (savedIntent) {
    const blockedSummaries = [intent.summary];
    return checkStatus({ intent: savedIntent, isRecovering: true, blockedSummaries }, false);
  }
  const [state, ...effects] = sendOrder({ intent, isRecovering: false, blockedSummaries: [] }, 0);
  return [state, { type: "save", intent }, ...effects];
}

function handleServerResult(state: ActiveState, result: ServerResult): Transition {
  const { intent } = state;
  switch (result.type) {
    case "completed": {
      const showResult: Effect = { type: "showResult", intent, resourceId: result.resourceId };
      return state.blockedSummaries.length
        ? [enterPhase(state, { status: "completed" }), showResult]
        : [IDLE, showResult, { type: "remove", intent }];
    }
    case "cancelled":
      return [enterPhase(state, { status: "notSent" })];
    case "unused":
      if (state.status !== "checking") return [state];
      if (intent.cancellation) return cancelKey(state);
      return state.shouldResend ? sendOrder(state, 0) : markUnconfirmed(state);
    case "pinRequired":
      if (state.status !== "sending") return [state];
      return [enterPhase(state, { status: "awaitingPin", pinError: result.error })];
    case "rejected":
      return state.status === "sending" ? cancelKey({ ...state, error: result.error }) : [state];
    case "noResponse":
      if (state.status === "sending" && state.retryCount < RETRY_DELAYS_MS.length) {
        return sendOrder(state, state.retryCount + 1, state.pin);
      }
      if (state.status === "awaitingPin" || state.status === "unconfirmed") return [state];
      return markUnconfirmed(state);
  }
}

/** Copies only the context, so that a PIN does not outlive the `sending` phase. */
function enterPhase(context: Context, phase: Phase): ActiveState {
  const { intent, isRecovering, blockedSummaries, error } = context;
  return { intent, isRecovering, blockedSummaries, error, ...phase };
}

function sendOrder(context: Context, retryCount: number, pin?: string): Transition {
  const delayMs = RETRY_DELAYS_MS[retryCount - 1] ?? 0;
  return [
    enterPhase(context, { status: "sending", retryCount, pin }),
    { type: "send", intent: context.intent, delayMs, pin },
  ];
}

function checkStatus(context: Context, shouldResend: boolean): Transition {
  return [
    enterPhase(context, { status: "checking", shouldResend }),
    { type: "getStatus", intent: context.intent },
  ];
}

function cancelKey(context: Context): Transition {
  const cancellation = context.intent.cancellation ?? { reason: context.error?.message };
  const intent = { ...context.intent, cancellation };
  return [
    enterPhase({ ...context, intent }, { status: "cancelling" }),
    { type: "save", intent },
    { type: "cancelKey", intent },
  ];
}

function markUnconfirmed(context: Context): Transition {
  const phase: Phase = { status: "unconfirmed", isDialogOpen: true };
  return [enterPhase({ ...context, isRecovering: true }, phase)];
}

function blockOrder(state: ActiveState, { order, summary }: Intent): Transition {
  const isSameOrder = JSON.stringify(order) === JSON.stringify(state.intent.order);
  // A second activation of the same button, before it was rendered as busy.
  if (isSameOrder && state.status === "sending" && !state.isRecovering) return [state];
  const blockedSummaries = [...new Set([...state.blockedSummaries, summary])];
  const blocked = { ...state, blockedSummaries };
  return state.status === "unconfirmed" ? checkStatus(blocked, false) : [blocked];
}
