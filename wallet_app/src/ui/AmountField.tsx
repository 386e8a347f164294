import { ChevronDown } from "lucide-react";
import { type ChangeEvent, useId, useState } from "react";
import { findGroupSeparator, formatInputAmount, parseAmount } from "../lib/amounts";
import { getCurrencySymbol, getCurrencyUnit, LOCALE } from "../lib/format";
import { useDebouncedValue } from "../lib/hooks";
import { getInitialFocusProps } from "./Fields";

export const formatFieldAmount = (minor: number, currency: string, useGrouping = false) =>
  formatInputAmount(minor, getCurrencyUnit(currency), LOCALE, useGrouping);

/** Holds an amount input's text and parse result. `minor` is defined only if the text is valid. */
export function useAmount(currency: string, initialText = "") {
  const [text, setText] = useState(initialText);
  const parseResult = parseAmount(text, getCurrencyUnit(currency), LOCALE);
  // Debounce the error message, because "0" and "1,2" are prefixes of valid amounts.
  const isDebounced = useDebouncedValue(text, 700) === text;
  const errorMessage = text.trim() && isDebounced ? parseResult.errorMessage : undefined;
  return { text, setText, currency, minor: parseResult.minor, errorMessage };
}

type AmountFieldProps = {
  label: string;
  amount: {
    text: string;
    setText: (text: string) => void;
    currency: string;
    errorMessage?: string;
  };
  hasInitialFocus?: boolean;
  /** If it has several entries, the currency label is a menu. */
  currencies?: string[];
  onSelectCurrency?: (currency: string) => void;
};

export function AmountField({
  label,
  amount,
  hasInitialFocus,
  currencies = [],
  onSelectCurrency,
}: AmountFieldProps) {
  const id = useId();
  const symbol = getCurrencySymbol(amount.currency);
  function handleChange({ target: input, nativeEvent }: ChangeEvent<HTMLInputElement>) {
    const isDeletion =
      nativeEvent instanceof InputEvent && nativeEvent.inputType.startsWith("delete");
    const separator =
      isDeletion && findGroupSeparator(amount.text, getCurrencyUnit(amount.currency), LOCALE);
    if (separator) {
      const caretIndex = input.value
        .slice(0, input.selectionStart ?? undefined)
        .replaceAll(separator, "").length;
      input.value = input.value.replaceAll(separator, "");
      input.setSelectionRange(caretIndex, caretIndex);
    }
    amount.setText(input.value);
  }
  return (
    <div className="amount">
      <label htmlFor={id}>
        {label}
        <span className="visually-hidden"> in {amount.currency}</span>
      </label>
      <div data-long={amount.text.length > 10 || undefined}>
        {symbol !== amount.currency && <span aria-hidden>{symbol}</span>}
        <input
          id={id}
          inputMode="decimal"
          autoComplete="off"
          placeholder="0"
          maxLength={32}
          value={amount.text}
          onChange={handleChange}
          aria-invalid={Boolean(amount.errorMessage)}
          aria-describedby={`${id}-error`}
          {...getInitialFocusProps(hasInitialFocus)}
        />
        {currencies.length > 1 ? (
          <b className="picker">
            <span aria-hidden>{amount.currency}</span>
            <ChevronDown />
            <select
              aria-label={`${label}: currency`}
              value={amount.currency}
              onChange={(event) => onSelectCurrency?.(event.target.value)}
            >
              {currencies.map((currency) => (
                <option key={currency}>{currency}</option>
              ))}
            </select>
          </b>
        ) : (
          <b aria-hidden>{amount.currency}</b>
        )}
      </div>
      <small id={`${id}-error`} aria-live="polite">
        {amount.errorMessage}
      </small>
    </div>
  );
}
