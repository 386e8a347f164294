import { useState } from "react";
import { Link, useSearchParams } from "wouter";
import type { Schemas } from "../api/client";
import type { Card } from "../api/queries";
import { CardPicker, CardsBoundary, useSelectedCard } from "../cards/CardPicker";
import { formatMinorUnits } from "../lib/format";
import { useOrder } from "../payments/intents";
import { AccountRestrictions } from "../profile/AccountRestrictions";
import { AmountField, formatFieldAmount, useAmount } from "../ui/AmountField";
import { Button } from "../ui/Button";
import { Form } from "../ui/Fields";
import { IconAvatar, RowContent } from "../ui/Rows";
import { Screen } from "../ui/Screen";
import { ErrorNotice, Notice, QueryBoundary } from "../ui/States";
import { DebitAuthorizationSheet, useNeedsAuthorization } from "./DebitAuthorization";
import { HistoryButton } from "./FundingHistory";
import { HoldNotice } from "./Holds";
import { RAILS, useRails } from "./rails";
import { useMethodPicker } from "./useMethodPicker";

const ARRIVAL_TIMES: Record<string, string> = {
  card: "A card deposit arrives the next banking day.",
  us_bank: "A bank debit arrives in 2 to 3 banking days.",
};

export function NewDepositScreen() {
  return (
    <Screen title="Add money" backPath="/" action={<HistoryButton direction="deposits" />}>
      <QueryBoundary query={useRails()}>
        {(rails) => (
          <CardsBoundary>{(cards) => <DepositForm cards={cards} rails={rails} />}</CardsBoundary>
        )}
      </QueryBoundary>
    </Screen>
  );
}

function DepositForm({ cards, rails }: { cards: Card[]; rails: Schemas["RailChoice"][] }) {
  const [card, selectCard] = useSelectedCard(cards);
  const { currency } = card;
  const [query] = useSearchParams();
  const suggestedMinor = Number(/^\d{1,15}$/.exec(query.get("amount_minor") ?? "")?.[0]);
  const amount = useAmount(
    currency,
    suggestedMinor ? formatFieldAmount(suggestedMinor, currency) : "",
  );
  const [selectedRail, selectRail] = useState<string>();
  const depositRails = rails.filter(
    (railChoice) => railChoice.currency === currency && railChoice.can_deposit,
  );
  const activeRails = depositRails.filter((railChoice) => !railChoice.is_paused);
  const rail = (
    activeRails.find((railChoice) => railChoice.rail === selectedRail) ?? activeRails[0]
  )?.rail;
  const { method, picker } = useMethodPicker("can_deposit", currency);
  const requiresMethod = rail === "moov";
  const needsAuthorization = useNeedsAuthorization(requiresMethod ? method : undefined);
  const [isAuthorizing, setAuthorizing] = useState(false);
  const order = useOrder();
  const summary = `Add ${amount.minor ? formatMinorUnits(amount.minor, currency) : "money"}`;

  function handleSubmit() {
    if (!amount.minor) return;
    if (needsAuthorization) return setAuthorizing(true);
    const body = { amount_minor: amount.minor, currency, card_id: card.id, rail };
    const payment_method_id = requiresMethod ? method?.id : undefined;
    order.submitOrder({ kind: "deposit", body: { ...body, payment_method_id } }, summary);
  }
  return (
    <Form className="stack fill" onSubmit={handleSubmit}>
      <AccountRestrictions />
      <div className="panel amounts">
        <AmountField label="You add" amount={amount} hasInitialFocus />
      </div>
      <CardPicker label="Into" cards={cards} card={card} onChange={selectCard} />
      {depositRails.length ? (
        <fieldset className="panel rows" aria-label="How to pay">
          {depositRails.map((railChoice) => (
            <label key={railChoice.rail} className="row">
              <RowContent
                avatar={<IconAvatar icon={RAILS[railChoice.rail].icon} />}
                title={RAILS[railChoice.rail].name}
                detail={
                  railChoice.is_paused ? "Paused right now" : RAILS[railChoice.rail].description
                }
              />
              <input
                type="radio"
                name="rail"
                disabled={railChoice.is_paused}
                checked={railChoice.rail === rail}
                onChange={() => selectRail(railChoice.rail)}
              />
            </label>
          ))}
        </fieldset>
      ) : (
        <Notice>
          There’s no way to add {currency} yet. Add to another card, then{" "}
          <Link to="/move">move it</Link>.
        </Notice>
      )}
      {requiresMethod && picker}
      {requiresMethod && method && <small>{ARRIVAL_TIMES[method.kind]}</small>}
      {isAuthorizing && method && (
        <DebitAuthorizationSheet method={method} onClose={() => setAuthorizing(false)} />
      )}
      <HoldNotice
        seconds={depositRails.find((railChoice) => railChoice.rail === rail)?.hold_seconds}
      />
      <ErrorNotice error={order.error} />
      <Button
        type="submit"
        isBusy={order.isBusy}
        disabled={!amount.minor || !rail || (requiresMethod && !method)}
      >
        {requiresMethod && !needsAuthorization ? summary : "Continue"}
      </Button>
    </Form>
  );
}
