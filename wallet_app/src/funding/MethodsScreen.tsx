import { Landmark, Plus } from "lucide-react";
import { useState } from "react";
import { LinkButton } from "../ui/Button";
import { Badge, IconAvatar, Row, RowList } from "../ui/Rows";
import { Screen } from "../ui/Screen";
import { EmptyState, QueryBoundary } from "../ui/States";
import { MethodSheet } from "./MethodSheet";
import { formatLastDigits, METHOD_KINDS, useMethods } from "./rails";

const BADGES = {
  unverified: <Badge tone="warning">To verify</Badge>,
  unusable: <Badge tone="danger">Can’t be used</Badge>,
  ready: undefined,
};

export function MethodsScreen() {
  const query = useMethods();
  const [selectedId, selectMethod] = useState<string>();
  const selectedMethod = query.data?.find(({ id }) => id === selectedId);
  return (
    <Screen title="Payment methods" backPath="/cards">
      <div className="stack fill">
        <QueryBoundary query={query}>
          {(methods) =>
            methods.length ? (
              <RowList>
                {methods.map((method) => (
                  <Row
                    key={method.id}
                    onClick={() => selectMethod(method.id)}
                    avatar={<IconAvatar icon={METHOD_KINDS[method.kind].icon} />}
                    title={method.label}
                    detail={`${formatLastDigits(method)} · ${method.currency}${method.can_withdraw ? "" : " · Deposits only"}`}
                    trailing={
                      BADGES[method.status] ?? (method.is_default && <Badge>Default</Badge>)
                    }
                  />
                ))}
              </RowList>
            ) : (
              <EmptyState icon={Landmark} title="No payment methods">
                Add a bank account or a card to withdraw to, or to add money from.
              </EmptyState>
            )
          }
        </QueryBoundary>
        <LinkButton icon={Plus} to="/methods/new">
          Add a payment method
        </LinkButton>
      </div>
      {selectedMethod && (
        <MethodSheet method={selectedMethod} onClose={() => selectMethod(undefined)} />
      )}
    </Screen>
  );
}
