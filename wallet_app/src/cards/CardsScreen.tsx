import { ArrowLeftRight, FileText, Landmark } from "lucide-react";
import { useState } from "react";
import { useSearchParams } from "wouter";
import { apiHooks } from "../api/client";
import { type Card, useClosedCards, useCurrencies } from "../api/queries";
import { formatDate } from "../lib/format";
import { replaceRoute } from "../lib/navigation";
import { Button } from "../ui/Button";
import { Form, SelectField, TextField } from "../ui/Fields";
import { IconAvatar, Row, RowList } from "../ui/Rows";
import { Screen, Section } from "../ui/Screen";
import { ErrorNotice } from "../ui/States";
import { CardAvatar, CardFace, CardList } from "./CardFace";
import { CardsBoundary } from "./CardPicker";

export function CardsScreen() {
  return (
    <Screen title="Cards" isWide>
      <CardList layout="grid" />
      <RowList>
        <Row
          to="/move"
          avatar={<IconAvatar icon={ArrowLeftRight} />}
          title="Move money"
          detail="Between your cards, in any currency"
        />
        <Row
          to="/statements"
          avatar={<IconAvatar icon={FileText} />}
          title="Statements"
          detail="Each month, as PDF or CSV"
        />
        <Row
          to="/methods"
          avatar={<IconAvatar icon={Landmark} />}
          title="Payment methods"
          detail="Your bank accounts and debit cards"
        />
      </RowList>
      <ClosedCards />
    </Screen>
  );
}

function ClosedCards() {
  const cards = useClosedCards().data;
  if (!cards?.length) return null;
  return (
    <Section title="Closed cards">
      <RowList>
        {cards.map((card) => (
          <Row
            key={card.id}
            to={`/cards/${card.id}`}
            avatar={<CardAvatar card={card} />}
            title={card.name}
            detail={card.closed_at && `Closed ${formatDate(card.closed_at)}`}
          />
        ))}
      </RowList>
    </Section>
  );
}

export function NewCardScreen() {
  return (
    <Screen title="Open a card" backPath="/cards">
      <CardsBoundary>{([primary]) => primary && <NewCardForm primary={primary} />}</CardsBoundary>
    </Screen>
  );
}

function NewCardForm({ primary }: { primary: Card }) {
  const [query] = useSearchParams();
  const [selectedCurrency, setCurrency] = useState(query.get("currency"));
  const [name, setName] = useState("");
  const currencies = useCurrencies().data?.data.filter((entry) => entry.is_served) ?? [];
  const currency =
    currencies.find(({ code }) => code === selectedCurrency)?.code ?? primary.currency;
  const createMutation = apiHooks.useMutation("post", "/v1/cards", {
    onSuccess: (card) => replaceRoute(`/cards/${card.id}`),
  });
  const body = { currency, name: name.trim() || currency };
  const preview = { ...primary, ...body, balance_minor: 0, is_primary: false, created_at: "9999" };
  return (
    <Form className="stack fill" onSubmit={() => createMutation.mutate({ body })}>
      <CardFace card={preview} />
      <SelectField
        label="Currency"
        hint="It can’t be changed later."
        value={currency}
        onChange={setCurrency}
        options={currencies.map(({ code, name }) => [code, `${code} · ${name}`])}
      />
      <TextField label="Name" placeholder="Travel" maxLength={40} value={name} onChange={setName} />
      <ErrorNotice error={createMutation.error} />
      <Button type="submit" isBusy={createMutation.isPending}>
        Open card
      </Button>
    </Form>
  );
}
