import { BadgeCheck } from "lucide-react";
import type { Schemas } from "../api/client";
import { useLimits } from "../api/queries";
import { formatDateTime, formatMinorUnits, formatTierName } from "../lib/format";
import { SupportLink } from "../shell/Support";
import { DetailItem, DetailList, IconAvatar, RowContent } from "../ui/Rows";
import { Screen, Section } from "../ui/Screen";
import { Notice, QueryBoundary } from "../ui/States";
import { AccountRestrictions } from "./AccountRestrictions";

const ALLOWANCES = {
  day: "Send in 24 hours",
  month: "Send in 30 days",
  conversion_day: "Convert in 24 hours",
  conversion_month: "Convert in 30 days",
  balance: "Hold on your cards",
  without_pin: "Send without your PIN",
};

export function LimitsScreen() {
  return (
    <Screen title="Limits" backPath="/profile">
      <AccountRestrictions />
      <QueryBoundary query={useLimits()} rowCount={4}>
        {({ tier, currency, payment, next_tier: nextTier, ...limits }) => (
          <>
            <div className="panel row">
              <RowContent
                avatar={<IconAvatar icon={BadgeCheck} />}
                title={`Your level: ${formatTierName(tier)}`}
                detail={
                  payment.max_minor !== null &&
                  `Up to ${formatMinorUnits(payment.max_minor, currency)} in one payment`
                }
              />
            </div>
            <ul className="panel meters">
              {Object.entries(ALLOWANCES).map(([key, name]) => (
                <Meter
                  key={key}
                  name={name}
                  allowance={limits[key as keyof typeof ALLOWANCES]}
                  currency={currency}
                />
              ))}
            </ul>
            <small>
              Other currencies count at their value in {currency}. Converting between your own cards
              counts as converting, but not as sending.
            </small>
            <NextTier tier={nextTier} currency={currency} />
          </>
        )}
      </QueryBoundary>
    </Screen>
  );
}

function NextTier({ tier, currency }: { tier: Schemas["Limits"]["next_tier"]; currency: string }) {
  if (!tier) return null;
  const caps: [name: string, maxMinor: number | null][] = [
    ["Send in one payment", tier.payment_max_minor],
    [ALLOWANCES.day, tier.day_max_minor],
    [ALLOWANCES.month, tier.month_max_minor],
    [ALLOWANCES.conversion_day, tier.conversion_day_max_minor],
    [ALLOWANCES.conversion_month, tier.conversion_month_max_minor],
    [ALLOWANCES.balance, tier.balance_max_minor],
  ];
  return (
    <Section title={`Next level: ${formatTierName(tier.name)}`}>
      <DetailList>
        {caps.map(([name, maxMinor]) => (
          <DetailItem key={name} name={name}>
            {maxMinor === null ? "No limit" : formatMinorUnits(maxMinor, currency)}
          </DetailItem>
        ))}
      </DetailList>
      <Notice>
        {tier.instructions} <SupportLink>Contact support</SupportLink>
      </Notice>
    </Section>
  );
}

function Meter(props: { name: string; allowance: Schemas["Allowance"]; currency: string }) {
  const {
    max_minor: max,
    used_minor: used,
    left_minor: remaining,
    frees_at: freesAt,
    frees_minor: freesMinor,
  } = props.allowance;
  const formatLimitAmount = (minor: number) => formatMinorUnits(minor, props.currency);
  return (
    <li>
      <div>
        <span>{props.name}</span>
        <strong>{remaining === null ? "No limit" : `${formatLimitAmount(remaining)} left`}</strong>
      </div>
      {max !== null && (
        <>
          <progress aria-label={`${props.name}: used`} max={max || 1} value={max ? used : 1} />
          <small>
            {formatLimitAmount(used)} of {formatLimitAmount(max)} used
            {freesAt && freesMinor
              ? `. ${formatLimitAmount(freesMinor)} frees up ${formatDateTime(freesAt)}.`
              : ""}
          </small>
        </>
      )}
    </li>
  );
}
