import { WalletCards } from "lucide-react";
import { Link } from "wouter";
import { isApiError } from "../api/errors";
import type { Card } from "../api/queries";
import { CardAvatar } from "../cards/CardFace";
import { CardPicker, CardsBoundary, useSelectedCard } from "../cards/CardPicker";
import { LinkButton } from "../ui/Button";
import { Screen } from "../ui/Screen";
import { EmptyState, Notice } from "../ui/States";
import { QuotedPayment } from "./QuotedPayment";
import { useConversionFields } from "./useConversionFields";

export function MoveScreen() {
  return (
    <Screen title="Move money" backPath="/cards">
      <CardsBoundary>
        {(cards) =>
          cards.length > 1 ? (
            <MoveForm cards={cards} />
          ) : (
            <EmptyState
              icon={WalletCards}
              title="You have one card"
              action={<LinkButton to="/cards/new">Open another</LinkButton>}
            >
              With a second, you can set money aside or hold another currency.
            </EmptyState>
          )
        }
      </CardsBoundary>
    </Screen>
  );
}

function MoveForm({ cards }: { cards: Card[] }) {
  const [card, selectSource] = useSelectedCard(cards);
  const otherCards = cards.filter((other) => other.id !== card.id);
  const [target, selectTarget] = useSelectedCard(otherCards, undefined, "to");
  const labels = { send: "You move", receive: "Arrives" };
  const { quoteQuery, fields } = useConversionFields(
    card,
    { to_card_id: target.id },
    [target.currency],
    labels,
  );
  const recipient = { name: target.name, avatar: <CardAvatar card={target} isLarge /> };
  return (
    <QuotedPayment actionLabel="Move" {...{ quoteQuery, card, recipient }}>
      {fields}
      {isApiError(quoteQuery.error, "amount_too_small") &&
        quoteQuery.order?.amount_minor === card.balance_minor && (
          <Notice>
            To close {card.name}, you can{" "}
            <Link to={`/cards/${card.id}?close`}>give up what’s left</Link>.
          </Notice>
        )}
      <CardPicker label="From" cards={cards} card={card} onChange={selectSource} />
      <CardPicker label="To" cards={otherCards} card={target} onChange={selectTarget} />
    </QuotedPayment>
  );
}
