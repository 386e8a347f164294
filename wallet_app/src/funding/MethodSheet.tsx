import { BadgeCheck, FileSignature, Pencil, RotateCw, Star, Trash2 } from "lucide-react";
import { useState } from "react";
import { apiHooks, refreshQueries } from "../api/client";
import { Button } from "../ui/Button";
import { Form, TextField } from "../ui/Fields";
import { RenameSheet } from "../ui/RenameSheet";
import { IconAvatar, Row, RowList } from "../ui/Rows";
import { ConfirmationSheet, Sheet } from "../ui/Sheet";
import { ErrorNotice, Notice } from "../ui/States";
import { showToast } from "../ui/Toasts";
import { DebitAuthorizationSheet } from "./DebitAuthorization";
import { formatLastDigits, type Method } from "./rails";

export function MethodSheet({ method, onClose }: { method: Method; onClose: () => void }) {
  const [step, setStep] = useState<"rename" | "remove" | "verify" | "authorization">();
  const params = { path: { method_id: method.id } };
  const updateMutation = apiHooks.useMutation("patch", "/v1/payment-methods/{method_id}", {
    onSuccess: onClose,
  });
  const removeMutation = apiHooks.useMutation("delete", "/v1/payment-methods/{method_id}", {
    onSuccess: onClose,
  });
  const resendMutation = apiHooks.useMutation(
    "post",
    "/v1/payment-methods/{method_id}/micro-deposits",
    {
      onSuccess({ status }) {
        showToast(status === "ready" ? "Account verified" : "Two new payments are on their way");
        onClose();
      },
    },
  );
  if (step === "authorization")
    return <DebitAuthorizationSheet method={method} onClose={onClose} />;
  // The last wrong attempt makes the method unusable, and the sheet below then offers a new pair.
  if (step === "verify" && method.status === "unverified") {
    return <VerificationSheet method={method} onClose={onClose} />;
  }
  if (step === "rename") {
    return (
      <RenameSheet
        title="Rename"
        name={method.label}
        lengthMax={40}
        mutation={updateMutation}
        onSave={(label) => updateMutation.mutate({ params, body: { label } })}
        onClose={onClose}
      />
    );
  }
  if (step === "remove") {
    return (
      <ConfirmationSheet
        title={`Remove ${method.label}?`}
        confirmLabel="Remove"
        mutation={removeMutation}
        onConfirm={() => removeMutation.mutate({ params })}
        onClose={onClose}
      >
        You can add it again later.
      </ConfirmationSheet>
    );
  }
  return (
    <Sheet title={`${method.label} ${formatLastDigits(method)}`} onClose={onClose}>
      {method.status === "unusable" && (
        <Notice tone="warning">
          {method.kind === "us_bank"
            ? "This account can’t be used: its verification failed or expired, or the bank returned a payment. Get two new payments to verify it, or remove it and add another."
            : "This one can’t be used any more. Remove it and add another."}
        </Notice>
      )}
      <RowList>
        {method.status === "unverified" && (
          <Row
            onClick={() => setStep("verify")}
            avatar={<IconAvatar icon={BadgeCheck} tone="info" />}
            title="Verify"
          />
        )}
        {method.kind === "us_bank" && method.status === "unusable" && (
          <Row
            onClick={() => resendMutation.isPending || resendMutation.mutate({ params })}
            avatar={<IconAvatar icon={RotateCw} tone="info" />}
            title="Send new verification payments"
          />
        )}
        {method.kind === "us_bank" && (
          <Row
            onClick={() => setStep("authorization")}
            avatar={<IconAvatar icon={FileSignature} />}
            title="Debit authorization"
          />
        )}
        {!method.is_default && (
          <Row
            onClick={() => updateMutation.mutate({ params, body: { is_default: true } })}
            avatar={<IconAvatar icon={Star} />}
            title={`Make default for ${method.currency}`}
          />
        )}
        <Row
          onClick={() => setStep("rename")}
          avatar={<IconAvatar icon={Pencil} />}
          title="Rename"
        />
        <Row
          onClick={() => setStep("remove")}
          avatar={<IconAvatar icon={Trash2} tone="danger" />}
          title="Remove"
        />
      </RowList>
      <ErrorNotice error={updateMutation.error ?? resendMutation.error} />
    </Sheet>
  );
}

function VerificationSheet({ method, onClose }: { method: Method; onClose: () => void }) {
  const [cents, setCents] = useState(["", ""]);
  const verifyMutation = apiHooks.useMutation("post", "/v1/payment-methods/{method_id}/verify", {
    onSuccess() {
      showToast("Account verified");
      onClose();
    },
    onError: () => void refreshQueries(),
  });
  const params = { path: { method_id: method.id } };
  return (
    <Sheet title="Verify your account" onClose={onClose}>
      <p className="muted">
        Two payments of under a dollar reach it within a few days. Enter each in cents: 18 for
        $0.18. They expire after 14 days.
      </p>
      <Form
        onSubmit={() =>
          verifyMutation.mutate({ params, body: { amounts_minor: cents.map(Number) } })
        }
      >
        <div className="field-pair">
          {["First, in cents", "Second, in cents"].map((label, index) => (
            <TextField
              key={label}
              label={label}
              hasInitialFocus={index === 0}
              required
              inputMode="numeric"
              pattern="\d{1,2}"
              title="Whole cents, such as 18"
              value={cents[index] ?? ""}
              onChange={(text) => setCents(cents.with(index, text.trim()))}
            />
          ))}
        </div>
        <ErrorNotice error={verifyMutation.error} />
        <Button type="submit" isBusy={verifyMutation.isPending}>
          Verify
        </Button>
      </Form>
    </Sheet>
  );
}
