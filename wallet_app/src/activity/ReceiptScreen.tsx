import { ArrowUpRight, Undo2 } from "lucide-react";
import { Link } from "wouter";
import type { Schemas } from "../api/client";
import { getCardLabel, useAnyCard, useTransaction } from "../api/queries";
import {
  formatDateTime,
  formatMinorUnits,
  formatMoney,
  formatPhoneNumber,
  formatSignedMoney,
} from "../lib/format";
import { ConversionDetails } from "../payments/ConversionDetails";
import { LinkButton } from "../ui/Button";
import { DetailItem, DetailList, getDisplayName } from "../ui/Rows";
import { Hero, Screen } from "../ui/Screen";
import { QueryBoundary } from "../ui/States";
import { DoneButton, SuccessAvatar, useIsSuccessScreen } from "../ui/Success";
import { getTypeLabel, TRANSACTION_TYPES, TransactionAvatar } from "./transactionTypes";

export function ReceiptScreen({ id }: { id: string }) {
  const query = useTransaction(id);
  const isSuccess = useIsSuccessScreen();
  return (
    <Screen title={isSuccess ? "All done" : "Transaction"} backPath="/activity">
      <QueryBoundary query={query}>
        {(transaction) => <ReceiptDetails transaction={transaction} isSuccess={isSuccess} />}
      </QueryBoundary>
    </Screen>
  );
}

function ReceiptDetails({
  transaction,
  isSuccess,
}: {
  transaction: Schemas["TransactionInFull"];
  isSuccess: boolean;
}) {
  const card = useAnyCard(transaction.card_id);
  const targetCard = useAnyCard(transaction.to_card_id);
  const { counterparty, conversion } = transaction;
  const isCredit = transaction.amount_minor > 0;
  const absoluteAmount = {
    currency: transaction.currency,
    amount_minor: Math.abs(transaction.amount_minor),
  };
  return (
    <div className="stack fill">
      <Hero
        avatar={
          isSuccess ? <SuccessAvatar /> : <TransactionAvatar transaction={transaction} isLarge />
        }
        headline={isSuccess ? formatMoney(absoluteAmount) : formatSignedMoney(transaction)}
        tone={isCredit ? "credit" : undefined}
      >
        <p>
          {transaction.to_card_id
            ? `Moved to ${targetCard?.name ?? "your card"}`
            : getTypeLabel(transaction)}
          {counterparty &&
            (isCredit ? (transaction.type === "request" ? " by " : " from ") : " to ")}
          {counterparty &&
            (counterparty.name ? (
              <Link to={`/people/${counterparty.id}`}>
                <bdi>{counterparty.name}</bdi>
              </Link>
            ) : (
              getDisplayName(counterparty)
            ))}
        </p>
        {transaction.note && <q dir="auto">{transaction.note}</q>}
      </Hero>
      {conversion && (
        <DetailList>
          <DetailItem name="Sent">{formatMoney(conversion.send)}</DetailItem>
          <ConversionDetails conversion={conversion} />
          <DetailItem name="Arrived">{formatMoney(conversion.receive)}</DetailItem>
        </DetailList>
      )}
      <DetailList>
        <DetailItem name="Number">{formatPhoneNumber(counterparty?.phone ?? "")}</DetailItem>
        <DetailItem name="When">{formatDateTime(transaction.created_at)}</DetailItem>
        <DetailItem name="Type">{TRANSACTION_TYPES[transaction.type].name}</DetailItem>
        <DetailItem name="Card">
          {card && <Link to={`/cards/${card.id}`}>{getCardLabel(card)}</Link>}
        </DetailItem>
        <DetailItem name="Balance after">
          {formatMinorUnits(transaction.balance_after_minor, transaction.currency)}
        </DetailItem>
        <DetailItem name="Refunded">
          {transaction.refunded_minor > 0 && (
            <Link to={`/activity/${transaction.refund_ids.at(-1)}`}>
              {formatMinorUnits(transaction.refunded_minor, transaction.currency)}
            </Link>
          )}
        </DetailItem>
        <DetailItem name="Undoes">
          {transaction.original_id && (
            <Link to={`/activity/${transaction.original_id}`}>The original payment</Link>
          )}
        </DetailItem>
        <DetailItem name="Pays">
          {transaction.request_id && (
            <Link to={`/requests/${transaction.request_id}`}>A request</Link>
          )}
        </DetailItem>
        <DetailItem name="Details">
          {transaction.funding_id && (
            <Link
              to={`/${transaction.type.startsWith("withdrawal") ? "withdrawals" : "deposits"}/${transaction.funding_id}`}
            >
              See its progress
            </Link>
          )}
        </DetailItem>
        <DetailItem name="Reference" copyText={transaction.reference}>
          {transaction.reference}
        </DetailItem>
      </DetailList>
      {isSuccess ? (
        <DoneButton />
      ) : (
        counterparty?.name && (
          <div className="buttons">
            {transaction.refundable_minor > 0 && (
              <LinkButton variant="soft" icon={Undo2} to={`/activity/${transaction.id}/refund`}>
                Refund
              </LinkButton>
            )}
            <LinkButton icon={ArrowUpRight} to={`/send/${counterparty.id}`}>
              {isCredit ? "Send money" : "Send again"}
            </LinkButton>
          </div>
        )
      )}
    </div>
  );
}
