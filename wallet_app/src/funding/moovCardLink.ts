import type { Schemas } from "../api/client";

type CardSession = Schemas["CardSession"];
const TIMEOUT_MS = 30_000;
const UNREACHABLE_MESSAGE = "The card provider can’t be reached. Please try again shortly.";

/** Moov's `moov-card-link` element. The card fields are in its cross-origin iframe. */
export type CardLink = HTMLElement & {
  oauthToken: string;
  accountID: string;
  holderName: string;
  onSuccess: (card: { cardID: string }) => void;
  onError: () => void;
  onEnterKeyPress: () => void;
  submit: () => void;
};

/** Loads Moov.js into `page` and appends the hosted form. */
export async function mountCardLink(page: Document, session: CardSession): Promise<CardLink> {
  await new Promise((resolve, reject) => {
    const script = page.createElement("script");
    script.onload = resolve;
    script.onerror = () => reject(new Error(UNREACHABLE_MESSAGE));
    script.src = session.script_url;
    page.head.append(script);
  });
  const cardLink = page.createElement("moov-card-link") as CardLink;
  Object.assign(cardLink, { oauthToken: session.access_token, accountID: session.account_id });
  page.body.append(cardLink);
  return cardLink;
}

/** Submits the hosted form and resolves to Moov's `cardID`. */
export function submitCardLink(cardLink: CardLink): Promise<string> {
  return new Promise((resolve, reject) => {
    setTimeout(() => reject(new Error(UNREACHABLE_MESSAGE)), TIMEOUT_MS);
    cardLink.onSuccess = (card) => resolve(card.cardID);
    cardLink.onError = () =>
      reject(
        new Error("That card wasn’t accepted. Check its details, and that it isn’t added yet."),
      );
    cardLink.submit();
  });
}
