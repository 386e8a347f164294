// Runs the state machine's effects for one user in one tab. All I/O is injected, so the property
// test runs this same code.
import {
  type Effect,
  type Event,
  getTransition,
  IDLE,
  type Intent,
  type Order,
  type ServerResult,
  type State,
} from "./machine.ts";

/** These promises never reject: a failure resolves to `noResponse`. */
export type Transport = {
  send: (intent: Intent, delayMs: number, pin?: string) => Promise<ServerResult>;
  getStatus: (intent: Intent) => Promise<ServerResult>;
  cancelKey: (intent: Intent) => Promise<ServerResult>;
};
type Dependencies = {
  userId: string;
  storage: Pick<Storage, "length" | "key" | "getItem" | "setItem" | "removeItem">;
  transport: Transport;
  getTime: () => number;
  showResult: (intent: Intent, resourceId?: string) => void;
  publishState: (state: State) => void;
};

const SAVE_ERROR_MESSAGE = "Your browser’s storage is full or blocked. Free some and try again.";

export function createController(dependencies: Dependencies) {
  const { userId, storage, transport, getTime, showResult, publishState } = dependencies;
  // One item per intent, because localStorage has no atomic read-modify-write across tabs.
  const storagePrefix = `payzer.intent.${userId}`;
  let state = IDLE;
  let isStopped = false;

  function listSavedItems() {
    return Array.from({ length: storage.length }, (_, index) => storage.key(index) ?? "")
      .filter((name) => name.startsWith(storagePrefix))
      .flatMap((name) => {
        const intent: Intent | null = JSON.parse(storage.getItem(name) ?? "null");
        return intent ? [{ name, intent }] : [];
      });
  }

  function removeIntent({ key }: Intent) {
    for (const item of listSavedItems()) if (item.intent.key === key) storage.removeItem(item.name);
  }

  function saveIntent(intent: Intent) {
    const savedName = listSavedItems().find((item) => item.intent.key === intent.key)?.name;
    try {
      storage.setItem(savedName ?? `${storagePrefix}.${intent.key}`, JSON.stringify(intent));
      return true;
    } catch {
      return false;
    }
  }

  function runEffect(effect: Effect) {
    const { intent } = effect;
    const dispatchResult = (result: ServerResult) => dispatchEvent({ ...result, key: intent.key });
    switch (effect.type) {
      case "remove":
        return removeIntent(intent);
      case "showResult":
        return showResult(intent, effect.resourceId);
      case "send":
        return transport.send(intent, effect.delayMs, effect.pin).then(dispatchResult);
      case "getStatus":
      case "cancelKey":
        return transport[effect.type](intent).then(dispatchResult);
      case "pollStatus":
        // A poll is concurrent with the foreground request, so only a final status is dispatched.
        return transport.getStatus(intent).then((result) => {
          if (result.type === "completed" || result.type === "cancelled") dispatchResult(result);
        });
    }
  }

  function dispatchEvent(event: Event): void {
    if (isStopped) return;
    const previousState = state;
    const [nextState, ...effects] = getTransition(state, event);
    state = nextState;
    for (const effect of effects) {
      if (effect.type !== "save") runEffect(effect);
      // An unsaved order must not be sent. A cancellation proceeds even if it cannot be saved.
      else if (!saveIntent(effect.intent) && event.type === "submit") {
        dispatchEvent({ type: "saveFailed", error: new Error(SAVE_ERROR_MESSAGE) });
        return;
      }
    }
    if (state === previousState) return;
    publishState(state);
    if (state.status === "idle") restoreIntent();
  }

  /** Resumes an intent that a reload, or another tab, left unresolved. */
  function restoreIntent() {
    const intent = listSavedItems()[0]?.intent;
    if (intent) dispatchEvent({ type: "restore", intent, now: getTime() });
  }

  return {
    dispatchEvent,
    restoreIntent,
    submitOrder(order: Order, summary: string, key: string) {
      const intent = { order, summary, key, userId, startedAt: getTime() };
      dispatchEvent({ type: "submit", intent, savedIntent: listSavedItems()[0]?.intent });
    },
    stopDispatching() {
      isStopped = true;
    },
  };
}
