import {
  type CountryCode,
  getCountries,
  getCountryCallingCode,
  isSupportedCountry,
  parsePhoneNumberFromString,
} from "libphonenumber-js/min";
import { ChevronDown } from "lucide-react";
import { useId, useState } from "react";
import { LOCALE } from "../lib/format";
import { getInitialFocusProps } from "./Fields";

const regionNames = new Intl.DisplayNames("en", { type: "region" });
export const COUNTRIES = getCountries()
  .map((code) => ({ code, name: regionNames.of(code) ?? code }))
  .sort((a, b) => a.name.localeCompare(b.name));

const hasCallingCode = (text: string) => /^\W*(\+|00)/.test(text);

/**
 * Holds a phone input's text and country. `e164` falls back to the raw text; the API validates it.
 */
export function usePhoneInput(initialText = "") {
  const region = new Intl.Locale(LOCALE).maximize().region ?? "";
  const [selectedCountry, setCountry] = useState(isSupportedCountry(region) ? region : "US");
  const [text, setText] = useState(initialText);
  const parsed = parsePhoneNumberFromString(text.replace(/^\W*00/, "+"), {
    defaultCountry: selectedCountry,
    extract: false,
  });
  const country = (hasCallingCode(text) && parsed?.country) || selectedCountry;
  return { text, setText, country, setCountry, e164: parsed?.number ?? text };
}

export function PhoneField(props: { label: string; phone: ReturnType<typeof usePhoneInput> }) {
  const id = useId();
  const { text, setText, country, setCountry } = props.phone;
  return (
    <div className="field">
      <label htmlFor={id}>{props.label}</label>
      <div className="phone">
        <div className="picker">
          <span aria-hidden>
            {country}{" "}
            {!hasCallingCode(text) && (
              <span className="muted">+{getCountryCallingCode(country)}</span>
            )}
          </span>
          <ChevronDown />
          <select
            aria-label="Country"
            value={country}
            onChange={(event) => setCountry(event.target.value as CountryCode)}
          >
            {COUNTRIES.map(({ code, name }) => (
              <option key={code} value={code}>
                {name} (+{getCountryCallingCode(code)})
              </option>
            ))}
          </select>
        </div>
        <input
          id={id}
          type="tel"
          autoComplete="tel"
          required
          maxLength={40}
          value={text}
          onChange={(event) => setText(event.target.value)}
          {...getInitialFocusProps(true)}
        />
      </div>
    </div>
  );
}
