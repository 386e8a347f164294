import { useState } from "react";
import type { Schemas } from "../api/client";
import { type Card, useContact } from "../api/queries";
import { CardPicker, CardsBoundary, useSelectedCard } from "../cards/CardPicker";
import { ContactHeader } from "../contacts/ContactHeader";
import { ContactSearchScreen } from "../contacts/ContactSearchScreen";
import { formatMinorUnits } from "../lib/format";
import { useOrder } from "../payments/intents";
import { NoteField } from "../payments/NoteField";
import { AmountField, useAmount } from "../ui/AmountField";
import { Button } from "../ui/Button";
import { Form } from "../ui/Fields";
import { Screen } from "../ui/Screen";
import { ErrorNotice, QueryBoundary } from "../ui/States";

export const PayerSearchScreen = () => (
  <ContactSearchScreen title="Request money" nextPath="/request" />
);

export function NewRequestScreen({ id }: { id: string }) {
  return (
    <Screen title="Request money" backPath="/request">
      <QueryBoundary query={useContact(id)}>
        {(contact) => (
          <CardsBoundary>
            {(cards) => <RequestForm contact={contact} cards={cards} />}
          </CardsBoundary>
        )}
      </QueryBoundary>
    </Screen>
  );
}

function RequestForm({ contact, cards }: { contact: Schemas["OtherUser"]; cards: Card[] }) {
  // A request specifies only a currency, and its payment credits the first card in that currency.
  const receivingCards = cards.filter(
    (card) => card === cards.find((candidate) => candidate.currency === card.currency),
  );
  const [card, selectCard] = useSelectedCard(receivingCards);
  const amount = useAmount(card.currency);
  const [note, setNote] = useState("");
  const order = useOrder();
  const label = amount.minor
    ? `Request ${formatMinorUnits(amount.minor, card.currency)}`
    : "Request";
  function handleSubmit() {
    if (!amount.minor) return;
    const body = { from: contact.id, amount_minor: amount.minor, currency: card.currency, note };
    order.submitOrder({ kind: "request", body }, `${label} from ${contact.name}`);
  }
  return (
    <Form className="stack fill" onSubmit={handleSubmit}>
      <ContactHeader contact={contact} />
      <div className="panel amounts">
        <AmountField label="You get" amount={amount} hasInitialFocus />
      </div>
      <CardPicker label="Into" cards={receivingCards} card={card} onChange={selectCard} />
      <NoteField value={note} onChange={setNote} />
      <ErrorNotice error={order.error} />
      <Button type="submit" isBusy={order.isBusy} disabled={!amount.minor}>
        {label}
      </Button>
    </Form>
  );
}
