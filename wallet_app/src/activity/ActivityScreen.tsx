import { CalendarDays, ChevronDown, X } from "lucide-react";
import { useEffect, useEffectEvent, useState } from "react";
import { useSearchParams } from "wouter";
import { getCardLabel, useCards, useClosedCards, useRecentContacts } from "../api/queries";
import { RECENT_CONTACT_COUNT, useAmbiguousNames } from "../contacts/useAmbiguousNames";
import { formatDate, formatPhoneNumber } from "../lib/format";
import { useDebouncedValue } from "../lib/hooks";
import { Button } from "../ui/Button";
import { Form, TextField } from "../ui/Fields";
import { Screen } from "../ui/Screen";
import { SearchField } from "../ui/SearchField";
import { Sheet } from "../ui/Sheet";
import type { Filters } from "./feedItems";
import { TransactionFeed } from "./TransactionFeed";
import { TRANSACTION_TYPES } from "./transactionTypes";

/**
 * Returns local midnight of `isoDate` plus `dayOffset` days, or undefined if `isoDate` is invalid.
 */
function getStartOfDay(isoDate: string | undefined, dayOffset = 0) {
  const start = new Date(`${isoDate}T00:00`);
  start.setDate(start.getDate() + dayOffset);
  return Number.isNaN(start.getTime()) ? undefined : start.toISOString();
}

export function ActivityScreen() {
  // Filters are stored in the query string, so that they survive Back and a reload.
  const [query, setQuery] = useSearchParams();
  const selected: Record<string, string | undefined> = Object.fromEntries(query);
  const [isDateSheetOpen, setDateSheetOpen] = useState(false);
  const cards = [...(useCards().data ?? []), ...(useClosedCards().data ?? [])].map((card) => ({
    id: card.id,
    name: getCardLabel(card),
  }));
  const [searchText, setSearchText] = useState(selected.q ?? "");
  const debouncedText = useDebouncedValue(searchText.trim());
  const contacts = useRecentContacts(RECENT_CONTACT_COUNT).data?.data ?? [];
  const hasAmbiguousName = useAmbiguousNames([]);
  const contactOptions = contacts.map((contact) => ({
    id: contact.id,
    name: hasAmbiguousName(contact)
      ? `${contact.name} · ${formatPhoneNumber(contact.phone)}`
      : contact.name,
  }));
  const filters: Filters = {
    q: selected.q,
    card_id: selected.card,
    with: selected.with,
    type: selected.type as Filters["type"],
    since: getStartOfDay(selected.from),
    until: getStartOfDay(selected.to, 1),
  };
  const createFilterSetter = (name: string) => (value: string) => {
    const nextQuery = new URLSearchParams(query);
    if (value) nextQuery.set(name, value);
    else nextQuery.delete(name);
    setQuery(nextQuery, { replace: true, state: history.state });
  };
  const saveSearchText = useEffectEvent(createFilterSetter("q"));
  useEffect(() => saveSearchText(debouncedText), [debouncedText]);
  const renderFilterMenu = (
    name: string,
    label: string,
    options: { id: string; name: string }[],
  ) => (
    <div className="picker filter" data-active={name in selected || undefined}>
      <span aria-hidden>{options.find(({ id }) => id === selected[name])?.name ?? label}</span>
      <ChevronDown />
      <select
        aria-label={label}
        value={selected[name] ?? ""}
        onChange={(event) => createFilterSetter(name)(event.target.value)}
      >
        <option value="">Any</option>
        {options.map((option) => (
          <option key={option.id} value={option.id}>
            {option.name}
          </option>
        ))}
      </select>
    </div>
  );
  const range = [getStartOfDay(selected.from), getStartOfDay(selected.to)];
  const hasDateFilter = range.some(Boolean);

  return (
    <Screen title="Activity">
      <SearchField label="Note, amount or reference" value={searchText} onChange={setSearchText} />
      <fieldset className="filters" aria-label="Filters">
        {renderFilterMenu("card", "Card", cards)}
        {renderFilterMenu(
          "type",
          "Type",
          Object.entries(TRANSACTION_TYPES).map(([id, { name }]) => ({ id, name })),
        )}
        {renderFilterMenu("with", "Person", contactOptions)}
        <button
          type="button"
          className="filter"
          data-active={hasDateFilter || undefined}
          onClick={() => setDateSheetOpen(true)}
        >
          <CalendarDays />
          {hasDateFilter
            ? range.map((bound) => (bound ? formatDate(bound) : "…")).join(" – ")
            : "Dates"}
        </button>
        {query.size > 0 && (
          <button
            type="button"
            className="filter"
            onClick={() => {
              setSearchText("");
              setQuery({}, { replace: true, state: history.state });
            }}
          >
            <X />
            Clear
          </button>
        )}
      </fieldset>
      <TransactionFeed
        filters={filters}
        empty={query.size ? "Nothing matches these filters." : "Your payments will appear here."}
      />
      {isDateSheetOpen && (
        <Sheet title="Dates" onClose={() => setDateSheetOpen(false)}>
          <Form onSubmit={() => setDateSheetOpen(false)}>
            <TextField
              label="From"
              type="date"
              max={selected.to}
              value={selected.from ?? ""}
              onChange={createFilterSetter("from")}
            />
            <TextField
              label="To"
              type="date"
              min={selected.from}
              value={selected.to ?? ""}
              onChange={createFilterSetter("to")}
            />
            <Button type="submit">Show activity</Button>
          </Form>
        </Sheet>
      )}
    </Screen>
  );
}
