// Connects the payment state machine (machine.ts) to the browser and to React.
import { useEffect, useEffectEvent, useRef, useState } from "react";
import { refreshQueries } from "../api/client";
import { replaceRoute } from "../lib/navigation";
import { createStore } from "../lib/store";
import { createController } from "./controller";
import { type Event, IDLE, isFinal, type Order, type State } from "./machine";
import { getResultPath, transport } from "./transport";

const POLL_INTERVAL_MS = 3000;

export const paymentState = createStore<State>(IDLE);
let controller: ReturnType<typeof createController> | undefined;
// The error setter of each mounted form, by the idempotency key that it submitted.
const errorHandlers = new Map<string, (error?: Error) => void>();

export const dispatchPaymentEvent = (event: Event) => controller?.dispatchEvent(event);

function publishState(state: State) {
  if (state.status === "notSent") {
    refreshQueries();
    const showError = errorHandlers.get(state.intent.key);
    if (showError && !state.isRecovering && !state.blockedSummaries.length) {
      showError(state.error);
      return dispatchPaymentEvent({ type: "dismiss" });
    }
  }
  paymentState.setValue(state);
}

/** Starts the state machine for `userId`, and returns the function that stops it. */
export function startPayments(userId: string) {
  const userController = createController({
    userId,
    storage: localStorage,
    transport,
    getTime: () => Date.now(),
    publishState,
    showResult({ order }, resourceId) {
      refreshQueries();
      // Always leave the current screen: it may be a form for the same payment.
      replaceRoute(`${getResultPath(order, resourceId)}?done`);
    },
  });
  controller = userController;
  const pollStatus = () => userController.dispatchEvent({ type: "poll" });
  const timer = setInterval(() => document.hidden || pollStatus(), POLL_INTERVAL_MS);
  addEventListener("storage", pollStatus);
  userController.restoreIntent();
  return () => {
    userController.stopDispatching();
    clearInterval(timer);
    removeEventListener("storage", pollStatus);
    paymentState.setValue(IDLE);
  };
}

/**
 * Connects a form to the state machine. `error` is the rejection of its last order. `onUnconfirmed`
 * is called when that order's outcome becomes unknown.
 */
export function useOrder(onUnconfirmed?: () => void) {
  const [error, setError] = useState<Error>();
  const submittedKeys = useRef(new Set<string>()).current;
  const state = paymentState.useValue();
  useEffect(
    () => () => {
      for (const key of submittedKeys) errorHandlers.delete(key);
    },
    [submittedKeys],
  );
  const isUnconfirmed = state.status === "unconfirmed" && submittedKeys.has(state.intent.key);
  const notifyUnconfirmed = useEffectEvent(() => onUnconfirmed?.());
  useEffect(() => {
    if (isUnconfirmed) notifyUnconfirmed();
  }, [isUnconfirmed]);
  return {
    error,
    isBusy: state.status !== "idle" && state.status !== "unconfirmed" && !isFinal(state),
    clearError: () => setError(undefined),
    submitOrder(order: Order, summary: string) {
      const key = crypto.randomUUID();
      submittedKeys.add(key);
      errorHandlers.set(key, setError);
      setError(undefined);
      controller?.submitOrder(order, summary, key);
    },
  };
}
