import { useState } from "react";
import { apiHooks, type Schemas } from "../api/client";
import { type Card, useContact } from "../api/queries";
import { CardPicker, CardsBoundary, useSelectedCard } from "../cards/CardPicker";
import { ContactHeader } from "../contacts/ContactHeader";
import { ContactSearchScreen } from "../contacts/ContactSearchScreen";
import { formatPhoneNumber } from "../lib/format";
import { Avatar } from "../ui/Rows";
import { Screen } from "../ui/Screen";
import { QueryBoundary } from "../ui/States";
import { NoteField } from "./NoteField";
import { QuotedPayment } from "./QuotedPayment";
import { useConversionFields } from "./useConversionFields";

export const RecipientSearchScreen = () => (
  <ContactSearchScreen title="Send money" nextPath="/send" />
);

export function SendScreen({ id }: { id: string }) {
  const currenciesQuery = apiHooks.useQuery(
    "get",
    "/v1/people/{person_id}/currencies",
    { params: { path: { person_id: id } } },
    { select: (list) => list.data.map(({ code }) => code) },
  );
  return (
    <Screen title="Send money" backPath="/send">
      <QueryBoundary query={useContact(id)}>
        {(contact) => (
          <QueryBoundary query={currenciesQuery}>
            {(currencies) => (
              <CardsBoundary>
                {(cards) => <SendForm {...{ contact, cards, currencies }} />}
              </CardsBoundary>
            )}
          </QueryBoundary>
        )}
      </QueryBoundary>
    </Screen>
  );
}

type Props = { contact: Schemas["OtherUser"]; cards: Card[]; currencies: string[] };

function SendForm({ contact, cards, currencies }: Props) {
  const [card, selectCard] = useSelectedCard(cards);
  const [note, setNote] = useState("");
  const labels = { send: "You send", receive: "They get" };
  const { quoteQuery, fields } = useConversionFields(card, { to: contact.id }, currencies, labels);
  const recipient = {
    name: contact.name,
    detail: formatPhoneNumber(contact.phone),
    avatar: <Avatar user={contact} isLarge />,
  };
  return (
    <QuotedPayment actionLabel="Send" {...{ quoteQuery, card, note, recipient }}>
      <ContactHeader contact={contact} />
      {fields}
      <CardPicker label="From" cards={cards} card={card} onChange={selectCard} />
      <NoteField value={note} onChange={setNote} />
    </QuotedPayment>
  );
}
