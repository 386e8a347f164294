import { useState } from "react";
import type { Schemas } from "../api/client";
import type { Card } from "../api/queries";
import { AmountField, formatFieldAmount, useAmount } from "../ui/AmountField";
import { useQuote } from "./QuotedPayment";

type Side = "send" | "receive";

/**
 * Returns the send amount field and, if another currency can be received, the receive amount field.
 * Editing either field fixes that side, and the quote fills the other. The default of the non-empty
 * `receiveCurrencies` is the card's currency, and else the first.
 */
export function useConversionFields(
  card: Card,
  destination: Pick<Schemas["QuoteOrder"], "to" | "to_card_id">,
  receiveCurrencies: string[],
  labels: Record<Side, string>,
) {
  const [selectedCurrency, selectCurrency] = useState<string>();
  const receiveCurrency =
    [selectedCurrency, card.currency, receiveCurrencies[0]].find(
      (currency) => currency && receiveCurrencies.includes(currency),
    ) ?? card.currency;
  const hasReceiveField = receiveCurrencies.some((currency) => currency !== card.currency);
  const amounts = { send: useAmount(card.currency), receive: useAmount(receiveCurrency) };
  // A typed receive amount applies only while its currency is the one received.
  const [fixedReceiveCurrency, setFixedReceiveCurrency] = useState<string>();
  const fixedSide: Side =
    hasReceiveField && fixedReceiveCurrency === receiveCurrency ? "receive" : "send";

  const fixedMinor = amounts[fixedSide].minor;
  const quoteQuery = useQuote(
    fixedMinor
      ? {
          ...destination,
          card_id: card.id,
          currency: card.currency,
          receive_currency: destination.to && receiveCurrency,
          [fixedSide === "send" ? "amount_minor" : "receive_amount_minor"]: fixedMinor,
        }
      : undefined,
  );
  const { quote } = quoteQuery;

  const renderField = (side: Side) => {
    const quotedText = quote
      ? formatFieldAmount(quote[side].amount_minor, quote[side].currency)
      : "";
    function setText(text: string) {
      amounts[side === "send" ? "receive" : "send"].setText("");
      amounts[side].setText(text);
      setFixedReceiveCurrency(side === "receive" ? receiveCurrency : undefined);
    }
    return (
      <AmountField
        label={labels[side]}
        hasInitialFocus={side === "send"}
        currencies={side === "receive" ? receiveCurrencies : undefined}
        onSelectCurrency={selectCurrency}
        amount={{
          ...amounts[side],
          setText,
          ...(side === fixedSide ? {} : { text: quotedText, errorMessage: undefined }),
        }}
      />
    );
  };
  const fields = (
    <div className="panel amounts">
      {renderField("send")}
      {hasReceiveField && renderField("receive")}
    </div>
  );
  return { quoteQuery, fields };
}
