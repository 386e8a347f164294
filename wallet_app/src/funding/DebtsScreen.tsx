import { CircleCheck } from "lucide-react";
import { Link } from "wouter";
import { apiHooks, PAGINATION_OPTIONS } from "../api/client";
import { useCards } from "../api/queries";
import { formatMinorUnits, formatMoney } from "../lib/format";
import { useOrder } from "../payments/intents";
import { Button, LinkButton } from "../ui/Button";
import { DetailItem, DetailList } from "../ui/Rows";
import { Screen } from "../ui/Screen";
import { EmptyState, ErrorNotice, InfiniteList } from "../ui/States";
import { type Debt, DebtBadge, describeDebtSource } from "./debts";
import { describeReason } from "./fundingStatus";

export function DebtsScreen() {
  return (
    <Screen title="What you owe" backPath="/">
      <p className="muted">
        A deposit that is returned after you spent it leaves a debt. Money that you add in the same
        currency repays it.
      </p>
      <InfiniteList
        query={apiHooks.useInfiniteQuery("get", "/v1/debts", {}, PAGINATION_OPTIONS)}
        empty={<EmptyState icon={CircleCheck} title="You owe nothing" />}
      >
        {(debts) =>
          debts.map((debt) => (
            <div key={debt.id} className="stack">
              <DetailList>
                <DetailItem name="Debt">{formatMoney(debt)}</DetailItem>
                <DetailItem name="Status">
                  <DebtBadge debt={debt} />
                </DetailItem>
                <DetailItem name="From">
                  <Link to={`/${debt.funding_direction}s/${debt.funding_id}`}>
                    {describeDebtSource(debt)}
                  </Link>
                </DetailItem>
                <DetailItem name="Reason">{describeReason(debt.reason)}</DetailItem>
                <DetailItem name="Reference" copyText={debt.reference}>
                  {debt.reference}
                </DetailItem>
              </DetailList>
              {debt.outstanding_minor > 0 && <RepaymentActions debt={debt} />}
            </div>
          ))
        }
      </InfiniteList>
    </Screen>
  );
}

function RepaymentActions({ debt }: { debt: Debt }) {
  const order = useOrder();
  const cards = useCards().data;
  if (!cards) return null;
  const { currency, outstanding_minor: outstandingMinor } = debt;
  const debtCard = cards
    .filter((card) => card.currency === currency)
    .sort((first, second) => second.balance_minor - first.balance_minor)[0];
  if (!debtCard) {
    return (
      <LinkButton to={`/cards/new?currency=${currency}`}>{`Open a ${currency} card`}</LinkButton>
    );
  }
  const amount_minor = Math.min(outstandingMinor, debtCard.balance_minor);
  const label = `Repay ${formatMinorUnits(amount_minor, currency)}`;
  const fundedCard = cards.find((card) => card.balance_minor > 0);
  return (
    <>
      <ErrorNotice error={order.error} linkQuery={{ card: debtCard.id }} />
      {amount_minor ? (
        <Button
          isBusy={order.isBusy}
          onClick={() =>
            order.submitOrder({ kind: "repayment", id: debt.id, body: { amount_minor } }, label)
          }
        >
          {label}
        </Button>
      ) : (
        <div className="buttons">
          {fundedCard && (
            <LinkButton variant="soft" to={`/move?card=${fundedCard.id}&to=${debtCard.id}`}>
              Move money
            </LinkButton>
          )}
          <LinkButton to={`/add?card=${debtCard.id}&amount_minor=${outstandingMinor}`}>
            Add money
          </LinkButton>
        </div>
      )}
    </>
  );
}
