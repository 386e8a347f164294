import type { ReactNode } from "react";
import { getConfig } from "../api/config";

/** Returns the operator's support contacts, the preferred one first. */
export function listSupportContacts() {
  const { url, phone, email } = getConfig().support;
  const contacts = [
    url && { kind: "url", label: url.replace(/^https?:\/\//, ""), href: url },
    phone && { kind: "phone", label: phone, href: `tel:${phone.replace(/[^+\d]/g, "")}` },
    email && { kind: "email", label: email, href: `mailto:${email}` },
  ];
  return contacts.flatMap((contact) => contact || []);
}

function ExternalLink({ href, children }: { href: string; children: ReactNode }) {
  return (
    <a href={href} target={href.startsWith("http") ? "_blank" : undefined} rel="noreferrer">
      {children}
    </a>
  );
}

/** Links `children` to the preferred support contact. They stay plain text if there is none. */
export function SupportLink({ children }: { children: ReactNode }) {
  const [contact] = listSupportContacts();
  return contact ? <ExternalLink href={contact.href}>{children}</ExternalLink> : children;
}

/** Links to whichever of support, the terms and the privacy notice are configured. */
export function LegalLinks() {
  const { terms_url, privacy_url } = getConfig().legal;
  const links = Object.entries({
    Help: listSupportContacts()[0]?.href,
    Terms: terms_url,
    Privacy: privacy_url,
  }).flatMap(([label, href]) => (href ? { label, href } : []));
  if (links.length === 0) return null;
  return (
    <p className="legal-links">
      {links.map(({ label, href }, index) => (
        <span key={label}>
          {index > 0 && " · "}
          <ExternalLink href={href}>{label}</ExternalLink>
        </span>
      ))}
    </p>
  );
}
