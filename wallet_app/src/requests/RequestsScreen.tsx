import { HandCoins, Plus } from "lucide-react";
import { useState } from "react";
import { apiHooks, PAGINATION_OPTIONS } from "../api/client";
import { LinkButton } from "../ui/Button";
import { SegmentedControl } from "../ui/Fields";
import { RowList } from "../ui/Rows";
import { Screen } from "../ui/Screen";
import { EmptyState, InfiniteList } from "../ui/States";
import { RequestRow } from "./RequestRow";

const VIEWS = { all: "All", incoming: "To you", outgoing: "From you" };

export function RequestsScreen() {
  const [view, setView] = useState<keyof typeof VIEWS>("all");
  const params = { query: { direction: view === "all" ? undefined : view } };
  return (
    <Screen
      title="Requests"
      action={
        <LinkButton isSmall icon={Plus} to="/request" aria-label="New request">
          New
        </LinkButton>
      }
    >
      <SegmentedControl label="Show" value={view} options={VIEWS} onChange={setView} />
      <InfiniteList
        query={apiHooks.useInfiniteQuery("get", "/v1/requests", { params }, PAGINATION_OPTIONS)}
        empty={
          <EmptyState icon={HandCoins} title="No requests">
            Ask anyone for money. They have seven days to pay.
          </EmptyState>
        }
      >
        {(requests) => (
          <RowList>
            {requests.map((request) => (
              <RequestRow key={request.id} request={request} />
            ))}
          </RowList>
        )}
      </InfiniteList>
    </Screen>
  );
}
