import { useRecentContacts } from "../api/queries";
import type { UserSummary } from "../ui/Rows";

export const RECENT_CONTACT_COUNT = 50;

/**
 * Returns a predicate: whether another of `users`, or of the recent contacts, has a user's name.
 */
export function useAmbiguousNames(users: (UserSummary | null)[]) {
  const contacts = useRecentContacts(RECENT_CONTACT_COUNT).data?.data ?? [];
  const usersByName = Map.groupBy([...users, ...contacts], (user) => user?.name?.toLowerCase());
  return (user: UserSummary | null) =>
    Boolean(
      user?.name &&
        usersByName.get(user.name.toLowerCase())?.some((other) => other?.id !== user.id),
    );
}
