import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { Button } from "../ui/Button";
import { DIGIT_COUNT, DigitsField, Form } from "../ui/Fields";
import { ErrorNotice } from "../ui/States";
import type { useOtpSender } from "./useOtpSender";

type Props = {
  otpSender: ReturnType<typeof useOtpSender>;
  /** Called on the last digit. If it rejects, the field is cleared and the error shown. */
  verifyOtp: (code: string) => Promise<unknown>;
  /** Why an OTP that was verified earlier has to be entered again. */
  initialError?: Error | null;
};

export function OtpForm({ otpSender, verifyOtp, initialError }: Props) {
  const [code, setCode] = useState("");
  const mutation = useMutation({
    mutationFn: verifyOtp,
    onMutate: otpSender.clearError,
    onError: () => setCode(""),
  });
  return (
    <Form onSubmit={() => mutation.isPending || mutation.mutate(code)}>
      <DigitsField
        label="Code"
        hasInitialFocus
        readOnly={mutation.isPending}
        value={code}
        onChange={(text) => {
          setCode(text);
          if (text.length === DIGIT_COUNT && text !== code) mutation.mutate(text);
        }}
      />
      <ErrorNotice error={otpSender.error ?? (mutation.isIdle ? initialError : mutation.error)} />
      <Button type="submit" isBusy={mutation.isPending}>
        Continue
      </Button>
      {otpSender.resendButton}
    </Form>
  );
}
