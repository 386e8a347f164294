import { Search } from "lucide-react";
import { Form, getInitialFocusProps } from "./Fields";

type Props = {
  label: string;
  value: string;
  onChange: (text: string) => void;
  onSubmit?: () => void;
  hasInitialFocus?: boolean;
};

export function SearchField({ label, value, onChange, onSubmit, hasInitialFocus }: Props) {
  return (
    <Form className="search" onSubmit={() => onSubmit?.()}>
      <Search />
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        autoComplete="off"
        maxLength={80}
        value={value}
        onChange={(event) => onChange(event.target.value)}
        {...getInitialFocusProps(hasInitialFocus)}
      />
    </Form>
  );
}
