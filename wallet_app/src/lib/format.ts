// Formats money, times and phone numbers in the browser's locale.
import { parsePhoneNumberFromString } from "libphonenumber-js/min";
import { type CurrencyUnit, formatAmount } from "./amounts";

export const LOCALE = navigator.language;
const units = new Map<string, CurrencyUnit>();

/** Must be called with the result of `GET /v1/currencies` before any amount is formatted. */
export function registerCurrencies(currencyUnits: CurrencyUnit[]) {
  for (const unit of currencyUnits) units.set(unit.code, unit);
}

export function getCurrencyUnit(currency: string): CurrencyUnit {
  const unit = units.get(currency);
  if (!unit) throw new Error(`The API does not list ${currency}.`);
  return unit;
}

type Amount = { amount_minor: number; currency: string };

export const formatMinorUnits = (minor: number, currency: string) =>
  formatAmount(minor, getCurrencyUnit(currency), LOCALE);
export const formatMoney = (amount: Amount) =>
  formatMinorUnits(amount.amount_minor, amount.currency);
export const formatSignedMoney = (amount: Amount) =>
  formatAmount(amount.amount_minor, getCurrencyUnit(amount.currency), LOCALE, true).replace(
    "-",
    "−",
  );

export function getCurrencySymbol(currency: string) {
  const options = { style: "currency", currency, currencyDisplay: "narrowSymbol" } as const;
  const parts = new Intl.NumberFormat(LOCALE, options).formatToParts(0);
  return parts.find((part) => part.type === "currency")?.value ?? currency;
}

export function formatExchangeRate(from: string, rate: string, to: string) {
  const formatter = new Intl.NumberFormat(LOCALE, { maximumSignificantDigits: 6 });
  return `1 ${from} = ${formatter.format(rate as `${number}`)} ${to}`;
}

export const formatPhoneNumber = (phone: string) =>
  (/^\+\d+$/.test(phone) && parsePhoneNumberFromString(phone)?.formatInternational()) || phone;

const createDateFormatter = (options: Intl.DateTimeFormatOptions) => {
  const formatter = new Intl.DateTimeFormat(LOCALE, options);
  return (time: string | Date) => formatter.format(new Date(time));
};
export const formatTime = createDateFormatter({ timeStyle: "short" });
export const formatDate = createDateFormatter({ dateStyle: "medium" });
export const formatDateTime = createDateFormatter({ dateStyle: "medium", timeStyle: "short" });

export function formatRelativeDate(time: string) {
  const yesterday = new Date();
  yesterday.setDate(yesterday.getDate() - 1);
  const relativeLabels = {
    [formatDate(new Date())]: "Today",
    [formatDate(yesterday)]: "Yesterday",
  };
  return relativeLabels[formatDate(time)] ?? formatDate(time);
}

/** Turns an operator's tier identifier, such as `small_business`, into "Small business". */
export const formatTierName = (tier: string) =>
  tier.replace(/[_-]/g, " ").replace(/^./, (letter) => letter.toUpperCase());

export const formatCountdown = (seconds: number) =>
  `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;

export function formatDuration(seconds: number) {
  const [unitSeconds, unit] =
    seconds > 5400 ? [3600, "hour"] : seconds > 90 ? [60, "minute"] : [1, "second"];
  const formatter = new Intl.NumberFormat("en", { style: "unit", unit, unitDisplay: "long" });
  return formatter.format(Math.ceil(seconds / unitSeconds));
}
