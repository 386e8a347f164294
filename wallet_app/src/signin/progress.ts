// Sign-in progress that survives a reload and Back. Each step is a history entry. The phone number
// and OTP are in this tab's sessionStorage until sign-in ends or they expire. The PIN is never saved.
import { useHistoryState } from "wouter/use-browser-location";
import { createStore } from "../lib/store";

export type Step = "phone" | "code" | "pin" | "signUp" | "reset";
type Draft = { phone: string; code?: string; savedAt: number };
type HistoryState = { signIn?: { step: Step; depth: number } } | null;

const STORAGE_KEY = "payzer.signIn";
const DRAFT_LIFETIME_MS = 10 * 60_000;
const HISTORY_TIMEOUT_MS = 1000;

function loadDraft() {
  const savedDraft: Draft | null = JSON.parse(sessionStorage.getItem(STORAGE_KEY) ?? "null");
  if (savedDraft && Date.now() - savedDraft.savedAt < DRAFT_LIFETIME_MS) return savedDraft;
  sessionStorage.removeItem(STORAGE_KEY);
}

export const draft = createStore<Draft | undefined>(loadDraft());

export function saveDraft(phone: string, code?: string) {
  draft.setValue({ phone, code, savedAt: Date.now() });
  sessionStorage.setItem(STORAGE_KEY, JSON.stringify(draft.getValue()));
}

const getDepth = () => (history.state as HistoryState)?.signIn?.depth ?? 0;

export function pushStep(step: Step) {
  history.pushState({ signIn: { step, depth: getDepth() + 1 } }, "");
}

/** Returns the history entry's step, or an earlier one if the draft lacks what that step needs. */
export function useStep(): Step {
  const step = useHistoryState<HistoryState>()?.signIn?.step ?? "phone";
  const currentDraft = draft.useValue();
  if (!currentDraft) return "phone";
  return (step === "pin" || step === "signUp") && !currentDraft.code ? "code" : step;
}

let pendingRewind: Promise<unknown> | undefined;

/** Deletes the draft, and returns to the history entry at which sign-in started. */
export async function clearProgress() {
  sessionStorage.removeItem(STORAGE_KEY);
  draft.setValue(undefined);
  if (!getDepth()) return;
  pendingRewind ??= new Promise((resolve) => {
    addEventListener("popstate", resolve, { once: true });
    // A duplicated or restored tab may lack the earlier entries.
    setTimeout(resolve, HISTORY_TIMEOUT_MS);
    history.go(-getDepth());
  });
  await pendingRewind;
  pendingRewind = undefined;
}
