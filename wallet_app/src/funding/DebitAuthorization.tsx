import { apiHooks } from "../api/client";
import { formatDateTime } from "../lib/format";
import { Button } from "../ui/Button";
import { Sheet } from "../ui/Sheet";
import { ErrorNotice, QueryBoundary } from "../ui/States";
import { showToast } from "../ui/Toasts";
import type { Method } from "./rails";

const PATH = "/v1/payment-methods/{method_id}/debit-authorization";

/** Whether `method` is a US bank account that is not known to have an active authorization. */
export function useNeedsAuthorization(method?: Method) {
  const enabled = method?.kind === "us_bank";
  const params = { path: { method_id: method?.id ?? "" } };
  const query = apiHooks.useQuery("get", PATH, { params }, { enabled });
  return enabled && !query.data?.accepted_at;
}

/** Shows the ACH authorization's terms, with a button that accepts or revokes it. */
export function DebitAuthorizationSheet(props: { method: Method; onClose: () => void }) {
  const params = { path: { method_id: props.method.id } };
  const query = apiHooks.useQuery("get", PATH, { params }, { staleTime: 0 });
  const closeWithToast = (message: string) => () => {
    showToast(message);
    props.onClose();
  };
  const accept = apiHooks.useMutation("put", PATH, {
    onSuccess: closeWithToast("Debits authorized"),
    onError: () => query.refetch(),
  });
  const revoke = apiHooks.useMutation("delete", PATH, {
    onSuccess: closeWithToast("Authorization revoked"),
  });
  return (
    <Sheet title="Debit authorization" onClose={props.onClose}>
      <QueryBoundary query={query} rowCount={2}>
        {({ terms, terms_digest, accepted_at }) => (
          <>
            <p>{terms}</p>
            <small>
              {accepted_at
                ? `You agreed on ${formatDateTime(accepted_at)}.`
                : "You can read this again, or revoke it, under Payment methods."}
            </small>
            <ErrorNotice error={accept.error ?? revoke.error} />
            {accepted_at ? (
              <Button
                variant="danger"
                isBusy={revoke.isPending}
                onClick={() => revoke.mutate({ params })}
              >
                Revoke
              </Button>
            ) : (
              <Button
                isBusy={accept.isPending}
                onClick={() => accept.mutate({ params, body: { terms_digest } })}
              >
                I agree
              </Button>
            )}
          </>
        )}
      </QueryBoundary>
    </Sheet>
  );
}
