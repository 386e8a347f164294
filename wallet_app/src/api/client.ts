import { MutationCache, QueryCache, QueryClient } from "@tanstack/react-query";
import createClient from "openapi-fetch";
import createHooks from "openapi-react-query";
import type { components, paths } from "./contract";
import { fetchOrThrow, isApiError, isTransientError } from "./errors";
import { getActiveSession, renewSession, session } from "./session";

export type Schemas = components["schemas"];

/**
 * Sends `request` with the access token. On an authentication error, renews it and retries once.
 */
async function fetchAuthenticated(request: Request) {
  const fetchWithToken = (token?: string) => {
    const clonedRequest = request.clone();
    if (token) clonedRequest.headers.set("Authorization", `Bearer ${token}`);
    return fetchOrThrow(clonedRequest);
  };
  const initialSession = getActiveSession();
  try {
    return await fetchWithToken(initialSession?.token);
  } catch (error) {
    if (
      !initialSession ||
      !isApiError(error, "token_expired", "session_ended", "unauthenticated")
    ) {
      throw error;
    }
    if (getActiveSession()?.token === initialSession.token) await renewSession();
    // Another tab may have signed in as a different user. Never retry with that user's token.
    if (getActiveSession()?.userId !== initialSession.userId) throw error;
    return fetchWithToken(getActiveSession()?.token);
  }
}

export const api = createClient<paths>({ fetch: fetchAuthenticated });
export const apiHooks = createHooks(api);

const READINESS_PATH = "/validation/ready";
// Excluded from `refreshQueries`: these are rate limited, polled separately or immutable.
const REFRESH_EXEMPT_PATHS = [READINESS_PATH, "/v1/currencies", "/v1/quotes"];

export const queryClient: QueryClient = new QueryClient({
  defaultOptions: {
    queries: {
      networkMode: "always",
      staleTime: 10_000,
      retry: (failureCount, error) => failureCount < 1 && isTransientError(error),
    },
    // A finished mutation's variables may hold a PIN.
    mutations: { networkMode: "always", gcTime: 0 },
  },
  queryCache: new QueryCache({
    onError(error, query) {
      if (isTransientError(error) && query.queryKey[1] !== READINESS_PATH) checkHealth();
    },
  }),
  mutationCache: new MutationCache({ onSuccess: () => void refreshQueries() }),
});

export function checkHealth() {
  queryClient.refetchQueries({ queryKey: ["get", READINESS_PATH] }, { cancelRefetch: false });
}

/** Refetches the active queries and marks the inactive ones as stale. */
export async function refreshQueries() {
  const queries = queryClient.getQueryCache().findAll({
    predicate: ({ queryKey, meta }) =>
      !meta?.skipRefresh && !REFRESH_EXEMPT_PATHS.includes(String(queryKey[1])),
  });
  await Promise.all(
    queries.map(async (query) => {
      // An in-flight response may predate the change, so wait for it and then refetch.
      if (query.state.fetchStatus === "fetching") await query.promise?.catch(() => {});
      const filter = { predicate: (other: unknown) => other === query };
      await queryClient.invalidateQueries(filter, { cancelRefetch: false });
    }),
  );
}

// Clear the cache when the user changes, so that no data leaks to the next user.
let cachedUserId: string | undefined;
session.subscribe(() => {
  if (cachedUserId && cachedUserId !== getActiveSession()?.userId) {
    queryClient.removeQueries({ predicate: ({ queryKey }) => queryKey[1] !== READINESS_PATH });
  }
  cachedUserId = getActiveSession()?.userId;
});

/** Cursor pagination options for `apiHooks.useInfiniteQuery`, valid for every list endpoint. */
export const PAGINATION_OPTIONS = {
  initialPageParam: "",
  getNextPageParam: (page: { next_cursor: string | null }) => page.next_cursor,
};
