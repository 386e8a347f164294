import { Landmark } from "lucide-react";
import { apiHooks, PAGINATION_OPTIONS } from "../api/client";
import { formatMinorUnits, formatMoney, formatRelativeDate } from "../lib/format";
import { LinkButton } from "../ui/Button";
import { Badge, IconAvatar, Row, RowList } from "../ui/Rows";
import { Screen, Section } from "../ui/Screen";
import { EmptyState, InfiniteList } from "../ui/States";
import { getDisplayedMinor, getFundingStatus } from "./fundingStatus";
import { type Direction, type Funding, RAILS } from "./rails";

const TITLES = { deposits: "Deposits", withdrawals: "Withdrawals" };

const IN_PROGRESS_COUNT_MAX = 20;

export function FundingBadge({ funding, direction }: { funding: Funding; direction: Direction }) {
  const { label, tone } = getFundingStatus(funding, direction);
  return <Badge tone={tone}>{label}</Badge>;
}

export const HistoryButton = ({ direction }: { direction: Direction }) => (
  <LinkButton variant="soft" isSmall to={`/${direction}`}>
    History
  </LinkButton>
);

function FundingRow({ funding, direction }: { funding: Funding; direction: Direction }) {
  const displayedMinor = getDisplayedMinor(funding);
  return (
    <Row
      to={`/${direction}/${funding.id}`}
      avatar={<IconAvatar icon={RAILS[funding.rail].icon} />}
      title={direction === "deposits" ? "Deposit" : "Withdrawal"}
      detail={
        <bdi>{`${RAILS[funding.rail].name} · ${formatRelativeDate(funding.created_at)}`}</bdi>
      }
      trailing={
        <>
          <strong>{formatMinorUnits(displayedMinor, funding.currency)}</strong>
          {displayedMinor < funding.amount_minor && <small>of {formatMoney(funding)}</small>}
          <FundingBadge funding={funding} direction={direction} />
        </>
      }
    />
  );
}

export function FundingHistoryScreen({ direction }: { direction: Direction }) {
  return (
    <Screen title={TITLES[direction]} backPath="/">
      <InfiniteList
        query={apiHooks.useInfiniteQuery("get", `/v1/${direction}`, {}, PAGINATION_OPTIONS)}
        empty={<EmptyState icon={Landmark} title={`No ${direction} yet`} />}
      >
        {(fundings) => (
          <RowList>
            {fundings.map((funding) => (
              <FundingRow key={funding.id} funding={funding} direction={direction} />
            ))}
          </RowList>
        )}
      </InfiniteList>
    </Screen>
  );
}

function useInProgressRows(direction: Direction) {
  const params = { query: { is_open: true, limit: IN_PROGRESS_COUNT_MAX } };
  const page = apiHooks.useQuery("get", `/v1/${direction}`, { params }).data;
  const rows = (page?.data ?? []).map((funding) => (
    <FundingRow key={funding.id} funding={funding} direction={direction} />
  ));
  return page?.next_cursor
    ? [...rows, <Row key={direction} to={`/${direction}`} title={`More ${direction}`} />]
    : rows;
}

/** Lists the deposits and withdrawals that are still in progress. */
export function PendingFundings() {
  const rows = [...useInProgressRows("deposits"), ...useInProgressRows("withdrawals")];
  return (
    rows.length > 0 && (
      <Section title="In progress">
        <RowList>{rows}</RowList>
      </Section>
    )
  );
}
