// The refresh token is in an HttpOnly cookie shared by all tabs. Each tab holds its own access
// token, in memory only.
import createClient from "openapi-fetch";
import { replaceRoute } from "../lib/navigation";
import { createStore } from "../lib/store";
import type { components, paths } from "./contract";
import { ApiError, fetchOrThrow, isApiError } from "./errors";

type Schemas = components["schemas"];
type Session =
  | { status: "starting" }
  | { status: "failed"; error: Error }
  | { status: "signed-out"; isRevoked: boolean }
  | { status: "signed-in"; userId: string; token: string };

export const session = createStore<Session>({ status: "starting" });
export const publicApi = createClient<paths>({ fetch: fetchOrThrow });
const sessionChannel = new BroadcastChannel("payzer.session");
let pendingRenewal: Promise<void> | undefined;

/**
 * A Web Lock serializes the tabs: a refresh token that is two rotations old revokes the session.
 */
function requestSessionUnderLock(sendRequest: () => Promise<{ data?: Schemas["BrowserSession"] }>) {
  return navigator.locks.request("payzer.session", async () => {
    const { data } = await sendRequest();
    if (!data) throw new ApiError();
    session.setValue({ status: "signed-in", userId: data.user_id, token: data.access_token });
  });
}

/** Refreshes the access token. On `session_ended`, sets the state to `signed-out`. */
export function renewSession() {
  pendingRenewal ??= requestSessionUnderLock(() => publicApi.POST("/v1/auth/browser/refresh"))
    .catch((error) => {
      if (!isApiError(error, "session_ended")) throw error;
      const previousSession = session.getValue();
      if (previousSession.status !== "signed-out") {
        session.setValue({
          status: "signed-out",
          isRevoked: previousSession.status === "signed-in",
        });
      }
    })
    .finally(() => {
      pendingRenewal = undefined;
    });
  return pendingRenewal;
}

export async function resumeSession() {
  try {
    if (!isSecureContext)
      throw new Error("This app needs a secure connection. Open it with https.");
    await renewSession();
  } catch (error) {
    if (session.getValue().status !== "signed-in") {
      session.setValue({ status: "failed", error: error as Error });
    }
  }
}

async function startSession(sendRequest: Parameters<typeof requestSessionUnderLock>[0]) {
  await requestSessionUnderLock(sendRequest);
  sessionChannel.postMessage("changed");
}

export const logIn = (body: Schemas["LogIn"]) =>
  startSession(() => publicApi.POST("/v1/auth/browser/login", { body }));
export const signUp = (body: Schemas["SignUp"]) =>
  startSession(() => publicApi.POST("/v1/auth/browser/signup", { body }));
export const completePinReset = (body: Schemas["ResetCompletion"]) =>
  startSession(() => publicApi.POST("/v1/auth/browser/pin-reset/complete", { body }));

/** Call after logout or account closure. The failing refresh deletes the cookie. */
export function clearSession() {
  replaceRoute("/");
  session.setValue({ status: "signed-out", isRevoked: false });
  sessionChannel.postMessage("changed");
  renewSession().catch(() => {});
}

export function getActiveSession() {
  const current = session.getValue();
  return current.status === "signed-in" ? current : undefined;
}

sessionChannel.onmessage = resumeSession;
