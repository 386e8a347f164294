import { useState } from "react";
import { apiHooks } from "../api/client";
import { getCardLabel, useAnyCard } from "../api/queries";
import { formatDateTime, formatMinorUnits, formatMoney } from "../lib/format";
import { AccountRestrictions } from "../profile/AccountRestrictions";
import { Button } from "../ui/Button";
import { DetailItem, DetailList, IconAvatar } from "../ui/Rows";
import { Hero, Screen } from "../ui/Screen";
import { ConfirmationSheet } from "../ui/Sheet";
import { QueryBoundary } from "../ui/States";
import { DoneButton, SuccessAvatar } from "../ui/Success";
import { AccountReviewNotice } from "./AccountReviewNotice";
import { DepositInstructions } from "./DepositInstructions";
import { FundingBadge } from "./FundingHistory";
import {
  describeReason,
  getDisplayedMinor,
  getFundingStatus,
  isAwaitingPayment,
  isInProgress,
} from "./fundingStatus";
import { formatHoldPeriod } from "./Holds";
import { type Direction, type Funding, formatLastDigits, METHOD_KINDS, RAILS } from "./rails";

// A partial payment or a deferral sends no live event, and the live socket may be disconnected.
const POLL_INTERVAL_MS = 5000;
const POLLING_OPTIONS = {
  staleTime: 0,
  refetchInterval: ({ state }: { state: { data?: Funding } }) =>
    state.data && (isInProgress(state.data) || state.data.held_minor) ? POLL_INTERVAL_MS : false,
};

export function DepositScreen({ id }: { id: string }) {
  const init = { params: { path: { deposit_id: id } } };
  const cancelMutation = apiHooks.useMutation("post", "/v1/deposits/{deposit_id}/cancel");
  return (
    <Screen title="Deposit" backPath="/deposits">
      <QueryBoundary
        query={apiHooks.useQuery("get", "/v1/deposits/{deposit_id}", init, POLLING_OPTIONS)}
      >
        {(funding) => (
          <FundingProgress
            funding={funding}
            direction="deposits"
            mutation={cancelMutation}
            onCancel={(onSuccess) => cancelMutation.mutate(init, { onSuccess })}
          />
        )}
      </QueryBoundary>
    </Screen>
  );
}

export function WithdrawalScreen({ id }: { id: string }) {
  const init = { params: { path: { withdrawal_id: id } } };
  const cancelMutation = apiHooks.useMutation("post", "/v1/withdrawals/{withdrawal_id}/cancel");
  return (
    <Screen title="Withdrawal" backPath="/withdrawals">
      <QueryBoundary
        query={apiHooks.useQuery("get", "/v1/withdrawals/{withdrawal_id}", init, POLLING_OPTIONS)}
      >
        {(funding) => (
          <FundingProgress
            funding={funding}
            direction="withdrawals"
            mutation={cancelMutation}
            onCancel={(onSuccess) => cancelMutation.mutate(init, { onSuccess })}
          />
        )}
      </QueryBoundary>
    </Screen>
  );
}

type Props = {
  funding: Funding;
  direction: Direction;
  mutation: { isPending: boolean; error: Error | null };
  onCancel: (onSuccess: () => void) => void;
};

function FundingProgress({ funding, direction, mutation, onCancel }: Props) {
  const [isConfirming, setConfirming] = useState(false);
  const card = useAnyCard(funding.card_id);
  const status = getFundingStatus(funding, direction);
  const displayedMinor = getDisplayedMinor(funding);
  const needsPayment = isAwaitingPayment(funding);
  const method = funding.payment_method;
  const noun = direction === "deposits" ? "deposit" : "withdrawal";
  return (
    <div className="stack fill">
      <Hero
        avatar={
          status.tone === "success" ? (
            <SuccessAvatar />
          ) : (
            needsPayment || <IconAvatar icon={RAILS[funding.rail].icon} tone="info" isLarge />
          )
        }
        headline={formatMinorUnits(displayedMinor, funding.currency)}
      >
        <p role="status">{status.message}</p>
      </Hero>
      {funding.deferral_reason && direction === "withdrawals" && (
        <AccountRestrictions isOutgoingOnly />
      )}
      {funding.deferral_reason === "review" && <AccountReviewNotice />}
      {needsPayment && <DepositInstructions deposit={funding} />}
      <DetailList>
        <DetailItem name="Status">
          <FundingBadge funding={funding} direction={direction} />
        </DetailItem>
        <DetailItem name="Reason">{describeReason(funding.reason)}</DetailItem>
        <DetailItem name="Asked for">
          {displayedMinor !== funding.amount_minor && formatMoney(funding)}
        </DetailItem>
        <DetailItem name="Taken back">
          {funding.status === "settled" &&
            funding.returned_minor &&
            formatMinorUnits(funding.returned_minor, funding.currency)}
        </DetailItem>
        <DetailItem name="By">
          {method ? METHOD_KINDS[method.kind].name : RAILS[funding.rail].name}
        </DetailItem>
        <DetailItem name="Number">{method && formatLastDigits(method)}</DetailItem>
        <DetailItem name="Card">{card && getCardLabel(card)}</DetailItem>
        <DetailItem name="Started">{formatDateTime(funding.created_at)}</DetailItem>
        <DetailItem name="Held on arrival for">
          {isInProgress(funding) && funding.hold_seconds && formatHoldPeriod(funding.hold_seconds)}
        </DetailItem>
        <DetailItem name="Reference" copyText={funding.reference}>
          {!(needsPayment && funding.rail === "bank") && funding.reference}
        </DetailItem>
        <DetailItem name="Pay by">
          {needsPayment && funding.expires_at && formatDateTime(funding.expires_at)}
        </DetailItem>
      </DetailList>
      <div className="buttons">
        {funding.can_cancel && (
          <Button variant="soft" onClick={() => setConfirming(true)}>
            Cancel
          </Button>
        )}
        <DoneButton />
      </div>
      {isConfirming && (
        <ConfirmationSheet
          title={`Cancel this ${noun}?`}
          confirmLabel={`Cancel ${noun}`}
          dismissLabel="Keep it"
          mutation={mutation}
          onConfirm={() => onCancel(() => setConfirming(false))}
          onClose={() => setConfirming(false)}
        >
          {direction === "withdrawals"
            ? `${formatMoney(funding)} goes back on your card.`
            : funding.instructions
              ? "If you’ve already sent the money, keep this deposit: cancelling doesn’t stop your payment."
              : `We won’t collect ${formatMoney(funding)}.`}
        </ConfirmationSheet>
      )}
    </div>
  );
}
