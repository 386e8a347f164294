import { useState } from "react";
import type { Card } from "../api/queries";
import { CardPicker, CardsBoundary, useSelectedCard } from "../cards/CardPicker";
import { formatMinorUnits } from "../lib/format";
import { useOrder } from "../payments/intents";
import { AccountRestrictions } from "../profile/AccountRestrictions";
import { LimitAdvice } from "../profile/LimitAdvice";
import { AmountField, useAmount } from "../ui/AmountField";
import { Button } from "../ui/Button";
import { Form } from "../ui/Fields";
import { Screen } from "../ui/Screen";
import { ErrorNotice, Notice } from "../ui/States";
import { AccountReviewNotice } from "./AccountReviewNotice";
import { HistoryButton } from "./FundingHistory";
import { formatLastDigits, useRails } from "./rails";
import { useMethodPicker } from "./useMethodPicker";

export function NewWithdrawalScreen() {
  return (
    <Screen title="Withdraw" backPath="/" action={<HistoryButton direction="withdrawals" />}>
      <CardsBoundary>{(cards) => <WithdrawalForm cards={cards} />}</CardsBoundary>
    </Screen>
  );
}

function WithdrawalForm({ cards }: { cards: Card[] }) {
  const [card, selectCard] = useSelectedCard(cards);
  const { currency } = card;
  const amount = useAmount(currency);
  const { method, picker } = useMethodPicker("can_withdraw", currency);
  const isPaused = useRails().data?.some(
    (railChoice) => railChoice.rail === method?.rail && railChoice.is_paused,
  );
  const order = useOrder();
  const [submittedAmount, setSubmittedAmount] = useState<{
    amount_minor: number;
    currency: string;
  }>();
  const label = `Withdraw ${amount.minor ? formatMinorUnits(amount.minor, currency) : ""}`;

  function handleSubmit() {
    if (!amount.minor || !method) return;
    setSubmittedAmount({ amount_minor: amount.minor, currency });
    const body = { amount_minor: amount.minor, currency, card_id: card.id };
    order.submitOrder(
      { kind: "withdrawal", body: { ...body, payment_method_id: method.id } },
      `${label} to ${method.label} ${formatLastDigits(method)}`,
    );
  }
  return (
    <Form className="stack fill" onSubmit={handleSubmit}>
      <AccountRestrictions isOutgoingOnly />
      <AccountReviewNotice />
      <div className="panel amounts">
        <AmountField label="You withdraw" amount={amount} hasInitialFocus />
      </div>
      <CardPicker label="From" cards={cards} card={card} onChange={selectCard} />
      {picker}
      {isPaused && <Notice tone="warning">Withdrawals this way are paused right now.</Notice>}
      <ErrorNotice error={order.error} linkQuery={{ card: card.id }} />
      <LimitAdvice error={order.error} amount={submittedAmount} />
      <Button type="submit" isBusy={order.isBusy} disabled={!amount.minor || !method}>
        {label}
      </Button>
    </Form>
  );
}
