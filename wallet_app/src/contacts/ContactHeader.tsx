import { formatPhoneNumber } from "../lib/format";
import { Avatar, Badge, getDisplayName, RowContent, type UserSummary } from "../ui/Rows";

export function ContactHeader({ contact }: { contact: UserSummary & { is_contact?: boolean } }) {
  return (
    <div className="panel row">
      <RowContent
        avatar={<Avatar user={contact} />}
        title={getDisplayName(contact)}
        detail={contact.phone && formatPhoneNumber(contact.phone)}
        trailing={contact.is_contact === false && <Badge tone="warning">New: check the name</Badge>}
      />
    </div>
  );
}
