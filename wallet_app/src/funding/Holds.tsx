import { Hourglass } from "lucide-react";
import { apiHooks, PAGINATION_OPTIONS } from "../api/client";
import { formatDateTime, formatDuration, formatMoney } from "../lib/format";
import { IconAvatar, Row, RowList } from "../ui/Rows";
import { Section } from "../ui/Screen";
import { InfiniteList, Notice } from "../ui/States";

const DAY_SECONDS = 86_400;

export const formatHoldPeriod = (seconds: number) =>
  seconds < 2 * DAY_SECONDS ? formatDuration(seconds) : `${Math.ceil(seconds / DAY_SECONDS)} days`;

/** States a rail's hold period before the customer deposits. Renders nothing if `seconds` is 0. */
export function HoldNotice({ seconds = 0 }: { seconds?: number }) {
  if (!seconds) return null;
  return (
    <Notice icon={Hourglass}>
      Money added this way is on hold for up to {formatHoldPeriod(seconds)} after it arrives.
    </Notice>
  );
}

/** Lists the open holds with their release times. Renders nothing if there are none. */
export function Holds() {
  const query = apiHooks.useInfiniteQuery("get", "/v1/holds", {}, PAGINATION_OPTIONS);
  if (!query.data?.pages[0]?.data.length) return null;
  return (
    <Section title="On hold">
      <InfiniteList query={query} empty={null}>
        {(holds) => (
          <RowList>
            {holds.map((hold) => (
              <Row
                key={hold.id}
                to={hold.funding_id ? `/deposits/${hold.funding_id}` : undefined}
                avatar={<IconAvatar icon={Hourglass} />}
                title={formatMoney(hold)}
                detail={
                  hold.release_at ? `Available ${formatDateTime(hold.release_at)}` : "On hold"
                }
              />
            ))}
          </RowList>
        )}
      </InfiniteList>
    </Section>
  );
}
