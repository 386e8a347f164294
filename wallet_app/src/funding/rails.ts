import { Bitcoin, CreditCard, Landmark } from "lucide-react";
import { apiHooks, type Schemas } from "../api/client";

export type Funding = Schemas["Funding"];
export type Method = Schemas["PaymentMethod"];
export type Direction = "deposits" | "withdrawals";

export const RAILS = {
  bank: { name: "Bank transfer", description: "You send it from your bank", icon: Landmark },
  moov: {
    name: "Card or US bank",
    description: "Straight from one that you link",
    icon: CreditCard,
  },
  crypto: { name: "Crypto", description: "Scan a code with your wallet", icon: Bitcoin },
};

export const METHOD_KINDS = {
  card: { name: "Debit or credit card", icon: CreditCard },
  us_bank: { name: "US bank account", icon: Landmark },
  iban: { name: "Bank account with an IBAN", icon: Landmark },
  bank_account: { name: "Other bank account", icon: Landmark },
};

export const formatLastDigits = (method: { last_digits: string }) =>
  `••••\u00a0${method.last_digits}`;

export const useRails = () =>
  apiHooks.useQuery("get", "/v1/rails", {}, { select: (list) => list.data });
export const useMethods = () =>
  apiHooks.useQuery("get", "/v1/payment-methods", {}, { select: (list) => list.data });
