import { useQuery } from "@tanstack/react-query";
import { UserSearch, Users } from "lucide-react";
import { useState } from "react";
import { useLocation, useSearch } from "wouter";
import { api, type Schemas } from "../api/client";
import { getBrandName } from "../api/config";
import { isApiError } from "../api/errors";
import { useRecentContacts } from "../api/queries";
import { formatPhoneNumber } from "../lib/format";
import { useDebouncedValue } from "../lib/hooks";
import { Avatar, Row, RowList } from "../ui/Rows";
import { Screen, Section } from "../ui/Screen";
import { SearchField } from "../ui/SearchField";
import { EmptyState, QueryBoundary, Skeleton } from "../ui/States";

const isPossiblePhoneNumber = (text: string) =>
  /^\P{L}+$/u.test(text) && /(\p{Nd}\P{Nd}*){6}/u.test(text);

/** Searches contacts and discoverable users, then falls back to a lookup by full phone number. */
async function searchContacts(
  searchText: string,
  signal: AbortSignal,
): Promise<Schemas["OtherUser"][]> {
  const { data } = await api.GET("/v1/people/search", {
    params: { query: { q: searchText } },
    signal,
  });
  if (data?.data.length || !isPossiblePhoneNumber(searchText)) return data?.data ?? [];
  try {
    const lookupResponse = await api.GET("/v1/people/lookup", {
      params: { query: { phone: searchText } },
      signal,
    });
    return lookupResponse.data ? [lookupResponse.data] : [];
  } catch (error) {
    if (isApiError(error, "recipient_not_found", "invalid_request")) return [];
    throw error;
  }
}

/** A debounced contact search. Each result links to `nextPath` plus the contact's id. */
export function ContactSearchScreen({ title, nextPath }: { title: string; nextPath: string }) {
  const [, navigate] = useLocation();
  const search = useSearch();
  const [text, setText] = useState("");
  const searchText = useDebouncedValue(text.trim());
  const recentQuery = useRecentContacts(10);
  const searchQuery = useQuery({
    queryKey: ["people", searchText],
    queryFn: ({ signal }) => searchContacts(searchText, signal),
    enabled: searchText !== "",
    meta: { skipRefresh: true },
    staleTime: 0,
  });
  const getContactPath = (id: string) => `${nextPath}/${id}${search && `?${search}`}`;
  // Until the results match the typed text, show none: a tap on an earlier one pays the wrong person.
  const isDebouncing = searchText !== text.trim();
  const currentResults = isDebouncing ? undefined : searchQuery.data;

  const renderContacts = (contacts: Schemas["OtherUser"][]) => (
    <RowList>
      {contacts.map((contact) => (
        <Row
          key={contact.id}
          to={getContactPath(contact.id)}
          avatar={<Avatar user={contact} />}
          title={contact.name}
          detail={formatPhoneNumber(contact.phone)}
        />
      ))}
    </RowList>
  );

  return (
    <Screen title={title} backPath="/">
      <SearchField
        label="Name or phone number"
        hasInitialFocus
        value={text}
        onChange={setText}
        onSubmit={() =>
          searchText &&
          currentResults?.length === 1 &&
          currentResults[0] &&
          navigate(getContactPath(currentResults[0].id))
        }
      />
      <p className="visually-hidden" role="status">
        {searchText && currentResults && `${currentResults.length} found`}
      </p>
      {isDebouncing && text.trim() ? (
        <Skeleton rowCount={1} />
      ) : text.trim() ? (
        <QueryBoundary query={searchQuery} rowCount={1}>
          {(data) =>
            data.length ? (
              renderContacts(data)
            ) : (
              <EmptyState icon={UserSearch} title="Nobody found">
                For someone new, type their whole number. Start with + and the country code if they
                are abroad.
              </EmptyState>
            )
          }
        </QueryBoundary>
      ) : (
        <QueryBoundary query={recentQuery}>
          {({ data }) =>
            data.length ? (
              <Section title="Recent">{renderContacts(data)}</Section>
            ) : (
              <EmptyState icon={Users} title="Who’s it for?">
                Type the phone number of anyone on {getBrandName()}, in any country.
              </EmptyState>
            )
          }
        </QueryBoundary>
      )}
    </Screen>
  );
}
