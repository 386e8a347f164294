// Loading, empty and error states.
import type { InfiniteData, UseInfiniteQueryResult } from "@tanstack/react-query";
import { CircleAlert, CloudOff, Info, type LucideIcon, SearchX } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import { Link } from "wouter";
import type { ErrorCode } from "../api/errorMessages";
import { ApiError, isApiError, isTransientError } from "../api/errors";
import { SupportLink } from "../shell/Support";
import { Button } from "./Button";

type NoticeProps = { tone?: "info" | "warning" | "danger"; icon?: LucideIcon; children: ReactNode };

export function Notice({ tone = "info", icon, children }: NoticeProps) {
  const Icon = icon ?? (tone === "info" ? Info : CircleAlert);
  return (
    <div className={`notice ${tone}`} role={tone === "danger" ? "alert" : "status"}>
      <Icon />
      <div>{children}</div>
    </div>
  );
}

const LIMITS_LINK = ["/limits", "See your limits"] as const;
const RESOLUTION_LINKS: Partial<Record<ErrorCode, readonly [path: string, label: string]>> = {
  payment_limit_exceeded: LIMITS_LINK,
  daily_limit_exceeded: LIMITS_LINK,
  monthly_limit_exceeded: LIMITS_LINK,
  conversion_limit_exceeded: LIMITS_LINK,
  balance_limit_exceeded: LIMITS_LINK,
  insufficient_funds: ["/add", "Add money"],
  debt_outstanding: ["/debts", "See what you owe"],
  account_under_review: ["/", "See why"],
  funding_unfinished: ["/", "See what’s open"],
  account_not_empty: ["/cards", "See your cards"],
  card_not_empty: ["/move", "Move money"],
  last_card: ["/cards/new", "Open a card"],
  no_card_in_currency: ["/cards/new", "Open a card"],
  too_many_deposits_pending: ["/deposits", "See your deposits"],
  too_many_requests_pending: ["/requests", "See your requests"],
};

/**
 * Shows `error.message` and, for some error codes, a link to the screen that resolves it. That
 * screen receives `linkQuery`, which selects the card and amount.
 */
export function ErrorNotice({
  error,
  linkQuery,
}: {
  error: Error | null | undefined;
  linkQuery?: Record<string, string>;
}) {
  if (!error) return null;
  const [path, label] = (error instanceof ApiError && RESOLUTION_LINKS[error.code]) || [];
  const needsSupport = isApiError(
    error,
    "account_frozen",
    "pin_reset_unapproved",
    "internal_error",
  );
  return (
    <Notice tone="danger">
      {error.message}{" "}
      {path && (
        <Link to={linkQuery ? `${path}?${new URLSearchParams(linkQuery)}` : path}>{label}</Link>
      )}
      {needsSupport && <SupportLink>Contact support</SupportLink>}
    </Notice>
  );
}

type EmptyProps = { icon: LucideIcon; title: string; children?: ReactNode; action?: ReactNode };

export function EmptyState({ icon: Icon, title, children, action }: EmptyProps) {
  return (
    <div className="empty">
      <span className="avatar large">
        <Icon />
      </span>
      <strong>{title}</strong>
      {children && <p>{children}</p>}
      {action}
    </div>
  );
}

export function ErrorState({ error, onRetry }: { error: Error; onRetry: () => void }) {
  const isNotFound = isApiError(error, "not_found", "recipient_not_found", "card_not_found");
  return (
    <div role="alert">
      <EmptyState
        icon={isNotFound ? SearchX : isTransientError(error) ? CloudOff : CircleAlert}
        title={isNotFound ? "Nothing here" : "That didn’t load"}
        action={
          isNotFound || (
            <Button variant="soft" isSmall onClick={() => onRetry()}>
              Try again
            </Button>
          )
        }
      >
        {error.message}
      </EmptyState>
    </div>
  );
}

export function Skeleton({ rowCount = 3 }: { rowCount?: number }) {
  return (
    <div className="panel skeleton" role="status" aria-label="Loading">
      {[...Array(rowCount).keys()].map((index) => (
        <div key={index} />
      ))}
    </div>
  );
}

type Query<T> = { data: T | undefined; error: Error | null; refetch: () => unknown };

/**
 * Renders the query's data, or its loading or error state. Cached data takes precedence over an
 * error.
 */
export function QueryBoundary<T>(props: {
  query: Query<T>;
  rowCount?: number;
  children: (data: T) => ReactNode;
}) {
  const { data, error, refetch } = props.query;
  if (data !== undefined) return props.children(data);
  return error ? (
    <ErrorState error={error} onRetry={refetch} />
  ) : (
    <Skeleton rowCount={props.rowCount} />
  );
}

/** Fetches the next page when the sentinel nears the viewport. The button is for keyboard users. */
export function InfiniteList<T>(props: {
  query: UseInfiniteQueryResult<InfiniteData<{ data: T[] }>, Error>;
  empty: ReactNode;
  children: (items: T[]) => ReactNode;
}) {
  const { hasNextPage, isFetching, isError, fetchNextPage, error } = props.query;
  const sentinel = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (!sentinel.current || !hasNextPage || isFetching || isError) return;
    const observer = new IntersectionObserver(
      (entries) => entries.some((entry) => entry.isIntersecting) && fetchNextPage(),
      { rootMargin: "400px" },
    );
    observer.observe(sentinel.current);
    return () => observer.disconnect();
  }, [hasNextPage, isFetching, isError, fetchNextPage]);
  return (
    <QueryBoundary query={props.query} rowCount={6}>
      {({ pages }) => {
        const items = pages.flatMap((page) => page.data);
        return (
          <>
            {items.length
              ? props.children(items)
              : hasNextPage || <div className="panel">{props.empty}</div>}
            {hasNextPage && (
              <div ref={sentinel} className="stack">
                <ErrorNotice error={error} />
                <Button variant="plain" isBusy={isFetching} onClick={() => fetchNextPage()}>
                  Show more
                </Button>
              </div>
            )}
          </>
        );
      }}
    </QueryBoundary>
  );
}
