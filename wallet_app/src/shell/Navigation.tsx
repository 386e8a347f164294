import { ArrowUpRight, House, Inbox, ReceiptText, UserRound, WalletCards } from "lucide-react";
import { Link, useLocation } from "wouter";
import { apiHooks } from "../api/client";
import { useProfile } from "../api/queries";
import { formatPhoneNumber } from "../lib/format";
import { LinkButton } from "../ui/Button";
import { Avatar, RowContent } from "../ui/Rows";
import { Brand } from "./Brand";

const TABS = [
  { to: "/", name: "Home", icon: House, pathPattern: /^\/$/ },
  { to: "/activity", name: "Activity", icon: ReceiptText, pathPattern: /^\/activity/ },
  { to: "/requests", name: "Requests", icon: Inbox, pathPattern: /^\/request/ },
  {
    to: "/cards",
    name: "Cards",
    icon: WalletCards,
    pathPattern: /^\/(cards|move|statements|methods)/,
  },
  { to: "/profile", name: "Profile", icon: UserRound, pathPattern: /^\/(profile|security|limits)/ },
];

/** A tab bar on narrow viewports, and a sidebar on wide ones. */
export function Navigation() {
  const [path] = useLocation();
  const profile = useProfile().data;
  const payableCount = apiHooks.useQuery("get", "/v1/requests", {
    params: { query: { status: "pending", direction: "incoming", limit: 1 } },
  }).data?.data.length;
  return (
    <nav className="navigation" aria-label="Main">
      <Brand />
      <ul>
        {TABS.map((tab) => (
          <li key={tab.to}>
            <Link to={tab.to} aria-current={tab.pathPattern.test(path) ? "page" : undefined}>
              <tab.icon />
              {tab.name}
              {tab.to === "/requests" && Boolean(payableCount) && (
                <span className="dot" role="img" aria-label="(some to pay)" />
              )}
            </Link>
          </li>
        ))}
      </ul>
      <LinkButton to="/send" icon={ArrowUpRight}>
        Send money
      </LinkButton>
      {profile && (
        <div className="row">
          <RowContent
            avatar={<Avatar user={profile} />}
            title={profile.name}
            detail={formatPhoneNumber(profile.phone)}
          />
        </div>
      )}
    </nav>
  );
}
