import { navigate } from "wouter/use-browser-location";

export const BASE_PATH = "/app";

// Mark the initial history entry: `history.back()` from it would leave the app.
history.replaceState({ ...history.state, isInitialEntry: true }, "");

/** Replaces the current history entry, so that Back cannot return to a submitted form. */
export function replaceRoute(path: string) {
  navigate(BASE_PATH + path, { replace: true, state: history.state });
}

export function navigateBack(fallbackPath: string) {
  if (history.state?.isInitialEntry) replaceRoute(fallbackPath);
  else history.back();
}
