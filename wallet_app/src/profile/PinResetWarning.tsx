import { ShieldAlert } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { apiHooks } from "../api/client";
import { useProfile } from "../api/queries";
import { formatDate } from "../lib/format";
import { PinSheet } from "../payments/PinSheet";
import { Notice } from "../ui/States";
import { showToast } from "../ui/Toasts";

export function PinResetWarning() {
  const reset = useProfile().data?.pin_reset;
  const [isCancelling, setCancelling] = useState(false);
  const checkMutation = apiHooks.useMutation("post", "/v1/users/me/pin/check", {
    onSuccess() {
      setCancelling(false);
      showToast("The reset is cancelled");
    },
  });
  if (!reset) return null;
  return (
    <>
      <Notice tone="danger" icon={ShieldAlert}>
        Someone asked to reset your PIN, and can <Link to="/security/reset">set a new one</Link>{" "}
        from {formatDate(reset.ready_at)}. Not you?{" "}
        <button type="button" className="link" onClick={() => setCancelling(true)}>
          Cancel the reset
        </button>
      </Notice>
      {isCancelling && (
        <PinSheet
          isBusy={checkMutation.isPending}
          error={checkMutation.error}
          onSubmitPin={(pin) => checkMutation.mutate({ body: { pin } })}
          onClose={() => setCancelling(false)}
        >
          Your PIN cancels the reset. Otherwise you may lose this account.
        </PinSheet>
      )}
    </>
  );
}
