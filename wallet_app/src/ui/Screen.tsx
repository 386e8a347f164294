import { ArrowLeft } from "lucide-react";
import { type ReactNode, useEffect, useId, useRef } from "react";
import { Link } from "wouter";
import { getBrandName } from "../api/config";
import { navigateBack } from "../lib/navigation";
import { IconButton } from "./Button";

/**
 * The page's `h1`. It takes the focus on mount, for screen readers, unless an input or dialog has
 * it.
 */
export function Title({ children }: { children: string }) {
  const heading = useRef<HTMLHeadingElement>(null);
  useEffect(() => {
    document.title = `${children} · ${getBrandName()}`;
  }, [children]);
  useEffect(() => {
    scrollTo(0, 0);
    if (!document.activeElement?.matches("input, dialog *")) heading.current?.focus();
  }, []);
  return (
    <h1 ref={heading} tabIndex={-1}>
      {children}
    </h1>
  );
}

type ScreenProps = {
  title: string;
  /** Adds a Back button, which navigates to this path if there is no history. */
  backPath?: string;
  isWide?: boolean;
  action?: ReactNode;
  children: ReactNode;
};

export function Screen({ title, backPath, isWide, action, children }: ScreenProps) {
  return (
    <div className={`screen ${backPath ? "task" : "tab"}${isWide ? " wide" : ""}`}>
      <header>
        {backPath && (
          <IconButton icon={ArrowLeft} label="Back" onClick={() => navigateBack(backPath)} />
        )}
        <Title>{title}</Title>
        {action}
      </header>
      {children}
    </div>
  );
}

export function Section(props: { title: string; viewAllPath?: string; children: ReactNode }) {
  const id = useId();
  return (
    <section className="section" aria-labelledby={id}>
      <header>
        <h2 id={id}>{props.title}</h2>
        {props.viewAllPath && (
          <Link to={props.viewAllPath} aria-label={`See all: ${props.title}`}>
            See all
          </Link>
        )}
      </header>
      {props.children}
    </section>
  );
}

/** The header of a receipt or confirmation: an avatar, a headline and a description. */
export function Hero(props: {
  avatar: ReactNode;
  headline: string;
  tone?: string;
  children: ReactNode;
}) {
  return (
    <div className="hero">
      {props.avatar}
      <p
        className={`headline ${props.tone ?? ""}`}
        data-long={props.headline.length > 14 || undefined}
      >
        {props.headline}
      </p>
      {props.children}
    </div>
  );
}
