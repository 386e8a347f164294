// Amounts are integer minor units, formatted and parsed as digit strings, never as floats.

/** `exponent` comes from the API and overrides Intl's decimal count, which can differ. */
export type CurrencyUnit = { code: string; exponent: number };
export type ParseResult =
  { minor: number; errorMessage?: undefined } | { minor?: undefined; errorMessage: string };

// The API's maximum, which is below `Number.MAX_SAFE_INTEGER`.
const AMOUNT_MINOR_MAX = 10n ** 15n;

function toDecimalString(minor: number, exponent: number) {
  const digits = String(Math.abs(minor)).padStart(exponent + 1, "0");
  const pointIndex = digits.length - exponent;
  const sign = minor < 0 ? "-" : "";
  return `${sign}${digits.slice(0, pointIndex)}.${digits.slice(pointIndex) || "0"}` as `${number}`;
}

function formatDecimal(
  minor: number,
  unit: CurrencyUnit,
  locale: string,
  options: Intl.NumberFormatOptions,
) {
  const decimals = { minimumFractionDigits: unit.exponent, maximumFractionDigits: unit.exponent };
  return new Intl.NumberFormat(locale, { ...decimals, ...options }).format(
    toDecimalString(minor, unit.exponent),
  );
}

export function formatAmount(minor: number, unit: CurrencyUnit, locale: string, isSigned = false) {
  const signDisplay = isSigned ? "exceptZero" : "auto";
  return formatDecimal(minor, unit, locale, {
    style: "currency",
    currency: unit.code,
    signDisplay,
  });
}

/**
 * Formats an input's value. Ungrouped by default: an edit could turn a group separator into a
 * decimal point.
 */
export function formatInputAmount(
  minor: number,
  unit: CurrencyUnit,
  locale: string,
  useGrouping = false,
) {
  return formatDecimal(minor, unit, locale, { useGrouping });
}

/**
 * Returns the comma or point that `parseAmount` treats as a group separator in `text`. Deleting a
 * digit from `2,238` leaves `2,23`, so the input removes that separator along with the digit.
 */
export function findGroupSeparator(text: string, unit: CurrencyUnit, locale: string) {
  const { minor } = parseAmount(text, unit, locale);
  return [",", "."].find(
    (separator) =>
      minor !== undefined &&
      // A trailing decimal point can also be removed without changing the value.
      new RegExp(`[${separator}]\\p{Nd}{3}`, "u").test(text) &&
      parseAmount(text.replaceAll(separator, ""), unit, locale).minor === minor,
  );
}

/**
 * Converts Unicode digits to ASCII. Each script's digits are ten consecutive code points from zero.
 */
export function normalizeDigits(text: string) {
  return text.replace(/(?![0-9])\p{Nd}/gu, (digit) => {
    const codePoint = digit.codePointAt(0) as number;
    let zeroCodePoint = codePoint;
    while (/\p{Nd}/u.test(String.fromCodePoint(zeroCodePoint - 1))) zeroCodePoint--;
    return String((codePoint - zeroCodePoint) % 10);
  });
}

/**
 * Parses `input` into minor units. `locale` disambiguates `1,234`; a separator that cannot be a
 * group separator, as in `12,50`, is the decimal point in every locale.
 */
export function parseAmount(input: string, unit: CurrencyUnit, locale: string): ParseResult {
  const text = normalizeDigits(input.normalize("NFKC"))
    .replace(new RegExp(`${unit.code}|[\\p{Sc}\\p{Cf}\\s'’٬]`, "giu"), "")
    .replace("٫", ".");
  const groupSeparator = new Intl.NumberFormat(locale, { numberingSystem: "latn" })
    .formatToParts(1_000_000)
    .find((part) => part.type === "group")?.value;
  const groupedIntegerMatch = /^[1-9]\d{0,2}([.,])(?:\d{2,3}\1)*\d{3}$/.exec(text);
  const isWhole =
    groupedIntegerMatch &&
    !input.includes("٫") &&
    (groupedIntegerMatch[1] === groupSeparator || /[.,].*[.,]/.test(text));
  const parts = isWhole
    ? { whole: text, fraction: "" }
    : /^(?<whole>\d*|[1-9]\d{0,2}([.,])(?:\d{2,3}\2)*\d{3}(?!\2)(?=[.,]))(?:[.,](?<fraction>\d*))?$/.exec(
        text,
      )?.groups;
  if (!parts || !/\d/.test(text)) {
    return {
      errorMessage: `Type an amount, such as ${formatInputAmount(25 * 10 ** unit.exponent, unit, locale)}.`,
    };
  }
  const fraction = parts.fraction ?? "";
  // Accept two surplus zeros (`5.00` JPY), but not three, which may be a thousands group.
  if (/[1-9]/.test(fraction.slice(unit.exponent)) || fraction.length > Math.max(unit.exponent, 2)) {
    return { errorMessage: `${unit.code} has ${unit.exponent || "no"} decimal places.` };
  }
  const digits = fraction.padEnd(unit.exponent, "0").slice(0, unit.exponent);
  const minor = BigInt((parts.whole ?? "").replace(/\D/g, "") + digits);
  if (minor === 0n) return { errorMessage: "The amount must be more than zero." };
  return minor > AMOUNT_MINOR_MAX
    ? { errorMessage: "That amount is too large." }
    : { minor: Number(minor) };
}
