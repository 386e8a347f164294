import type { Schemas } from "../api/client";
import type { Order } from "./machine";

export const isConversion = (quote: Schemas["Quote"]) =>
  quote.send.currency !== quote.receive.currency;

/**
 * Builds the order that pays `quote`. Only a conversion sends `quote_id`: a payment within one
 * currency has no rate to guarantee, so it must not expire with its quote.
 */
export function buildOrder(
  quoteOrder: Schemas["QuoteOrder"],
  quote: Schemas["Quote"],
  note?: string,
): Order {
  if (isConversion(quote)) return { kind: "transfer", body: { quote_id: quote.id, note } };
  const { card_id } = quote;
  const { request_id, refund_of, to, to_card_id } = quoteOrder;
  if (request_id) return { kind: "requestPayment", id: request_id, body: { card_id } };
  if (refund_of) {
    const { amount_minor } = quote.send;
    return { kind: "refund", id: refund_of, body: { card_id, amount_minor, note } };
  }
  return { kind: "transfer", body: { to, to_card_id, card_id, ...quote.send, note } };
}
