import { Snowflake } from "lucide-react";
import { Link } from "wouter";
import { useLimits } from "../api/queries";
import { SupportLink } from "../shell/Support";
import { Notice } from "../ui/States";

/**
 * Shows freezes, debt and a reached balance limit. `isOutgoingOnly` omits the incoming
 * restrictions.
 */
export function AccountRestrictions({ isOutgoingOnly }: { isOutgoingOnly?: boolean }) {
  const limits = useLimits().data;
  if (!limits) return null;
  const frozenActions = [
    limits.outgoing_frozen && "send",
    limits.incoming_frozen && !isOutgoingOnly && "receive",
  ].filter(Boolean);
  return (
    <>
      {frozenActions.length > 0 && (
        <Notice tone="warning" icon={Snowflake}>
          Your account is frozen, so you can’t {frozenActions.join(" or ")} money. Please{" "}
          <SupportLink>contact support</SupportLink>.
        </Notice>
      )}
      {limits.in_debt && (
        <Notice tone="warning">
          A deposit was returned after you spent it. You can send again once it’s repaid.{" "}
          <Link to="/debts">See what you owe</Link>
        </Notice>
      )}
      {!isOutgoingOnly && limits.balance.left_minor === 0 && (
        <Notice tone="warning">
          You hold as much as your account allows, so payments to you are refused.{" "}
          <Link to="/limits">See your limits</Link>
        </Notice>
      )}
    </>
  );
}
