import { CloudOff } from "lucide-react";
import { useEffect } from "react";
import { apiHooks, queryClient, refreshQueries } from "../api/client";
import { getBrandName } from "../api/config";
import { isApiError, isTransientError } from "../api/errors";
import { resumeSession, session } from "../api/session";

const POLL_INTERVALS_MS = { up: 30_000, down: 3000 };

/** Shows a banner while the readiness check fails, and refetches all queries on recovery. */
export function OutageBanner() {
  const { error, errorUpdatedAt, dataUpdatedAt } = apiHooks.useQuery(
    "get",
    "/validation/ready",
    {},
    {
      retry: false,
      refetchInterval: ({ state }) =>
        POLL_INTERVALS_MS[state.errorUpdatedAt > state.dataUpdatedAt ? "down" : "up"],
    },
  );
  const isDown = errorUpdatedAt > dataUpdatedAt && isTransientError(error);
  useEffect(() => {
    if (!isDown) return;
    return () => {
      if (session.getValue().status === "failed") resumeSession();
      queryClient.refetchQueries({ queryKey: ["get", "/v1/currencies"], stale: true });
      refreshQueries();
    };
  }, [isDown]);
  return (
    <div role="alert" className="outage-banner">
      {isDown && (
        <p>
          <CloudOff />
          {isApiError(error, "unreachable") && !navigator.onLine
            ? "You’re offline. We’ll reconnect by ourselves."
            : `${getBrandName()} isn’t available right now. We’ll keep trying.`}
        </p>
      )}
    </div>
  );
}
