import { ChevronDown } from "lucide-react";
import { type ComponentProps, type ReactNode, useId } from "react";
import { normalizeDigits } from "../lib/amounts";
import { RowContent } from "./Rows";

export function Form(props: { onSubmit: () => void; className?: string; children: ReactNode }) {
  return (
    <form
      className={props.className ?? "stack"}
      onSubmit={(event) => {
        event.preventDefault();
        event.stopPropagation();
        props.onSubmit();
      }}
    >
      {props.children}
    </form>
  );
}

type FieldProps = {
  label: string;
  hint?: string;
  value: string;
  onChange: (value: string) => void;
};
/** `hasInitialFocus` focuses the input when its screen or sheet mounts. */
type InputProps = FieldProps & { hasInitialFocus?: boolean } & Omit<
    ComponentProps<"input">,
    keyof FieldProps
  >;
export const getInitialFocusProps = (hasInitialFocus?: boolean) => ({
  autoFocus: hasInitialFocus,
  "data-initial-focus": hasInitialFocus,
});

export function TextField({ label, hint, onChange, hasInitialFocus, ...input }: InputProps) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <input
        id={id}
        aria-describedby={hint && `${id}-hint`}
        onChange={(event) => onChange(event.target.value)}
        {...getInitialFocusProps(hasInitialFocus)}
        {...input}
      />
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

export function SelectField(props: FieldProps & { options: [value: string, text: string][] }) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{props.label}</label>
      <div className="select">
        <select
          id={id}
          value={props.value}
          onChange={(event) => props.onChange(event.target.value)}
        >
          {props.options.map(([value, text]) => (
            <option key={value} value={value}>
              {text}
            </option>
          ))}
        </select>
        <ChevronDown />
      </div>
      {props.hint && <small>{props.hint}</small>}
    </div>
  );
}

export const DIGIT_COUNT = 6;

/** A single input rendered as `DIGIT_COUNT` boxes, so that paste and SMS autofill work. */
export function DigitsField(
  props: FieldProps & { isMasked?: boolean; hasInitialFocus?: boolean; readOnly?: boolean },
) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{props.label}</label>
      <div className="digits">
        <input
          id={id}
          type={props.isMasked ? "password" : "text"}
          inputMode="numeric"
          autoComplete={props.isMasked ? "off" : "one-time-code"}
          required
          pattern={`\\d{${DIGIT_COUNT}}`}
          title="Six digits"
          readOnly={props.readOnly}
          value={props.value}
          onChange={({ target }) =>
            props.onChange(normalizeDigits(target.value).replace(/\D/g, "").slice(0, DIGIT_COUNT))
          }
          {...getInitialFocusProps(props.hasInitialFocus)}
        />
        {[...Array(DIGIT_COUNT).keys()].map((index) => (
          <span
            key={index}
            aria-hidden
            className={
              index === Math.min(props.value.length, DIGIT_COUNT - 1) ? "current" : undefined
            }
          >
            {props.isMasked ? props.value[index] && <i /> : props.value[index]}
          </span>
        ))}
      </div>
      {props.hint && <small>{props.hint}</small>}
    </div>
  );
}

/** A horizontal radio group. */
export function SegmentedControl<T extends string>(props: {
  label: string;
  value: T;
  options: Record<T, string>;
  onChange: (value: T) => void;
}) {
  const name = useId();
  return (
    <fieldset className="segmented-control" aria-label={props.label}>
      {(Object.keys(props.options) as T[]).map((value) => (
        <label key={value}>
          <input
            type="radio"
            name={name}
            checked={value === props.value}
            onChange={() => props.onChange(value)}
          />
          {props.options[value]}
        </label>
      ))}
    </fieldset>
  );
}

export function SwitchRow(props: {
  avatar: ReactNode;
  title: string;
  detail: string;
  checked: boolean;
  onChange: (checked: boolean) => void;
}) {
  return (
    <li>
      <label className="row">
        <RowContent {...props} />
        <input
          type="checkbox"
          role="switch"
          checked={props.checked}
          aria-checked={props.checked}
          onChange={(event) => props.onChange(event.target.checked)}
        />
      </label>
    </li>
  );
}

type PickerOption = { id: string; avatar: ReactNode; title: string; detail?: string };

/** Renders the selected option as a row, under a transparent native `select`. */
export function Picker(props: FieldProps & { options: PickerOption[] }) {
  const selectedOption = props.options.find((option) => option.id === props.value);
  const hasAlternatives = props.options.length > 1;
  if (!selectedOption) return null;
  return (
    <div className="panel row picker">
      <RowContent
        {...selectedOption}
        title={`${props.label} ${selectedOption.title}`}
        trailing={hasAlternatives && <ChevronDown />}
      />
      {hasAlternatives && (
        <select
          aria-label={props.label}
          value={props.value}
          onChange={(event) => props.onChange(event.target.value)}
        >
          {props.options.map((option) => (
            <option key={option.id} value={option.id}>
              {[option.title, option.detail].filter(Boolean).join(" · ")}
            </option>
          ))}
        </select>
      )}
    </div>
  );
}
