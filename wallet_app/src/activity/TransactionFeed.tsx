import { ReceiptText } from "lucide-react";
import { apiHooks, PAGINATION_OPTIONS } from "../api/client";
import { getCardLabel, useAnyCard } from "../api/queries";
import { useAmbiguousNames } from "../contacts/useAmbiguousNames";
import { DebtActivityRow, useDebts } from "../funding/debts";
import { formatMoney, formatRelativeDate, formatSignedMoney, formatTime } from "../lib/format";
import { getDisplayName, Row, RowList } from "../ui/Rows";
import { EmptyState, InfiniteList } from "../ui/States";
import { type FeedItem, type Filters, isDebt, mergeDebts } from "./feedItems";
import { getTypeLabel, type Transaction, TransactionAvatar } from "./transactionTypes";

function TransactionRow({
  transaction,
  timeLabel,
  isNameAmbiguous,
}: {
  transaction: Transaction;
  timeLabel: string;
  isNameAmbiguous: boolean;
}) {
  const card = useAnyCard(transaction.card_id);
  const isCredit = transaction.amount_minor > 0;
  const counterAmount = transaction.conversion?.[isCredit ? "send" : "receive"];
  const detailParts = transaction.counterparty
    ? [getTypeLabel(transaction), transaction.note]
    : [transaction.note ?? (card && getCardLabel(card))];
  return (
    <Row
      to={`/activity/${transaction.id}`}
      avatar={<TransactionAvatar transaction={transaction} />}
      title={
        transaction.counterparty
          ? getDisplayName(transaction.counterparty)
          : getTypeLabel(transaction)
      }
      phone={isNameAmbiguous ? transaction.counterparty?.phone : undefined}
      detail={<bdi>{detailParts.filter(Boolean).join(" · ")}</bdi>}
      trailing={
        <>
          <strong className={isCredit ? "credit" : undefined}>
            {formatSignedMoney(transaction)}
          </strong>
          <small>{counterAmount ? formatMoney(counterAmount) : timeLabel}</small>
        </>
      }
    />
  );
}

export function FeedList(props: { items: FeedItem[]; formatTimeLabel: (time: string) => string }) {
  const hasAmbiguousName = useAmbiguousNames(
    props.items.map((item) => (isDebt(item) ? null : item.counterparty)),
  );
  return (
    <RowList>
      {props.items.map((item) =>
        isDebt(item) ? (
          <DebtActivityRow key={item.id} debt={item} />
        ) : (
          <TransactionRow
            key={item.sequence}
            transaction={item}
            timeLabel={props.formatTimeLabel(item.created_at)}
            isNameAmbiguous={hasAmbiguousName(item.counterparty)}
          />
        ),
      )}
    </RowList>
  );
}

/** An infinite list of transactions and debts, grouped by day. */
export function TransactionFeed({ filters, empty }: { filters: Filters; empty: string }) {
  const params = { query: { ...filters, limit: 30 } };
  const query = apiHooks.useInfiniteQuery(
    "get",
    "/v1/transactions",
    { params },
    PAGINATION_OPTIONS,
  );
  const debts = useDebts();
  const renderDays = (transactions: Transaction[]) => {
    const items = mergeDebts(transactions, debts, filters, query.hasNextPage);
    return [...Map.groupBy(items, (item) => formatRelativeDate(item.created_at))].map(
      ([day, dayItems]) => (
        <div key={day} className="section day">
          <h2>{day}</h2>
          <FeedList items={dayItems} formatTimeLabel={formatTime} />
        </div>
      ),
    );
  };
  const debtOnlyDays = renderDays([]);
  return debtOnlyDays.length && query.data?.pages.every((page) => !page.data.length) ? (
    debtOnlyDays
  ) : (
    <InfiniteList
      query={query}
      empty={
        <EmptyState icon={ReceiptText} title="Nothing to show">
          {empty}
        </EmptyState>
      }
    >
      {renderDays}
    </InfiniteList>
  );
}
