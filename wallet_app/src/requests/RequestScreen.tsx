import { Link } from "wouter";
import { type Card, useMoneyRequest } from "../api/queries";
import { CardPicker, CardsBoundary, useSelectedCard } from "../cards/CardPicker";
import { formatDateTime, formatMoney, formatPhoneNumber } from "../lib/format";
import { QuotedPayment, useQuote } from "../payments/QuotedPayment";
import { Avatar, DetailItem, DetailList, getDisplayName } from "../ui/Rows";
import { Hero, Screen } from "../ui/Screen";
import { Notice, QueryBoundary } from "../ui/States";
import { DoneButton, SuccessAvatar, useIsSuccessScreen } from "../ui/Success";
import { type MoneyRequest, RequestActions, StatusBadge } from "./RequestRow";

function RequestSummary({ request, isSuccess }: { request: MoneyRequest; isSuccess?: boolean }) {
  const counterparty = request.counterparty;
  const name = <bdi>{getDisplayName(counterparty)}</bdi>;
  return (
    <Hero
      avatar={isSuccess ? <SuccessAvatar /> : <Avatar user={counterparty} isLarge />}
      headline={formatMoney(request)}
    >
      <p>
        {request.direction === "incoming" ? "Requested by " : "Requested from "}
        {counterparty.name ? <Link to={`/people/${counterparty.id}`}>{name}</Link> : name}
      </p>
      {request.note && <q dir="auto">{request.note}</q>}
    </Hero>
  );
}

export function RequestScreen({ id }: { id: string }) {
  const isSuccess = useIsSuccessScreen();
  return (
    <Screen title={isSuccess ? "Request sent" : "Request"} backPath="/requests">
      <QueryBoundary query={useMoneyRequest(id)}>
        {(request) => (
          <div className="stack fill">
            <RequestSummary request={request} isSuccess={isSuccess} />
            <DetailList>
              <DetailItem name="Status">
                <StatusBadge request={request} />
              </DetailItem>
              <DetailItem name="Number">
                {formatPhoneNumber(request.counterparty.phone ?? "")}
              </DetailItem>
              <DetailItem name="Asked">{formatDateTime(request.created_at)}</DetailItem>
              <DetailItem name="Expires">
                {request.status === "pending" && formatDateTime(request.expires_at)}
              </DetailItem>
              <DetailItem name="Reference" copyText={request.reference}>
                {request.reference}
              </DetailItem>
              <DetailItem name="Payment">
                {request.transaction_id && (
                  <Link to={`/activity/${request.transaction_id}`}>See the receipt</Link>
                )}
              </DetailItem>
            </DetailList>
            {isSuccess ? (
              <DoneButton />
            ) : (
              request.status === "pending" && <RequestActions request={request} />
            )}
          </div>
        )}
      </QueryBoundary>
    </Screen>
  );
}

const UNPAYABLE_MESSAGES: Record<MoneyRequest["status"], string> = {
  pending: "This is your own request, so it’s for them to pay.",
  paid: "This request has been paid.",
  declined: "This request was declined, so there’s nothing to pay.",
  cancelled: "This request was cancelled, so there’s nothing to pay.",
  expired: "This request has expired, so there’s nothing to pay.",
};

export function RequestPaymentScreen({ id }: { id: string }) {
  return (
    <Screen title="Pay request" backPath={`/requests/${id}`}>
      <QueryBoundary query={useMoneyRequest(id)}>
        {(request) =>
          request.status === "pending" && request.direction === "incoming" ? (
            <CardsBoundary>
              {(cards) => <RequestPaymentForm request={request} cards={cards} />}
            </CardsBoundary>
          ) : (
            <div className="stack fill">
              <RequestSummary request={request} />
              <Notice>{UNPAYABLE_MESSAGES[request.status]}</Notice>
              <DoneButton />
            </div>
          )
        }
      </QueryBoundary>
    </Screen>
  );
}

function RequestPaymentForm({ request, cards }: { request: MoneyRequest; cards: Card[] }) {
  const fundedCard = cards.find(
    (card) => card.currency === request.currency && card.balance_minor >= request.amount_minor,
  );
  const [card, selectCard] = useSelectedCard(cards, fundedCard?.id);
  const quoteQuery = useQuote({
    request_id: request.id,
    card_id: card.id,
    currency: card.currency,
  });
  const counterparty = request.counterparty;
  const recipient = {
    name: getDisplayName(counterparty),
    detail: formatPhoneNumber(counterparty.phone ?? ""),
    avatar: <Avatar user={counterparty} isLarge />,
  };
  return (
    <QuotedPayment actionLabel="Pay" omittedSide="send" {...{ quoteQuery, card, recipient }}>
      <RequestSummary request={request} />
      <CardPicker label="From" cards={cards} card={card} onChange={selectCard} />
    </QuotedPayment>
  );
}
