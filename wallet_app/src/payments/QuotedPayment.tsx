// The flow shared by transfers, moves, request payments and refunds: quote, review, pay.
import { useQuery } from "@tanstack/react-query";
import { Timer } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { Link } from "wouter";
import { api, type Schemas } from "../api/client";
import { ApiError, isApiError } from "../api/errors";
import type { Card } from "../api/queries";
import { formatCountdown, formatMinorUnits, formatMoney } from "../lib/format";
import { useDebouncedValue, useRemainingSeconds } from "../lib/hooks";
import { AccountRestrictions } from "../profile/AccountRestrictions";
import { LimitAdvice } from "../profile/LimitAdvice";
import { Button } from "../ui/Button";
import { Form } from "../ui/Fields";
import { DetailItem, DetailList } from "../ui/Rows";
import { Hero } from "../ui/Screen";
import { Sheet } from "../ui/Sheet";
import { ErrorNotice, Notice } from "../ui/States";
import { ConversionDetails } from "./ConversionDetails";
import { useOrder } from "./intents";
import { buildOrder, isConversion } from "./orders";

type Quote = Schemas["Quote"] & { expiresAtMs: number };

/** Fetches a quote for `order`, debounced. `quote` always matches the current `order`. */
export function useQuote(order: Schemas["QuoteOrder"] | undefined) {
  const serializedOrder = JSON.stringify(order);
  const isDebounced = useDebouncedValue(serializedOrder, 300) === serializedOrder;
  const query = useQuery({
    queryKey: ["post", "/v1/quotes", order],
    enabled: order !== undefined && isDebounced,
    gcTime: 0,
    refetchOnWindowFocus: false,
    refetchOnReconnect: false,
    async queryFn({ signal }): Promise<Quote> {
      // Compute the expiry on the device's clock, which may be skewed from the server's.
      const requestedAt = Date.now();
      const { data } = await api.POST("/v1/quotes", { body: order ?? {}, signal });
      if (!data) throw new ApiError();
      return { ...data, expiresAtMs: requestedAt + data.expires_in * 1000 };
    },
  });
  return {
    order,
    quote: query.error ? undefined : query.data,
    error: query.error,
    isLoading: order !== undefined && (!isDebounced || query.isFetching),
    renewQuote: query.refetch,
  };
}

type Props = {
  quoteQuery: ReturnType<typeof useQuote>;
  card: Card;
  /** The verb in the button and the summary, such as "Send". */
  actionLabel: string;
  recipient: { name: string; detail?: string | null; avatar: ReactNode };
  note?: string;
  /** The side of a conversion for which `children` has no field. */
  omittedSide?: "send" | "receive";
  /** The form's input fields. */
  children: ReactNode;
};

export function QuotedPayment({
  quoteQuery,
  card,
  actionLabel,
  recipient,
  note,
  omittedSide,
  children,
}: Props) {
  const { order, quote, isLoading, renewQuote } = quoteQuery;
  const [isReviewing, setReviewing] = useState(false);
  const payment = useOrder(() => setReviewing(false));
  const remainingSeconds = useRemainingSeconds(
    quote && isConversion(quote) ? quote.expiresAtMs : 0,
  );
  // Only a conversion expires. Never auto-renew it during review, or while the tab is hidden.
  const isExpired = quote !== undefined && isConversion(quote) && remainingSeconds === 0;
  const shouldAutoRenew = isExpired && !payment.isBusy && !isReviewing;
  useEffect(() => {
    if (!shouldAutoRenew) return;
    const renewIfVisible = () => document.hidden || renewQuote();
    renewIfVisible();
    document.addEventListener("visibilitychange", renewIfVisible);
    return () => document.removeEventListener("visibilitychange", renewIfVisible);
  }, [shouldAutoRenew, renewQuote]);
  const isQuoteUnusable = isApiError(
    payment.error,
    "quote_expired",
    "quote_used",
    "quote_required",
  );
  useEffect(() => {
    if (isQuoteUnusable) renewQuote();
  }, [isQuoteUnusable, renewQuote]);

  const hasInsufficientFunds = quote !== undefined && quote.send.amount_minor > card.balance_minor;
  const quoteDetails = quote && (
    <>
      <ConversionDetails conversion={quote} />
      {isConversion(quote) && (
        <DetailItem name="Rate held for">
          <span className="countdown" role="timer">
            <Timer />
            {isExpired ? "Expired" : formatCountdown(remainingSeconds)}
          </span>
        </DetailItem>
      )}
    </>
  );
  const closeReview = () => {
    setReviewing(false);
    payment.clearError();
  };

  return (
    <>
      <Form
        className="stack fill"
        onSubmit={() => (quoteQuery.error ? renewQuote() : setReviewing(true))}
      >
        <AccountRestrictions isOutgoingOnly />
        {children}
        {quote && isConversion(quote) && (
          <DetailList>
            {omittedSide && (
              <DetailItem name={omittedSide === "send" ? "You pay" : "They get"}>
                {formatMoney(quote[omittedSide])}
              </DetailItem>
            )}
            {quoteDetails}
          </DetailList>
        )}
        <ErrorNotice error={quoteQuery.error} />
        {hasInsufficientFunds && (
          <Notice tone="warning">
            This takes {formatMoney(quote.send)}, and {card.name} holds{" "}
            {formatMinorUnits(card.balance_minor, card.currency)}.{" "}
            <Link to={`/add?card=${card.id}`}>Add money</Link>
          </Notice>
        )}
        <Button
          type="submit"
          isBusy={isLoading}
          disabled={hasInsufficientFunds || !(quote || isLoading || quoteQuery.error)}
        >
          {quoteQuery.error ? "Try again" : "Review"}
        </Button>
      </Form>
      {isReviewing && (
        <Sheet title="Review" onClose={() => payment.isBusy || closeReview()}>
          {quote && (
            <>
              <Hero avatar={recipient.avatar} headline={formatMoney(quote.receive)}>
                <p>
                  to{" "}
                  <strong>
                    <bdi>{recipient.name}</bdi>
                  </strong>
                </p>
                {recipient.detail && <small>{recipient.detail}</small>}
              </Hero>
              <DetailList>
                <DetailItem name="You pay">{formatMoney(quote.send)}</DetailItem>
                <DetailItem name="From">{card.name}</DetailItem>
                {quoteDetails}
                <DetailItem name="Note">{note?.trim()}</DetailItem>
              </DetailList>
            </>
          )}
          <ErrorNotice error={payment.error ?? quoteQuery.error} linkQuery={{ card: card.id }} />
          <LimitAdvice error={payment.error} amount={quote?.send} />
          {order && quote && (!isExpired || payment.isBusy) ? (
            <Button
              // Distinct keys prevent the keyboard focus from transferring between the two buttons.
              key="send"
              isBusy={payment.isBusy || isLoading}
              onClick={() =>
                payment.submitOrder(
                  buildOrder(order, quote, note),
                  `${actionLabel} ${formatMoney(quote.send)} to ${recipient.name}`,
                )
              }
            >
              {actionLabel} {formatMoney(quote.send)}
            </Button>
          ) : (
            <Button key="renew" variant="soft" isBusy={isLoading} onClick={() => renewQuote()}>
              {quote ? "Get a new rate" : "Try again"}
            </Button>
          )}
        </Sheet>
      )}
    </>
  );
}
