// Query hooks shared by several screens.
import { apiHooks, type Schemas } from "./client";

export type Card = Schemas["Card"] & { closed_at?: string | null };

export const getCardLabel = (card: Card) => (card.closed_at ? `${card.name} (closed)` : card.name);

export const useProfile = () => apiHooks.useQuery("get", "/v1/users/me");
export const useLimits = () => apiHooks.useQuery("get", "/v1/limits");
export const useCards = () =>
  apiHooks.useQuery("get", "/v1/cards", {}, { select: (list) => list.data });
/** The 100 most recently closed cards. */
export const useClosedCards = (enabled = true) =>
  apiHooks.useQuery(
    "get",
    "/v1/cards/closed",
    { params: { query: { limit: 100 } } },
    { enabled, select: (page) => page.data },
  );

/** Returns the open or closed card with `id`. Closed cards are fetched only if no open one matches. */
export function useAnyCard(id: string | null) {
  const openCards = useCards().data;
  const openCard = openCards?.find((card) => card.id === id);
  const closedCards = useClosedCards(Boolean(id && openCards && !openCard)).data;
  return openCard ?? closedCards?.find((card) => card.id === id);
}

export const useCurrencies = () =>
  apiHooks.useQuery("get", "/v1/currencies", {}, { staleTime: Infinity, gcTime: Infinity });

export const useContact = (person_id: string) =>
  apiHooks.useQuery("get", "/v1/people/{person_id}", { params: { path: { person_id } } });

export const useRecentContacts = (limit: number) =>
  apiHooks.useQuery("get", "/v1/people/recent", { params: { query: { limit } } });

export const useTransaction = (transaction_id: string) =>
  apiHooks.useQuery("get", "/v1/transactions/{transaction_id}", {
    params: { path: { transaction_id } },
  });

export const useMoneyRequest = (request_id: string) =>
  apiHooks.useQuery(
    "get",
    "/v1/requests/{request_id}",
    { params: { path: { request_id } } },
    { staleTime: 0 },
  );
