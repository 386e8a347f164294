import type { Schemas } from "../api/client";
import { formatExchangeRate, formatMoney } from "../lib/format";
import { DetailItem } from "../ui/Rows";

/** The rate and fee of a quote or receipt, as items of a `DetailList`. */
export function ConversionDetails({ conversion }: { conversion: Schemas["Conversion"] }) {
  const [from, to] = [conversion.send.currency, conversion.receive.currency];
  return (
    <>
      {from !== to && (
        <>
          <DetailItem name="Rate">{formatExchangeRate(from, conversion.rate, to)}</DetailItem>
          <DetailItem name="Mid-market rate">
            {formatExchangeRate(from, conversion.mid_rate, to)}
          </DetailItem>
        </>
      )}
      <DetailItem name={conversion.fee.amount_minor ? "Fee, included" : "Fee"}>
        {conversion.fee.amount_minor ? formatMoney(conversion.fee) : "None"}
      </DetailItem>
    </>
  );
}
