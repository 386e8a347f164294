import { useState } from "react";
import { encode } from "uqr";
import type { Schemas } from "../api/client";
import { formatMoney } from "../lib/format";
import { formatFieldAmount } from "../ui/AmountField";
import { SegmentedControl } from "../ui/Fields";
import { DetailItem, DetailList } from "../ui/Rows";
import { Notice } from "../ui/States";
import type { Funding } from "./rails";

const formatInGroupsOfFour = (code: string) => code.replace(/.{4}(?!$)/g, "$& ");

/** Payment instructions for a pending bank or crypto deposit. */
export function DepositInstructions({ deposit }: { deposit: Funding }) {
  const instructions = deposit.instructions;
  if (!instructions) return null;
  if (deposit.rail === "crypto") return <CryptoAddresses instructions={instructions} />;
  const isIban = /^[A-Z]{2}\d\d/.test(instructions.account_number ?? "");
  return (
    <>
      <Notice>Send this from your bank. Quote the reference, so that we know it’s yours.</Notice>
      <DetailList>
        <DetailItem name="Reference" copyText={deposit.reference}>
          {formatInGroupsOfFour(deposit.reference)}
        </DetailItem>
        <DetailItem
          name="Amount"
          copyText={formatFieldAmount(deposit.amount_minor, deposit.currency, false)}
        >
          {formatMoney(deposit)}
        </DetailItem>
        <DetailItem name="Pay to" copyText={instructions.holder_name}>
          {instructions.holder_name}
        </DetailItem>
        <DetailItem name={isIban ? "IBAN" : "Account"} copyText={instructions.account_number}>
          {isIban
            ? formatInGroupsOfFour(instructions.account_number ?? "")
            : instructions.account_number}
        </DetailItem>
        <DetailItem name="Bank code" copyText={instructions.bank_code}>
          {instructions.bank_code}
        </DetailItem>
        <DetailItem name="Bank">{instructions.bank_name}</DetailItem>
      </DetailList>
    </>
  );
}

function CryptoAddresses({ instructions }: { instructions: Schemas["Instructions"] }) {
  const addresses = instructions.addresses ?? [];
  const [network, selectNetwork] = useState<string>();
  const selected = addresses.find((address) => address.network === network) ?? addresses[0];
  const networkLabels = addresses.map(({ network }) => [
    network,
    network.replace(/-CHAIN$/, "").replace(/-LN$/, " Lightning"),
  ]);
  return (
    <>
      {selected && networkLabels.length > 1 && (
        <SegmentedControl
          label="Network"
          value={selected.network}
          options={Object.fromEntries(networkLabels)}
          onChange={selectNetwork}
        />
      )}
      {selected && <QrCode text={selected.link ?? selected.address} />}
      <DetailList>
        <DetailItem name="Send exactly" copyText={selected?.amount}>
          {selected && `${selected.amount} ${selected.network.split("-")[0]}`}
        </DetailItem>
        <DetailItem name="Address" copyText={selected?.address}>
          {selected && <span className="address">{selected.address}</span>}
        </DetailItem>
        <DetailItem name="Or pay at">
          {instructions.checkout_url && (
            <a href={instructions.checkout_url} target="_blank" rel="noreferrer">
              The checkout page
            </a>
          )}
        </DetailItem>
      </DetailList>
    </>
  );
}

function QrCode({ text }: { text: string }) {
  const { data, size } = encode(text, { ecc: "M", border: 4 });
  const pathSegments = data.flatMap((row, y) =>
    row.map((isDark, x) => (isDark ? `M${x} ${y}h1v1h-1z` : "")),
  );
  return (
    <svg className="qr" viewBox={`0 0 ${size} ${size}`} role="img" aria-label="QR code to pay">
      <path d={pathSegments.join("")} fill="currentColor" shapeRendering="crispEdges" />
    </svg>
  );
}
