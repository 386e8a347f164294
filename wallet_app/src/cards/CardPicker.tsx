import { type ReactNode, useState } from "react";
import { useSearchParams } from "wouter";
import { type Card, getCardLabel, useCards } from "../api/queries";
import { formatDate, formatMinorUnits } from "../lib/format";
import { Picker } from "../ui/Fields";
import { QueryBoundary } from "../ui/States";
import { CardAvatar } from "./CardFace";

export function CardsBoundary({ children }: { children: (cards: Card[]) => ReactNode }) {
  return <QueryBoundary query={useCards()}>{children}</QueryBoundary>;
}

/**
 * Selects one of the non-empty `cards`. The default is the query parameter `name`, then `preferredId`, then the
 * first.
 */
export function useSelectedCard(cards: Card[], preferredId?: string, name = "card") {
  const [query] = useSearchParams();
  const [id, selectCard] = useState(query.get(name) ?? preferredId);
  return [cards.find((card) => card.id === id) ?? (cards[0] as Card), selectCard] as const;
}

type Props = { label: string; cards: Card[]; card: Card; onChange: (id: string) => void };

export function CardPicker({ label, cards, card, onChange }: Props) {
  const options = cards.map((option) => ({
    id: option.id,
    avatar: <CardAvatar card={option} />,
    title: getCardLabel(option),
    detail: option.closed_at
      ? `${option.currency}, closed ${formatDate(option.closed_at)}`
      : `${formatMinorUnits(option.balance_minor, option.currency)} available`,
  }));
  return <Picker label={label} value={card.id} options={options} onChange={onChange} />;
}
