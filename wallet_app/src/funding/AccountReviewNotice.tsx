import { apiHooks } from "../api/client";
import { formatDate } from "../lib/format";
import { Button } from "../ui/Button";
import { ErrorNotice, Notice } from "../ui/States";

/** Explains a restriction that comes from a linked account, and offers to request a review. */
export function AccountReviewNotice() {
  const review = apiHooks.useQuery("get", "/v1/account-review").data;
  const request = apiHooks.useMutation("post", "/v1/account-review");
  if (!review?.is_under_review && !review?.inherits_limits) return null;
  return (
    <Notice tone={review.is_under_review ? "warning" : "info"}>
      <div className="stack">
        <p>
          Your number, card or bank account has also been used on another account.{" "}
          {review.is_under_review
            ? "You can receive money, but can’t send it until we’ve checked."
            : "What it sent recently counts towards your limits."}
        </p>
        <ErrorNotice error={request.error} />
        {review.requested_at ? (
          <p>You asked us to review this on {formatDate(review.requested_at)}.</p>
        ) : (
          <Button
            isSmall
            variant="soft"
            isBusy={request.isPending}
            onClick={() => request.mutate({})}
          >
            That account isn’t mine
          </Button>
        )}
      </div>
    </Notice>
  );
}
