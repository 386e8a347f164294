import { useMutation } from "@tanstack/react-query";
import { Landmark } from "lucide-react";
import { useState } from "react";

import { api, type Schemas } from "../api/client";
import { useCards, useProfile } from "../api/queries";
import { navigateBack } from "../lib/navigation";
import { Button, LinkButton } from "../ui/Button";
import { Form, SelectField, TextField } from "../ui/Fields";
import { COUNTRIES } from "../ui/PhoneField";
import { Screen } from "../ui/Screen";
import { EmptyState, ErrorNotice, QueryBoundary } from "../ui/States";
import { showToast } from "../ui/Toasts";
import { CardForm } from "./CardForm";
import { METHOD_KINDS, useRails } from "./rails";

type Kind = keyof typeof METHOD_KINDS;
type Input = { label: string; hint?: string };

const ACCOUNT_NUMBER = { label: "Account number" };
const INPUTS: Record<Exclude<Kind, "card">, Record<string, Input>> = {
  us_bank: { routing_number: { label: "Routing number" }, account_number: ACCOUNT_NUMBER },
  iban: { iban: { label: "IBAN" } },
  bank_account: {
    account_number: ACCOUNT_NUMBER,
    bank_code: { label: "Bank code", hint: "A BIC, sort code, IFSC or the like." },
  },
};

export function NewMethodScreen() {
  return (
    <Screen title="New payment method" backPath="/methods">
      <NewMethodForm onAdded={() => navigateBack("/methods")} />
    </Screen>
  );
}

/**
 * Offers the method kinds of the rails that satisfy `isEligible`, or of all rails if it is unset.
 */
export function NewMethodForm(props: {
  isEligible?: (railChoice: Schemas["RailChoice"]) => boolean;
  isForWithdrawal?: boolean;
  onAdded: (methodId?: string) => void;
}) {
  const profile = useProfile().data;
  return (
    <QueryBoundary query={useRails()}>
      {(allRails) => {
        const rails = allRails.filter(
          (railChoice) =>
            railChoice.method_kinds.length && (props.isEligible?.(railChoice) ?? true),
        );
        return rails.length ? (
          <MethodForm rails={rails} name={profile?.name ?? ""} {...props} />
        ) : (
          <EmptyState
            icon={Landmark}
            title="None can be linked"
            action={<LinkButton to="/move">Move money</LinkButton>}
          >
            No bank or card can be linked in this currency yet. You can move the money to a card in
            another currency.
          </EmptyState>
        );
      }}
    </QueryBoundary>
  );
}

/** Returns the selected option if it is in `options`, and otherwise the first option. */
function useOption<T extends string>(options: T[], initialOption?: string) {
  const [selected, selectOption] = useState(initialOption);
  return [
    options.find((option) => option === selected) ?? (options[0] as T),
    selectOption,
  ] as const;
}

type Props = {
  rails: Schemas["RailChoice"][];
  name: string;
  isForWithdrawal?: boolean;
  onAdded: (methodId?: string) => void;
};

function MethodForm({ rails, name, isForWithdrawal, onAdded }: Props) {
  const currencies = [...new Set(rails.map((railChoice) => railChoice.currency))];
  const [currency, selectCurrency] = useOption(currencies, useCards().data?.[0]?.currency);
  const kinds = (Object.keys(METHOD_KINDS) as Kind[]).filter((kind) =>
    rails.some(
      (railChoice) => railChoice.currency === currency && railChoice.method_kinds.includes(kind),
    ),
  );
  const [kind, selectKind] = useOption(kinds);
  const [holderName, setHolderName] = useState(name);

  return (
    <div className="stack fill">
      {currencies.length > 1 && (
        <SelectField
          label="Currency"
          value={currency}
          options={currencies.map((code) => [code, code])}
          onChange={selectCurrency}
        />
      )}
      <SelectField
        label="Kind"
        value={kind}
        options={kinds.map((option) => [
          option,
          isForWithdrawal && option === "card" ? "Debit card" : METHOD_KINDS[option].name,
        ])}
        hint={
          isForWithdrawal && kind === "card"
            ? "A credit card can’t receive withdrawals."
            : undefined
        }
        onChange={selectKind}
      />
      <TextField label="Holder’s name" maxLength={70} value={holderName} onChange={setHolderName} />
      {kind === "card" ? (
        <CardForm holderName={holderName} onAdded={onAdded} />
      ) : (
        <BankAccountForm
          kind={kind}
          currency={currency}
          holderName={holderName}
          onAdded={onAdded}
        />
      )}
    </div>
  );
}

function BankAccountForm(props: {
  kind: keyof typeof INPUTS;
  currency: string;
  holderName: string;
  onAdded: (methodId?: string) => void;
}) {
  const { kind, currency, holderName: holder_name } = props;
  const [accountType, selectAccountType] = useOption(["checking", "savings"] as const);
  const [values, setValues] = useState<Record<string, string>>({});
  const [country, selectCountry] = useState("");
  const addMutation = useMutation({
    mutationFn() {
      const details = Object.fromEntries(
        Object.keys(INPUTS[kind]).map((key) => [key, values[key]]),
      );
      const account_type = kind === "us_bank" ? accountType : undefined;
      const body = {
        ...details,
        kind,
        currency,
        holder_name,
        account_type,
        country: (kind === "bank_account" && country) || undefined,
      };
      return api.POST("/v1/payment-methods", { body });
    },
    onSuccess({ data }) {
      showToast(
        data?.status === "unverified" ? "Added. Verify it to use it" : "Payment method added",
      );
      props.onAdded(data?.id);
    },
  });

  return (
    <Form className="stack fill" onSubmit={addMutation.mutate}>
      {Object.entries(INPUTS[kind]).map(([field, input]) => (
        <TextField
          key={field}
          required
          autoComplete="off"
          spellCheck={false}
          inputMode={kind === "us_bank" ? "numeric" : undefined}
          value={values[field] ?? ""}
          onChange={(text) => setValues({ ...values, [field]: text })}
          {...input}
        />
      ))}
      {kind === "bank_account" && (
        <SelectField
          label="Bank’s country"
          value={country}
          options={[
            ["", "Work it out from the details"],
            ...COUNTRIES.map(({ code, name }): [string, string] => [code, name]),
          ]}
          onChange={selectCountry}
        />
      )}
      {kind === "us_bank" && (
        <SelectField
          label="Account type"
          value={accountType}
          options={[
            ["checking", "Checking"],
            ["savings", "Savings"],
          ]}
          onChange={selectAccountType}
        />
      )}
      <ErrorNotice error={addMutation.error} />
      <Button type="submit" isBusy={addMutation.isPending}>
        Add
      </Button>
    </Form>
  );
}
