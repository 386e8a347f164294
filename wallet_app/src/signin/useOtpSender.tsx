import { apiHooks, type Schemas } from "../api/client";
import { formatCountdown } from "../lib/format";
import { useRemainingSeconds } from "../lib/hooks";
import { Button } from "../ui/Button";

const RESEND_COOLDOWN_MS = 30_000;
export type OtpPurpose = NonNullable<Schemas["CodeOrder"]["purpose"]>;

/** Sends an OTP by SMS. `resendButton` is disabled for `RESEND_COOLDOWN_MS` after each one. */
export function useOtpSender(phone: string, purpose: OtpPurpose) {
  const mutation = apiHooks.useMutation("post", "/v1/auth/otp");
  const isSent = mutation.isSuccess && mutation.variables.body.phone === phone;
  const cooldownSeconds = useRemainingSeconds(
    isSent ? mutation.submittedAt + RESEND_COOLDOWN_MS : 0,
  );
  const sendOtp = (onSuccess?: () => void) =>
    mutation.mutate({ body: { phone, purpose } }, { onSuccess });
  const resendButton = (
    <Button
      variant="plain"
      disabled={cooldownSeconds > 0}
      isBusy={mutation.isPending}
      onClick={() => sendOtp()}
    >
      {cooldownSeconds
        ? `Send a new code in ${formatCountdown(cooldownSeconds)}`
        : "Send a new code"}
    </Button>
  );
  return {
    sendOtp,
    resendButton,
    isBusy: mutation.isPending,
    error: mutation.error,
    clearError() {
      // A reset would also end the cooldown.
      if (mutation.isError) mutation.reset();
    },
  };
}
