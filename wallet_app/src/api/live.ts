// Live events only invalidate the cache: each event and each connection triggers a refetch.
import { io, type Socket } from "socket.io-client";
import { api, refreshQueries } from "./client";
import { renewSession } from "./session";

export type LiveEvent = { id: string; type: string; data: Record<string, unknown> };

const RETRY_DELAY_MS = 3000;
// A burst of events causes at most one refetch per interval.
const REFRESH_THROTTLE_MS = 1000;
const SEEN_EVENT_IDS_MAX = 200;

const createTicket = async () => (await api.POST("/v1/live/tickets")).data;

/** Connects the socket and reconnects it after failures. Returns the unsubscribe function. */
export function subscribeToLiveEvents(onEvent: (event: LiveEvent) => void) {
  let socket: Socket | undefined;
  let isStopped = false;
  let renewalTimer: number | undefined;
  let refreshTimer: number | undefined;
  let refreshedAt = 0;
  const seenEventIds: string[] = [];

  function scheduleRefresh() {
    refreshTimer ??= setTimeout(
      () => {
        refreshTimer = undefined;
        refreshedAt = Date.now();
        refreshQueries();
      },
      Math.max(0, refreshedAt + REFRESH_THROTTLE_MS - Date.now()),
    );
  }

  function scheduleRetry(action: () => void) {
    setTimeout(() => isStopped || action(), RETRY_DELAY_MS);
  }

  async function connectSocket() {
    const initialTicket = await createTicket().catch(() => undefined);
    if (isStopped) return;
    if (!initialTicket) return scheduleRetry(connectSocket);
    const unusedTickets = [initialTicket];
    const getAuthPayload = async () => ({
      ticket: (unusedTickets.pop() ?? (await createTicket().catch(() => undefined)))?.ticket,
    });
    const connection = io(initialTicket.url, {
      transports: ["websocket"],
      auth: (send) => getAuthPayload().then(send),
    });
    socket = connection;
    connection.on("connect", scheduleRefresh);
    connection.on(
      "connect_error",
      () => connection.active || scheduleRetry(() => connection.connect()),
    );
    // The server disconnects when the session ends, or when the user exceeds the socket limit. If
    // the session is still valid, reconnect once the tab is visible.
    connection.on("disconnect", (reason) => {
      if (reason !== "io server disconnect") return;
      renewSession().catch(() => {});
      scheduleRetry(reconnectIfVisible);
    });
    connection.onAny((_type, event: LiveEvent) => {
      if (event.type === "session.ended" || seenEventIds.includes(event.id)) return;
      seenEventIds.splice(0, seenEventIds.push(event.id) - SEEN_EVENT_IDS_MAX);
      scheduleRefresh();
      onEvent(event);
    });
    renewalTimer = setInterval(async () => {
      if (connection.connected) connection.emit("renew", await getAuthPayload());
    }, initialTicket.lease_seconds * 500);
  }

  function reconnectIfVisible() {
    if (!document.hidden && socket && !socket.active) socket.connect();
  }

  connectSocket();
  document.addEventListener("visibilitychange", reconnectIfVisible);
  return () => {
    isStopped = true;
    document.removeEventListener("visibilitychange", reconnectIfVisible);
    clearInterval(renewalTimer);
    clearTimeout(refreshTimer);
    socket?.disconnect();
  };
}
