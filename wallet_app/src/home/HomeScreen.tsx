import { ArrowDownLeft, ArrowUpRight, HandCoins, Landmark, Plus, ReceiptText } from "lucide-react";
import { Link } from "wouter";
import { mergeDebts } from "../activity/feedItems";
import { FeedList } from "../activity/TransactionFeed";
import { apiHooks } from "../api/client";
import { useProfile, useRecentContacts } from "../api/queries";
import { CardList } from "../cards/CardFace";
import { RECENT_CONTACT_COUNT, useAmbiguousNames } from "../contacts/useAmbiguousNames";
import { AccountReviewNotice } from "../funding/AccountReviewNotice";
import { useDebts } from "../funding/debts";
import { PendingFundings } from "../funding/FundingHistory";
import { Holds } from "../funding/Holds";
import { formatRelativeDate } from "../lib/format";
import { AccountRestrictions } from "../profile/AccountRestrictions";
import { RequestRow } from "../requests/RequestRow";
import { ThemeButton } from "../shell/Brand";
import { ActionLink, LinkButton } from "../ui/Button";
import { Avatar, RowList } from "../ui/Rows";
import { Screen, Section } from "../ui/Screen";
import { EmptyState, QueryBoundary } from "../ui/States";

const getFirstName = (name: string) => name.split(" ")[0];

export function HomeScreen() {
  const profile = useProfile().data;
  return (
    <Screen
      title={profile ? `Hi, ${getFirstName(profile.name)}` : "Home"}
      isWide
      action={<ThemeButton />}
    >
      <AccountRestrictions />
      <AccountReviewNotice />
      <CardList layout="row" />
      <div className="actions home">
        <ActionLink to="/send" icon={ArrowUpRight}>
          Send
        </ActionLink>
        <ActionLink to="/request" icon={ArrowDownLeft}>
          Request
        </ActionLink>
        <ActionLink to="/add" icon={Plus}>
          Add money
        </ActionLink>
        <ActionLink to="/withdraw" icon={Landmark}>
          Withdraw
        </ActionLink>
      </div>
      <div className="columns">
        <div className="aside">
          <PendingRequests />
          <PendingFundings />
          <Holds />
          <RecentContacts />
        </div>
        <RecentActivity />
      </div>
    </Screen>
  );
}

function PendingRequests() {
  const query = apiHooks.useQuery("get", "/v1/requests", {
    params: { query: { status: "pending", limit: 3 } },
  });
  return (
    <div className={query.data?.data.length || query.error ? undefined : "desktop-only"}>
      <Section title="Pending requests" viewAllPath="/requests">
        <QueryBoundary query={query} rowCount={1}>
          {({ data }) =>
            data.length ? (
              <RowList>
                {data.map((request) => (
                  <RequestRow key={request.id} request={request} />
                ))}
              </RowList>
            ) : (
              <div className="panel">
                <EmptyState icon={HandCoins} title="Nothing is waiting" />
              </div>
            )
          }
        </QueryBoundary>
      </Section>
    </div>
  );
}

function RecentContacts() {
  const contacts = useRecentContacts(RECENT_CONTACT_COUNT).data?.data.slice(0, 4);
  const hasAmbiguousName = useAmbiguousNames([]);
  if (!contacts?.length) return null;
  return (
    <div className="desktop-only">
      <Section title="Send again">
        <div className="panel contact-grid">
          {contacts.map((contact) => (
            <Link key={contact.id} to={`/send/${contact.id}`}>
              <Avatar user={contact} />
              <bdi>{getFirstName(contact.name)}</bdi>
              {hasAmbiguousName(contact) && <small>…{contact.phone.slice(-4)}</small>}
            </Link>
          ))}
        </div>
      </Section>
    </div>
  );
}

function RecentActivity() {
  const query = apiHooks.useQuery("get", "/v1/transactions", { params: { query: { limit: 6 } } });
  const debts = useDebts();
  return (
    <Section title="Recent activity" viewAllPath="/activity">
      <QueryBoundary query={query} rowCount={4}>
        {({ data, next_cursor }) =>
          data.length ? (
            <FeedList
              items={mergeDebts(data, debts, {}, next_cursor !== null)}
              formatTimeLabel={formatRelativeDate}
            />
          ) : (
            <div className="panel">
              <EmptyState
                icon={ReceiptText}
                title="No activity yet"
                action={
                  <LinkButton isSmall variant="soft" to="/add">
                    Add your first money
                  </LinkButton>
                }
              >
                Your payments will appear here as they happen.
              </EmptyState>
            </div>
          )
        }
      </QueryBoundary>
    </Section>
  );
}
