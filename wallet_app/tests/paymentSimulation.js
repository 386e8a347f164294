// A seeded property test of the payment controller and state machine. Several tabs share one storage
// and a model of the API. The schedule reloads tabs, and delays, reorders and loses requests and
// responses. Usage: node paymentSimulation.js FIRST_SEED SEED_COUNT [MUTATION]
import assert from "node:assert/strict";
import { createController } from "../src/payments/controller.ts";

const TAB_COUNT = 3;
const STEP_COUNT = 120;
const PIN = "135790";
const [firstSeed, seedCount] = process.argv.slice(2, 4).map(Number);
// A deliberate defect, to show that the properties can fail.
const mutation = process.argv[4];
const visitedStatuses = new Set();

/** Mulberry32. */
function createRandom(seed) {
  let value = seed;
  return () => {
    value = (value + 0x6d2b79f5) | 0;
    let mixed = Math.imul(value ^ (value >>> 15), value | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
}

function runSimulation(seed) {
  const getRandom = createRandom(seed);
  const pickItem = (items) => items[Math.floor(getRandom() * items.length)];
  const items = new Map();
  const serverKeys = new Map();
  const sentKeys = new Set();
  // By key: the outcome that some tab has shown to the user.
  const shownOutcomes = new Map();
  // Requests and responses in flight. Each is a function that takes whether to lose it.
  const network = [];
  let time = 0;
  let orderCount = 0;
  let isStorageFull = false;

  const storage = {
    get length() {
      return items.size;
    },
    key: (index) => [...items.keys()][index],
    getItem: (name) => items.get(name) ?? null,
    removeItem: (name) => items.delete(name),
    setItem(name, value) {
      if (isStorageFull) throw new Error("QuotaExceededError");
      if (mutation !== "storage-drops-writes") items.set(name, value);
    },
  };
  const getSavedIntent = (key) =>
    [...items.values()].map((value) => JSON.parse(value)).find((intent) => intent.key === key);
  const getKeyStatus = (key) => ({ type: serverKeys.get(key) ?? "unused" });

  function executeOrder({ key, order }, pin) {
    if (serverKeys.has(key)) return getKeyStatus(key);
    if (order.needsPin && pin !== PIN) return { type: "pinRequired" };
    // A rejection stores nothing, so another attempt with the same key can still succeed.
    if (getRandom() < 0.2) return { type: "rejected", error: new Error("insufficient_funds") };
    serverKeys.set(key, "completed");
    return getKeyStatus(key);
  }

  function cancelKey({ key }) {
    if (mutation === "cancel-stores-nothing" && !serverKeys.has(key)) return { type: "cancelled" };
    if (!serverKeys.has(key)) serverKeys.set(key, "cancelled");
    return getKeyStatus(key);
  }

  /** Returns a synchronous thenable, so that the seed alone decides the order of events. */
  function sendRequest(execute) {
    let respond;
    network.push((isRequestLost) => {
      if (isRequestLost) {
        // The client times out. The request may yet reach the server, at any later step.
        if (getRandom() < 0.5) network.push(execute);
        return respond({ type: "noResponse" });
      }
      const result = execute();
      network.push((isResponseLost) => respond(isResponseLost ? { type: "noResponse" } : result));
    });
    // biome-ignore lint/suspicious/noThenProperty: a thenable is intended
    return { then: (callback) => (respond = callback) };
  }

  function recordOutcome(key, outcome) {
    assert.equal(shownOutcomes.get(key) ?? outcome, outcome, `${key} was shown with two outcomes`);
    shownOutcomes.set(key, outcome);
  }

  function openTab() {
    const tab = { state: { status: "idle" } };
    tab.controller = createController({
      userId: "user",
      storage,
      getTime: () => time,
      showResult: ({ key }) => recordOutcome(key, "completed"),
      publishState(state) {
        tab.state = state;
        visitedStatuses.add(state.status);
        if (state.status === "notSent") recordOutcome(state.intent.key, "notSent");
      },
      transport: {
        send(intent, _delayMs, pin) {
          assert(!intent.cancellation, `${intent.key} was sent after its cancellation`);
          if (!sentKeys.has(intent.key)) {
            for (const key of sentKeys) {
              assert(shownOutcomes.has(key), `${intent.key} was sent while ${key} was unresolved`);
            }
          }
          sentKeys.add(intent.key);
          return sendRequest(() => executeOrder(intent, pin));
        },
        getStatus: ({ key }) => sendRequest(() => getKeyStatus(key)),
        cancelKey: (intent) => sendRequest(() => cancelKey(intent)),
      },
    });
    tab.controller.restoreIntent();
    return tab;
  }

  function submitOrder(tab) {
    const key = `key-${++orderCount}`;
    tab.controller.submitOrder({ kind: "transfer", needsPin: getRandom() < 0.5, key }, key, key);
    const isShown = tab.state.intent?.key === key || tab.state.blockedSummaries?.includes(key);
    assert(isShown, `${key} was dropped silently`);
  }

  function checkInvariants() {
    for (const [key, outcome] of shownOutcomes) {
      const isCompleted = serverKeys.get(key) === "completed";
      assert.equal(isCompleted, outcome === "completed", `${key} was wrongly shown as ${outcome}`);
    }
    for (const key of sentKeys) {
      assert(shownOutcomes.has(key) || getSavedIntent(key), `${key} was forgotten unresolved`);
    }
    assert(![...items.values()].join().includes(PIN), "the PIN was saved");
  }

  const tabs = Array.from({ length: TAB_COUNT }, openTab);
  function reloadTab(index) {
    tabs[index].controller.stopDispatching();
    tabs[index] = openTab();
  }
  function deliverMessage(isLost) {
    network.splice(Math.floor(getRandom() * network.length), 1)[0]?.(isLost);
  }
  const actions = [
    ...Array(5).fill(() => deliverMessage(false)),
    ...Array(3).fill(() => deliverMessage(true)),
    (index) => submitOrder(tabs[index]),
    (index) => getRandom() < 0.5 && reloadTab(index),
    (index) =>
      tabs[index].controller.dispatchEvent({ type: "enterPin", pin: pickItem([PIN, "0"]) }),
    ...["retry", "cancel", "dismiss", "poll"].map(
      (type) => (index) => tabs[index].controller.dispatchEvent({ type }),
    ),
    () => {
      time += getRandom() * 90_000;
      isStorageFull = getRandom() < 0.1;
    },
  ];
  for (let step = 0; step < STEP_COUNT; step++) {
    pickItem(actions)(Math.floor(getRandom() * TAB_COUNT));
    checkInvariants();
  }

  // Liveness: on a reliable network, a user who responds to each dialog resolves every intent.
  reloadTab(0);
  for (let round = 0; round < 10; round++) {
    while (network.length) deliverMessage(false);
    for (const { controller } of tabs) {
      controller.dispatchEvent({ type: "enterPin", pin: PIN });
      controller.dispatchEvent({ type: "retry" });
      controller.dispatchEvent({ type: "dismiss" });
    }
    checkInvariants();
  }
  assert.deepEqual(new Set(tabs.map((tab) => tab.state.status)), new Set(["idle"]));
  assert.equal(items.size, 0, "an intent stayed in storage");
}

for (let seed = firstSeed; seed < firstSeed + seedCount; seed++) {
  try {
    runSimulation(seed);
  } catch (error) {
    console.error(`seed ${seed}: ${error.message}`);
    process.exit(1);
  }
}
console.log(JSON.stringify([...visitedStatuses].sort()));
