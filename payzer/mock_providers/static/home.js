const REFRESH_MS = 1000;
const shown = new Map();
const state = document.getElementById("inbox-state");
const usualState = state.textContent;

// A part is replaced only when it has changed, so that a selection or the focus survives.
async function refreshPage() {
  if (document.hidden) return;
  try {
    const response = await fetch("/home/changes");
    if (!response.ok) throw new Error();
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
    for (const part of [...fresh.body.children]) {
      const current = document.getElementById(part.id);
      if ((shown.get(part.id) ?? current.outerHTML) === part.outerHTML) continue;
      shown.set(part.id, part.outerHTML);
      current.replaceWith(part);
    }
    state.textContent = usualState;
  } catch {
    state.textContent = "The sandbox is not answering. Is it still running?";
  }
}
setInterval(refreshPage, REFRESH_MS);
document.addEventListener("visibilitychange", refreshPage);

document.addEventListener("click", async ({ target }) => {
  const button = target.closest("[data-copy]");
  if (!button) return;
  await navigator.clipboard.writeText(button.dataset.copy);
  const inbox = button.closest("#inbox");
  if (!shown.has(inbox.id)) shown.set(inbox.id, inbox.outerHTML);
  button.querySelector("small").textContent = "Copied";
});

// Posts the form's values as JSON, and shows the response's `detail` in its <output>.
function bindForm(formId, url, buildBody) {
  document.getElementById(formId).addEventListener("submit", async (event) => {
    event.preventDefault();
    const output = event.target.querySelector("output");
    try {
      const response = await fetch(url, {
        method: "POST",
        headers: { "Content-Type": "application/json" },
        body: JSON.stringify(buildBody(event.target.elements)),
      });
      output.className = response.ok ? "good" : "bad";
      output.value = (await response.json()).detail;
    } catch {
      output.className = "bad";
      output.value = "The sandbox is not answering.";
    }
    refreshPage();
  });
}

bindForm("faucet", "/home/pour", ({ phone, units }) => ({
  phone: phone.value,
  units: units.valueAsNumber,
}));
bindForm("rates", "/rates/move", ({ currency, percent }) => ({
  currency: currency.value,
  percent: percent.value,
}));
