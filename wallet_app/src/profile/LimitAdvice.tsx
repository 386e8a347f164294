import { apiHooks } from "../api/client";
import { isApiError } from "../api/errors";
import { formatDateTime } from "../lib/format";
import { Notice } from "../ui/States";

type Props = { error: Error | undefined; amount?: { amount_minor: number; currency: string } };

/** After a rolling limit rejects `amount`, says when it would be accepted. */
export function LimitAdvice({ error, amount }: Props) {
  const enabled =
    amount !== undefined &&
    isApiError(
      error,
      "daily_limit_exceeded",
      "monthly_limit_exceeded",
      "conversion_limit_exceeded",
    );
  const params = { query: amount };
  const limits = apiHooks.useQuery("get", "/v1/limits", { params }, { enabled, staleTime: 0 }).data;
  if (!enabled || !limits) return null;
  const allowances = isApiError(error, "conversion_limit_exceeded")
    ? [limits.conversion_day, limits.conversion_month]
    : isApiError(error, "daily_limit_exceeded") && !limits.day.fits_at
      ? []
      : [limits.day, limits.month];
  const fitsAt = allowances
    .flatMap((allowance) => allowance.fits_at ?? [])
    .sort()
    .at(-1);
  return (
    <Notice>
      {fitsAt
        ? `The earliest you can send this amount is ${formatDateTime(fitsAt)}.`
        : "This amount is more than the limit itself. Send less, or raise your limits."}
    </Notice>
  );
}
