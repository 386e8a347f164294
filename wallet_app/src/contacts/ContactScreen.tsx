import { ArrowDownLeft, ArrowUpRight, Ban } from "lucide-react";
import { TransactionFeed } from "../activity/TransactionFeed";
import { apiHooks } from "../api/client";
import { useContact } from "../api/queries";
import { formatPhoneNumber } from "../lib/format";
import { ActionLink } from "../ui/Button";
import { SwitchRow } from "../ui/Fields";
import { Avatar, IconAvatar, RowList } from "../ui/Rows";
import { Hero, Screen } from "../ui/Screen";
import { ErrorNotice, QueryBoundary } from "../ui/States";

export function ContactScreen({ id }: { id: string }) {
  const block = apiHooks.useMutation("put", "/v1/blocks/{person_id}");
  const unblock = apiHooks.useMutation("delete", "/v1/blocks/{person_id}");
  const params = { path: { person_id: id } };
  return (
    <Screen title="Contact" backPath="/">
      <QueryBoundary query={useContact(id)}>
        {(contact) => (
          <>
            <Hero avatar={<Avatar user={contact} isLarge />} headline={contact.name} tone="name">
              <small>{formatPhoneNumber(contact.phone)}</small>
            </Hero>
            <div className="actions">
              <ActionLink to={`/send/${id}`} icon={ArrowUpRight}>
                Send
              </ActionLink>
              <ActionLink to={`/request/${id}`} icon={ArrowDownLeft}>
                Request
              </ActionLink>
            </div>
            <RowList>
              <SwitchRow
                avatar={<IconAvatar icon={Ban} />}
                title="Block"
                detail="Refuse their requests and payments"
                checked={contact.is_blocked}
                onChange={(checked) => (checked ? block : unblock).mutate({ params })}
              />
            </RowList>
            <ErrorNotice error={block.error ?? unblock.error} />
            <TransactionFeed filters={{ with: id }} empty="No money has passed between you yet." />
          </>
        )}
      </QueryBoundary>
    </Screen>
  );
}
