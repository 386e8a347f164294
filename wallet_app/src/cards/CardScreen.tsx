import {
  ArrowLeftRight,
  ArrowUpRight,
  FileText,
  Landmark,
  List,
  Pencil,
  Plus,
  Star,
  Trash2,
} from "lucide-react";
import { useState } from "react";
import { useSearchParams } from "wouter";
import { apiHooks } from "../api/client";
import { formatDate, formatMinorUnits } from "../lib/format";
import { ActionLink } from "../ui/Button";
import { RenameSheet } from "../ui/RenameSheet";
import { DetailItem, DetailList, IconAvatar, Row, RowList } from "../ui/Rows";
import { Screen } from "../ui/Screen";
import { ErrorNotice, QueryBoundary } from "../ui/States";
import { CardFace } from "./CardFace";
import { CloseCardSheet } from "./CloseCardSheet";

export function CardScreen({ id }: { id: string }) {
  const params = { path: { card_id: id } };
  const query = apiHooks.useQuery("get", "/v1/cards/{card_id}", {
    params: { ...params, query: { include_closed: true } },
  });
  const [searchParams] = useSearchParams();
  const [sheet, setSheet] = useState<"rename" | "close" | undefined>(
    searchParams.has("close") ? "close" : undefined,
  );
  const updateMutation = apiHooks.useMutation("patch", "/v1/cards/{card_id}", {
    onSuccess: () => setSheet(undefined),
  });
  function closeSheet() {
    setSheet(undefined);
    updateMutation.reset();
  }
  return (
    <Screen title={query.data?.name ?? "Card"} backPath="/cards">
      <QueryBoundary query={query}>
        {(card) => (
          <>
            <CardFace card={card} />
            {!card.closed_at && (
              <div className="actions">
                <ActionLink to={`/send?card=${id}`} icon={ArrowUpRight}>
                  Send
                </ActionLink>
                <ActionLink to={`/move?card=${id}`} icon={ArrowLeftRight}>
                  Move
                </ActionLink>
                <ActionLink to={`/add?card=${id}`} icon={Plus}>
                  Add money
                </ActionLink>
                <ActionLink to={`/withdraw?card=${id}`} icon={Landmark}>
                  Withdraw
                </ActionLink>
              </div>
            )}
            <DetailList>
              <DetailItem name="Total in">
                {formatMinorUnits(card.credited_minor, card.currency)}
              </DetailItem>
              <DetailItem name="Total out">
                {formatMinorUnits(card.debited_minor, card.currency)}
              </DetailItem>
              <DetailItem name="Opened">{formatDate(card.created_at)}</DetailItem>
              <DetailItem name="Closed">{card.closed_at && formatDate(card.closed_at)}</DetailItem>
            </DetailList>
            <RowList>
              <Row
                to={`/activity?card=${id}`}
                avatar={<IconAvatar icon={List} />}
                title="Activity"
              />
              <Row
                to={`/statements?card=${id}`}
                avatar={<IconAvatar icon={FileText} />}
                title="Statements"
              />
              {!card.closed_at && (
                <>
                  <Row
                    onClick={() => setSheet("rename")}
                    avatar={<IconAvatar icon={Pencil} />}
                    title="Rename"
                  />
                  {!card.is_primary && (
                    <Row
                      onClick={() => updateMutation.mutate({ params, body: { is_primary: true } })}
                      avatar={<IconAvatar icon={Star} />}
                      title="Make primary"
                      detail="Incoming money lands here first"
                    />
                  )}
                  <Row
                    onClick={() => setSheet("close")}
                    avatar={<IconAvatar icon={Trash2} tone="danger" />}
                    title="Close card"
                  />
                </>
              )}
            </RowList>
            {!sheet && <ErrorNotice error={updateMutation.error} />}
            {sheet === "rename" && (
              <RenameSheet
                title="Rename card"
                name={card.name}
                lengthMax={40}
                mutation={updateMutation}
                onSave={(name) => updateMutation.mutate({ params, body: { name } })}
                onClose={closeSheet}
              />
            )}
            {sheet === "close" && !card.closed_at && (
              <CloseCardSheet card={card} onClose={closeSheet} />
            )}
          </>
        )}
      </QueryBoundary>
    </Screen>
  );
}
