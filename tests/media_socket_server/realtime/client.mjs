// The client of docs/live-events.md. It prints each event as a line of JSON.
import { createRequire } from "node:module";

const { io } = createRequire(new URL("../../../wallet_app/", import.meta.url))("socket.io-client");
const { API_URL, ACCESS_TOKEN, OPTIONS } = process.env;
const printEvent = (...values) => console.log(JSON.stringify(values));

async function fetchTicket() {
  const headers = { Authorization: `Bearer ${ACCESS_TOKEN}` };
  return (await fetch(`${API_URL}/v1/live/tickets`, { method: "POST", headers })).json();
}

const socket = io((await fetchTicket()).url, {
  ...JSON.parse(OPTIONS),
  auth: (send) => fetchTicket().then(({ ticket }) => send({ ticket })),
});
socket.on("connect", async () => {
  printEvent("connect", await socket.emitWithAck("renew", { ticket: (await fetchTicket()).ticket }));
});
socket.on("connect_error", (error) => printEvent("connect_error", error.message));
socket.on("disconnect", (reason) => printEvent("disconnect", reason));
socket.onAny(printEvent);
setTimeout(() => process.exit(1), 20_000).unref();
