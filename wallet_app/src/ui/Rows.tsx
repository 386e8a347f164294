import { ChevronRight, type LucideIcon, UserX } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import { formatPhoneNumber } from "../lib/format";
import { CopyButton } from "./Button";

export type UserSummary = {
  id: string;
  name: string | null;
  phone: string | null;
  picture_url: string | null;
};
const TINT_COUNT = 6;
const graphemeSegmenter = new Intl.Segmenter();

export const getDisplayName = (user: UserSummary) => user.name ?? "Closed account";

function getInitials(name: string) {
  const words = name.split(" ");
  const outerWords = words.length > 1 ? [words[0], words.at(-1)] : words;
  return outerWords
    .map((word) => graphemeSegmenter.segment(word ?? "").containing(0)?.segment)
    .join("");
}

export function Avatar({ user, isLarge }: { user: UserSummary; isLarge?: boolean }) {
  const [failedUrl, setFailedUrl] = useState<string>();
  const { name, picture_url: pictureUrl } = user;
  const tint = Number.parseInt(user.id.slice(-4), 16) % TINT_COUNT;
  return (
    <span className={`avatar tint-${tint}${isLarge ? " large" : ""}`} aria-hidden>
      {pictureUrl && pictureUrl !== failedUrl ? (
        <img src={pictureUrl} alt="" loading="lazy" onError={() => setFailedUrl(pictureUrl)} />
      ) : name ? (
        getInitials(name).toUpperCase()
      ) : (
        <UserX />
      )}
    </span>
  );
}

export function IconAvatar(props: { icon: LucideIcon; isLarge?: boolean; tone?: string }) {
  return (
    <span className={`avatar ${props.tone ?? ""}${props.isLarge ? " large" : ""}`}>
      <props.icon />
    </span>
  );
}

export function Badge({ tone, children }: { tone?: string; children: string }) {
  return <span className={`badge ${tone ?? ""}`}>{children}</span>;
}

type RowProps = {
  avatar?: ReactNode;
  title: string;
  /** Distinguishes users who have the same `title`. */
  phone?: string | null;
  detail?: ReactNode;
  trailing?: ReactNode;
  to?: string;
  onClick?: () => void;
  /** Controls rendered below the row. */
  children?: ReactNode;
};

export function RowContent({ avatar, title, phone, detail, trailing }: RowProps) {
  return (
    <>
      {avatar}
      <span className="row-text">
        <strong>
          <bdi>{title}</bdi>
        </strong>
        {phone && <small>{formatPhoneNumber(phone)}</small>}
        {detail && <small>{detail}</small>}
      </span>
      {trailing && <span className="trailing">{trailing}</span>}
    </>
  );
}

/** A list item: a link if `to` is set, or a button if `onClick` is set. */
export function Row({ to, onClick, children, ...row }: RowProps) {
  const content = <RowContent trailing={(to || onClick) && <ChevronRight />} {...row} />;
  return (
    <li>
      {to ? (
        <Link className="row" to={to}>
          {content}
        </Link>
      ) : onClick ? (
        <button type="button" className="row" onClick={onClick}>
          {content}
        </button>
      ) : (
        <div className="row">{content}</div>
      )}
      {children}
    </li>
  );
}

export function RowList({ children }: { children: ReactNode }) {
  return <ul className="panel rows">{children}</ul>;
}

export function DetailList({ children }: { children: ReactNode }) {
  return <dl className="panel detail-list">{children}</dl>;
}

/** Renders nothing if `children` is falsy. `copyText` adds a copy button. */
export function DetailItem(props: { name: string; copyText?: string | null; children: ReactNode }) {
  if (!props.children) return null;
  return (
    <div>
      <dt>{props.name}</dt>
      <dd>
        <bdi>{props.children}</bdi>
        {props.copyText && <CopyButton label={props.name} text={props.copyText} />}
      </dd>
    </div>
  );
}
