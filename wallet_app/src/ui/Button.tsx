import { Check, Copy, type LucideIcon } from "lucide-react";
import { type ComponentProps, useState } from "react";
import { Link } from "wouter";
import { showToast } from "./Toasts";

type ButtonStyleProps = {
  variant?: "primary" | "soft" | "plain" | "danger";
  isSmall?: boolean;
  icon?: LucideIcon;
};
const getButtonClassName = ({ variant = "primary", isSmall }: ButtonStyleProps) =>
  `button ${variant}${isSmall ? " small" : ""}`;

/** While `isBusy`, ignores clicks but keeps the keyboard focus, which `disabled` would remove. */
export function Button({
  variant,
  isSmall,
  icon: Icon,
  isBusy,
  children,
  onClick,
  ...rest
}: ButtonStyleProps & ComponentProps<"button"> & { isBusy?: boolean }) {
  return (
    <button
      type="button"
      className={getButtonClassName({ variant, isSmall })}
      aria-busy={isBusy || undefined}
      aria-disabled={isBusy || undefined}
      onClick={isBusy ? (event) => event.preventDefault() : onClick}
      {...rest}
    >
      {isBusy ? <span className="spinner" /> : Icon && <Icon />}
      {children}
    </button>
  );
}

export function LinkButton({
  icon: Icon,
  children,
  variant,
  isSmall,
  ...rest
}: ButtonStyleProps & { to: string; replace?: boolean; children: string; "aria-label"?: string }) {
  return (
    <Link className={getButtonClassName({ variant, isSmall })} {...rest}>
      {Icon && <Icon />}
      {children}
    </Link>
  );
}

export function IconButton(props: { icon: LucideIcon; label: string; onClick: () => void }) {
  return (
    <button type="button" className="icon-button" aria-label={props.label} onClick={props.onClick}>
      <props.icon />
    </button>
  );
}

export function CopyButton({ label, text }: { label: string; text: string }) {
  const [isCopied, setCopied] = useState(false);
  async function handleCopy() {
    try {
      await navigator.clipboard.writeText(text);
    } catch {
      return showToast("Your browser didn’t allow copying.");
    }
    showToast(`${label} copied`);
    setCopied(true);
    setTimeout(() => setCopied(false), 2000);
  }
  return <IconButton icon={isCopied ? Check : Copy} label={`Copy ${label}`} onClick={handleCopy} />;
}

/** A round icon link with a label below it. */
export function ActionLink(props: { to: string; icon: LucideIcon; children: string }) {
  return (
    <Link to={props.to} className="action">
      <span>
        <props.icon />
      </span>
      {props.children}
    </Link>
  );
}
