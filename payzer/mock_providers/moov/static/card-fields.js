// Posts the card to the mock API when the embedding `moov-card-link` element is submitted.
const getValue = (id) => document.getElementById(id).value.trim();

async function linkCard({ oauthToken, accountID, holderName }) {
  const expiry = /^(0?[1-9]|1[0-2])\/?(\d\d)$/.exec(getValue("expiry"));
  if (!expiry) return { error: "expiration must be MM/YY" };
  const response = await fetch(`accounts/${encodeURIComponent(accountID)}/cards`, {
    method: "POST",
    headers: { Authorization: `Bearer ${oauthToken}`, "Content-Type": "application/json" },
    body: JSON.stringify({
      cardNumber: getValue("number"),
      cardCvv: getValue("cvv"),
      expiration: { month: expiry[1].padStart(2, "0"), year: expiry[2] },
      billingAddress: { postalCode: getValue("postal-code") },
      holderName,
    }),
  });
  const body = await response.json();
  return response.ok ? { card: body } : { error: Object.values(body).join("; ") };
}

addEventListener("message", async ({ source, origin, data }) => {
  if (source !== parent) return;
  parent.postMessage(await linkCard(data).catch(() => ({ error: "network error" })), origin);
});

addEventListener("keydown", ({ key }) => {
  if (key === "Enter") parent.postMessage({ isEnterPressed: true }, "*");
});
