import { apiHooks, type Schemas } from "../api/client";
import { useAmbiguousNames } from "../contacts/useAmbiguousNames";
import { formatMoney } from "../lib/format";
import { Button, LinkButton } from "../ui/Button";
import { Avatar, Badge, getDisplayName, Row } from "../ui/Rows";
import { ErrorNotice } from "../ui/States";
import { showToast } from "../ui/Toasts";

export type MoneyRequest = Schemas["MoneyRequestInFull"];

const STATUSES: Record<MoneyRequest["status"], { name: string; tone?: string }> = {
  pending: { name: "Waiting", tone: "warning" },
  paid: { name: "Paid", tone: "success" },
  declined: { name: "Declined", tone: "danger" },
  cancelled: { name: "Cancelled" },
  expired: { name: "Expired" },
};

export function StatusBadge({ request }: { request: MoneyRequest }) {
  return <Badge tone={STATUSES[request.status].tone}>{STATUSES[request.status].name}</Badge>;
}

/** Pay and Decline buttons for an incoming request, or Cancel for an outgoing one. */
export function RequestActions({ request, isSmall }: { request: MoneyRequest; isSmall?: boolean }) {
  const isIncoming = request.direction === "incoming";
  const closeMutation = apiHooks.useMutation(
    "post",
    isIncoming ? "/v1/requests/{request_id}/decline" : "/v1/requests/{request_id}/cancel",
    { onSuccess: () => showToast(isIncoming ? "Request declined" : "Request cancelled") },
  );
  return (
    <div className="stack row-actions">
      <ErrorNotice error={closeMutation.error} />
      <div className="buttons">
        <Button
          variant="soft"
          isSmall={isSmall}
          isBusy={closeMutation.isPending}
          onClick={() => closeMutation.mutate({ params: { path: { request_id: request.id } } })}
        >
          {isIncoming ? "Decline" : "Cancel request"}
        </Button>
        {isIncoming && (
          <LinkButton isSmall={isSmall} to={`/requests/${request.id}/pay`}>
            Pay
          </LinkButton>
        )}
      </div>
    </div>
  );
}

export function RequestRow({ request }: { request: MoneyRequest }) {
  const isIncoming = request.direction === "incoming";
  const hasAmbiguousName = useAmbiguousNames([]);
  const isActionable = isIncoming && request.status === "pending";
  return (
    <Row
      to={`/requests/${request.id}`}
      avatar={<Avatar user={request.counterparty} />}
      title={getDisplayName(request.counterparty)}
      phone={hasAmbiguousName(request.counterparty) ? request.counterparty.phone : undefined}
      detail={
        <bdi>
          {[isIncoming ? "Asked you" : "You asked", request.note].filter(Boolean).join(" · ")}
        </bdi>
      }
      trailing={
        <>
          <strong>{formatMoney(request)}</strong>
          {!isActionable && <StatusBadge request={request} />}
        </>
      }
    >
      {isActionable && <RequestActions request={request} isSmall />}
    </Row>
  );
}
