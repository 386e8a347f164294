import { Plus } from "lucide-react";
import { Link } from "wouter";
import { type Card, useCards } from "../api/queries";
import { formatMinorUnits, getCurrencySymbol } from "../lib/format";
import { ErrorState } from "../ui/States";

export const CARDS_MAX = 3;

/** Assigns each open card a distinct color class, in creation order. */
function useColorClass(card: Card) {
  const olderCards = useCards().data?.filter((other) => other.created_at < card.created_at);
  return card.closed_at ? "color-closed" : `color-${(olderCards?.length ?? 0) % CARDS_MAX}`;
}

export function CardAvatar({ card, isLarge }: { card: Card; isLarge?: boolean }) {
  const symbol = getCurrencySymbol(card.currency);
  return (
    <span
      className={`avatar currency ${useColorClass(card)}${isLarge ? " large" : ""}`}
      data-long={symbol.length > 2 || undefined}
      aria-hidden
    >
      {symbol}
    </span>
  );
}

export function CardFace({ card }: { card: Card }) {
  const balance = formatMinorUnits(card.balance_minor, card.currency);
  return (
    <div className={`card ${useColorClass(card)}`}>
      <div>
        <bdi>{card.name}</bdi>
        <span className="chip">{card.currency}</span>
      </div>
      <small>{card.closed_at ? "Closed" : card.is_primary ? "Primary card" : "Balance"}</small>
      <strong key={balance} data-long={balance.length > 12 || undefined}>
        {balance}
      </strong>
    </div>
  );
}

/** Lists the open cards, with a link to create one if there are fewer than `CARDS_MAX`. */
export function CardList({ layout }: { layout: "row" | "grid" }) {
  const { data: cards, error, refetch } = useCards();
  if (!cards && error) return <ErrorState error={error} onRetry={refetch} />;
  return (
    <ul className={`card-list as-${layout}`} aria-label="Your cards">
      {cards?.map((card) => (
        <li key={card.id}>
          <Link to={`/cards/${card.id}`}>
            <CardFace card={card} />
          </Link>
        </li>
      ))}
      {!cards && (
        <li>
          <div className="card loading" role="status" aria-label="Loading" />
        </li>
      )}
      {cards && cards.length < CARDS_MAX && (
        <li>
          <Link to="/cards/new" className="card new-card">
            <Plus />
            Open a card
            <small>In any currency</small>
          </Link>
        </li>
      )}
    </ul>
  );
}
