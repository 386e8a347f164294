import { useEffect } from "react";
import { Button } from "../ui/Button";
import { Sheet } from "../ui/Sheet";
import { ErrorNotice, Notice } from "../ui/States";
import { dispatchPaymentEvent, paymentState, startPayments } from "./intents";
import type { ActiveState } from "./machine";
import { PinSheet } from "./PinSheet";

const dismissDialog = () => dispatchPaymentEvent({ type: "dismiss" });
const retryOrder = () => dispatchPaymentEvent({ type: "retry" });
const cancelOrder = () => dispatchPaymentEvent({ type: "cancel" });

/** Renders the payment state machine, on any screen. */
export function IntentDialogs({ userId }: { userId: string }) {
  useEffect(() => startPayments(userId), [userId]);
  const state = paymentState.useValue();
  if (state.status === "idle" || state.intent.userId !== userId) return null;
  const { intent } = state;

  if (state.status === "awaitingPin" || (state.status === "sending" && state.pin)) {
    return (
      <PinSheet
        isBusy={state.status === "sending"}
        error={state.status === "awaitingPin" ? state.pinError : undefined}
        onSubmitPin={(pin) => dispatchPaymentEvent({ type: "enterPin", pin })}
        onClose={cancelOrder}
      >
        {intent.summary}
      </PinSheet>
    );
  }
  if (state.status === "completed" || state.status === "notSent") {
    return <OutcomeSheet state={state} />;
  }
  if (state.status === "unconfirmed" && !state.isDialogOpen) {
    return (
      <Notice tone="warning">
        Not confirmed yet: {intent.summary}.{" "}
        <button type="button" className="link" onClick={retryOrder}>
          Check again
        </button>
      </Notice>
    );
  }
  // During the first attempt, the form's submit button shows the progress.
  if (!state.isRecovering && !state.blockedSummaries.length) return null;
  return <UnconfirmedSheet state={state} />;
}

function UnconfirmedSheet({ state }: { state: ActiveState }) {
  const { summary, cancellation } = state.intent;
  const isBusy = state.status !== "unconfirmed";
  return (
    <Sheet title="Not confirmed yet" onClose={dismissDialog}>
      <strong>{summary}</strong>
      <p className="muted">
        We haven’t heard whether this went through.{" "}
        {cancellation
          ? "Checking again cancels it if it didn’t."
          : "Checking again finishes it if it didn’t, and can never do it twice."}
      </p>
      <ErrorNotice error={getRejection(state)} />
      <BlockedOrders state={state} />
      <Button isBusy={isBusy} onClick={retryOrder}>
        Check again
      </Button>
      {!cancellation && (
        <Button variant="plain" disabled={isBusy} onClick={cancelOrder}>
          Cancel it if it didn’t go through
        </Button>
      )}
    </Sheet>
  );
}

function OutcomeSheet({ state }: { state: ActiveState }) {
  const isCompleted = state.status === "completed";
  return (
    <Sheet
      title={isCompleted ? "The earlier one went through" : "That didn’t go through"}
      onClose={dismissDialog}
    >
      <strong>{state.intent.summary}</strong>
      {!isCompleted && (
        <>
          <p className="muted">No money moved.</p>
          <ErrorNotice error={getRejection(state)} />
        </>
      )}
      <BlockedOrders state={state} />
      <Button onClick={dismissDialog}>OK</Button>
    </Sheet>
  );
}

function BlockedOrders({ state }: { state: ActiveState }) {
  return state.blockedSummaries.map((summary) => (
    <Notice key={summary} tone="warning">
      Not sent: {summary}. The one above had to be confirmed first. Start it again afterwards if you
      want both.
    </Notice>
  ));
}

/** After a reload, only the saved rejection message is available. */
function getRejection({ error, intent }: ActiveState) {
  const reason = intent.cancellation?.reason;
  return error ?? (reason ? new Error(reason) : undefined);
}
