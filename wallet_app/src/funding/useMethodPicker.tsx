import { Plus } from "lucide-react";
import { useState } from "react";
import { Picker } from "../ui/Fields";
import { IconAvatar, Row, RowList } from "../ui/Rows";
import { Sheet } from "../ui/Sheet";
import { QueryBoundary } from "../ui/States";
import { MethodSheet } from "./MethodSheet";
import { NewMethodForm } from "./NewMethodScreen";
import { formatLastDigits, METHOD_KINDS, type Method, useMethods } from "./rails";

type Capability = "can_deposit" | "can_withdraw";

/** Returns why `method` cannot be selected, or undefined if it can. */
function getIneligibilityReason(method: Method, capability: Capability) {
  if (!method[capability]) {
    return capability === "can_withdraw"
      ? "This card can’t receive withdrawals. Use a debit card or a bank account."
      : "We can’t collect from this one. Use a card or a US bank account.";
  }
  return {
    ready: undefined,
    unverified: "Verify it to use it.",
    unusable: "It can’t be used. Open it to see what you can do.",
  }[method.status];
}

/**
 * Returns the selected eligible payment method, and a picker that also explains the ineligible ones
 * and offers to add another.
 */
export function useMethodPicker(capability: Capability, currency: string) {
  const query = useMethods();
  const [selectedId, selectMethod] = useState<string>();
  const [openedId, openMethod] = useState<string>();
  const [isAdding, setAdding] = useState(false);
  const isDeposit = capability === "can_deposit";
  const methods =
    query.data?.filter(
      (method) => method.currency === currency && (!isDeposit || method.rail === "moov"),
    ) ?? [];
  const readyMethods = methods.filter((method) => !getIneligibilityReason(method, capability));
  const method = readyMethods.find(({ id }) => id === selectedId) ?? readyMethods[0];
  const openedMethod = methods.find(({ id }) => id === openedId);
  const picker = (
    <>
      <QueryBoundary query={query} rowCount={1}>
        {() => (
          <>
            {method && (
              <Picker
                label={isDeposit ? "From" : "To"}
                value={method.id}
                onChange={selectMethod}
                options={readyMethods.map((option) => ({
                  id: option.id,
                  avatar: <IconAvatar icon={METHOD_KINDS[option.kind].icon} />,
                  title: option.label,
                  detail: formatLastDigits(option),
                }))}
              />
            )}
            <RowList>
              {methods
                .filter((option) => !readyMethods.includes(option))
                .map((option) => (
                  <Row
                    key={option.id}
                    onClick={() => openMethod(option.id)}
                    avatar={<IconAvatar icon={METHOD_KINDS[option.kind].icon} tone="warning" />}
                    title={`${option.label} ${formatLastDigits(option)}`}
                    detail={getIneligibilityReason(option, capability)}
                  />
                ))}
              <Row
                onClick={() => setAdding(true)}
                avatar={<IconAvatar icon={Plus} tone="info" />}
                title={methods.length ? "Add another payment method" : "Add a payment method"}
                detail={!methods.length && `You need one in ${currency} first`}
              />
            </RowList>
          </>
        )}
      </QueryBoundary>
      {openedMethod && <MethodSheet method={openedMethod} onClose={() => openMethod(undefined)} />}
      {isAdding && (
        <Sheet title="New payment method" onClose={() => setAdding(false)}>
          <NewMethodForm
            isEligible={(railChoice) =>
              railChoice.currency === currency && (!isDeposit || railChoice.rail === "moov")
            }
            isForWithdrawal={!isDeposit}
            onAdded={(id) => {
              selectMethod(id);
              setAdding(false);
            }}
          />
        </Sheet>
      )}
    </>
  );
  return { method, picker };
}
