import { Undo2 } from "lucide-react";
import { useState } from "react";
import type { Schemas } from "../api/client";
import { type Card, useTransaction } from "../api/queries";
import { CardPicker, CardsBoundary, useSelectedCard } from "../cards/CardPicker";
import { ContactHeader } from "../contacts/ContactHeader";
import { formatMinorUnits } from "../lib/format";
import { AmountField, formatFieldAmount, useAmount } from "../ui/AmountField";
import { LinkButton } from "../ui/Button";
import { Avatar, getDisplayName, type UserSummary } from "../ui/Rows";
import { Screen } from "../ui/Screen";
import { EmptyState, QueryBoundary } from "../ui/States";
import { NoteField } from "./NoteField";
import { QuotedPayment, useQuote } from "./QuotedPayment";

export function RefundScreen({ id }: { id: string }) {
  return (
    <Screen title="Refund" backPath={`/activity/${id}`}>
      <QueryBoundary query={useTransaction(id)}>
        {(payment) => (
          <CardsBoundary>
            {(allCards) => {
              const cards = allCards.filter((card) => card.currency === payment.currency);
              return payment.refundable_minor && payment.counterparty && cards.length ? (
                <RefundForm payment={payment} payer={payment.counterparty} cards={cards} />
              ) : (
                <EmptyState
                  icon={Undo2}
                  title="This can’t be refunded"
                  action={
                    !cards.length && (
                      <LinkButton to={`/cards/new?currency=${payment.currency}`}>
                        Open a card
                      </LinkButton>
                    )
                  }
                >
                  {cards.length
                    ? "Nothing is left of it to return."
                    : `Open a ${payment.currency} card first.`}
                </EmptyState>
              );
            }}
          </CardsBoundary>
        )}
      </QueryBoundary>
    </Screen>
  );
}

type Props = { payment: Schemas["TransactionInFull"]; payer: UserSummary; cards: Card[] };

function RefundForm({ payment, payer, cards }: Props) {
  const { currency, refundable_minor: refundableMinor } = payment;
  const [card, selectCard] = useSelectedCard(cards, payment.card_id);
  const [note, setNote] = useState("");
  const amount = useAmount(currency, formatFieldAmount(refundableMinor, currency));
  const quoteQuery = useQuote(
    amount.minor
      ? { refund_of: payment.id, amount_minor: amount.minor, card_id: card.id }
      : undefined,
  );
  const recipient = { name: getDisplayName(payer), avatar: <Avatar user={payer} isLarge /> };
  return (
    <QuotedPayment
      actionLabel="Refund"
      omittedSide="receive"
      {...{ quoteQuery, card, note, recipient }}
    >
      <ContactHeader contact={payer} />
      <div className="panel amounts">
        <AmountField label="You refund" amount={amount} hasInitialFocus />
      </div>
      <small>
        Up to {formatMinorUnits(refundableMinor, currency)}.
        {payment.conversion && " It is converted back at today’s rate."}
      </small>
      <CardPicker label="From" cards={cards} card={card} onChange={selectCard} />
      <NoteField value={note} onChange={setNote} />
    </QuotedPayment>
  );
}
