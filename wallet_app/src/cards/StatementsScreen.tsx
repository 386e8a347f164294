import { useMutation } from "@tanstack/react-query";
import { Download } from "lucide-react";
import { useState } from "react";
import { api, apiHooks } from "../api/client";
import { type Card, useClosedCards, useProfile } from "../api/queries";
import { saveFile } from "../lib/download";
import { formatMinorUnits, LOCALE } from "../lib/format";
import { Button } from "../ui/Button";
import { SelectField } from "../ui/Fields";
import { DetailItem, DetailList } from "../ui/Rows";
import { Screen } from "../ui/Screen";
import { ErrorNotice, QueryBoundary } from "../ui/States";
import { CardPicker, CardsBoundary, useSelectedCard } from "./CardPicker";

const STATEMENT_PATH = "/v1/cards/{card_id}/statements/{month}";

/**
 * Lists `["2027-01", "January 2027"]` pairs, from the current or closing month to the card's creation month.
 */
function listStatementMonths(card: Card, timeZone: string) {
  const numericFormat = new Intl.DateTimeFormat("en", {
    timeZone,
    year: "numeric",
    month: "numeric",
  });
  const getMonthIndex = (time: Date) => {
    const [month = 1, year = 0] = numericFormat.format(time).split("/").map(Number);
    return year * 12 + month - 1;
  };
  const labelFormat = new Intl.DateTimeFormat(LOCALE, {
    timeZone: "UTC",
    calendar: "gregory",
    year: "numeric",
    month: "long",
  });
  const firstIndex = getMonthIndex(new Date(card.created_at));
  const lastIndex = Math.max(firstIndex, getMonthIndex(new Date(card.closed_at ?? Date.now())));
  return Array.from({ length: lastIndex - firstIndex + 1 }, (_, offset): [string, string] => {
    const start = new Date(
      Date.UTC(Math.floor((lastIndex - offset) / 12), (lastIndex - offset) % 12),
    );
    return [start.toISOString().slice(0, 7), labelFormat.format(start)];
  });
}

export function StatementsScreen() {
  const closedCardsQuery = useClosedCards();
  return (
    <Screen title="Statements" backPath="/cards">
      <QueryBoundary query={useProfile()}>
        {(profile) => (
          <CardsBoundary>
            {(cards) => (
              <QueryBoundary query={closedCardsQuery}>
                {(closedCards) => (
                  <StatementForm cards={[...cards, ...closedCards]} timeZone={profile.time_zone} />
                )}
              </QueryBoundary>
            )}
          </CardsBoundary>
        )}
      </QueryBoundary>
    </Screen>
  );
}

function StatementForm({ cards, timeZone }: { cards: Card[]; timeZone: string }) {
  const [card, selectCard] = useSelectedCard(cards);
  const [selectedMonth, selectMonth] = useState("");
  const months = listStatementMonths(card, timeZone);
  const month = (months.find(([id]) => id === selectedMonth) ?? months[0])?.[0] ?? "";
  const path = { card_id: card.id, month };
  const summary = apiHooks.useQuery(
    "get",
    `${STATEMENT_PATH}/summary`,
    { params: { path } },
    { staleTime: 0 },
  );
  const download = useMutation({
    async mutationFn(format: "pdf" | "csv") {
      const { data } = await api.GET(STATEMENT_PATH, {
        params: { path },
        headers: { Accept: format === "pdf" ? "application/pdf" : "text/csv" },
        parseAs: "blob",
      });
      saveFile(data as Blob, `statement-${month}-${card.currency}.${format}`);
    },
  });
  const formatCardAmount = (minor: number) => formatMinorUnits(minor, card.currency);
  return (
    <div className="stack fill">
      <CardPicker label="For" cards={cards} card={card} onChange={selectCard} />
      <SelectField
        label="Month"
        hint={`In your time zone, ${timeZone.replaceAll("_", " ")}.`}
        value={month}
        options={months}
        onChange={selectMonth}
      />
      <QueryBoundary query={summary}>
        {(statement) => (
          <DetailList>
            <DetailItem name="Opening balance">
              {formatCardAmount(statement.opening_balance_minor)}
            </DetailItem>
            <DetailItem name="Money in">{formatCardAmount(statement.money_in_minor)}</DetailItem>
            <DetailItem name="Money out">{formatCardAmount(statement.money_out_minor)}</DetailItem>
            <DetailItem name={statement.is_complete ? "Closing balance" : "Balance so far"}>
              {formatCardAmount(statement.closing_balance_minor)}
            </DetailItem>
            <DetailItem name="Transactions">{statement.line_count || "None"}</DetailItem>
          </DetailList>
        )}
      </QueryBoundary>
      <ErrorNotice error={download.error} />
      <div className="buttons">
        {(["csv", "pdf"] as const).map((format) => (
          <Button
            key={format}
            variant={format === "pdf" ? "primary" : "soft"}
            icon={Download}
            isBusy={download.isPending && download.variables === format}
            onClick={() => download.mutate(format)}
          >
            {format.toUpperCase()}
          </Button>
        ))}
      </div>
    </div>
  );
}
