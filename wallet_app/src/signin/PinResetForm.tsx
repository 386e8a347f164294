import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import type { Schemas } from "../api/client";
import { isApiError } from "../api/errors";
import { completePinReset, publicApi } from "../api/session";
import { formatDateTime } from "../lib/format";
import { SupportLink } from "../shell/Support";
import { Button } from "../ui/Button";
import { Form, TextField } from "../ui/Fields";
import { ErrorNotice, Notice } from "../ui/States";
import { OtpForm } from "./OtpForm";
import { useNewPin } from "./useNewPin";
import { useOtpSender } from "./useOtpSender";

type Props = { phone: string; onCompleted?: () => void };
type Stage =
  | { name: "intro" | "code" }
  | { name: "waiting"; reset: Schemas["PinReset"] }
  | { name: "newPin"; code: string };

/** Verifies an OTP, then starts or shows a reset. It asks for a new PIN only if one can be set. */
export function PinResetForm({ phone, onCompleted }: Props) {
  const [stage, setStage] = useState<Stage>({ name: "intro" });
  const [expiryError, setExpiryError] = useState<Error>();
  const otpSender = useOtpSender(phone, "pin_reset");
  const showCodeForm = () => setStage({ name: "code" });

  async function verifyOtp(code: string) {
    const body = { phone, code };
    const { data: check } = await publicApi.POST("/v1/auth/otp/check", {
      body: { ...body, purpose: "pin_reset" },
    });
    if (check?.pin_reset && new Date(check.pin_reset.ready_at) <= new Date()) {
      return setStage({ name: "newPin", code });
    }
    const { data: reset } = await publicApi.POST("/v1/auth/pin-reset", { body });
    if (reset) setStage({ name: "waiting", reset });
  }

  switch (stage.name) {
    case "intro":
      return (
        <Form onSubmit={() => otpSender.sendOtp(showCodeForm)}>
          <p>
            To protect your money, a reset takes seven days. Start it with a code now, and come back
            here afterwards to choose your new PIN.
          </p>
          <ErrorNotice error={otpSender.error} />
          <Button type="submit" isBusy={otpSender.isBusy}>
            Text me a code
          </Button>
          <Button variant="plain" onClick={showCodeForm}>
            I already have a code
          </Button>
        </Form>
      );
    case "code":
      return <OtpForm otpSender={otpSender} verifyOtp={verifyOtp} initialError={expiryError} />;
    case "waiting":
      return <WaitingNotice reset={stage.reset} />;
    case "newPin":
      return (
        <NewPinForm
          {...{ phone, onCompleted }}
          code={stage.code}
          onOtpExpired={(error) => {
            setExpiryError(error);
            showCodeForm();
          }}
        />
      );
  }
}

function WaitingNotice({ reset }: { reset: Schemas["PinReset"] }) {
  return (
    <Notice>
      Your PIN hasn’t changed yet. To protect your money a reset takes seven days: come back here
      after {formatDateTime(reset.ready_at)} to set the new one. Entering your old PIN cancels it.
      {!reset.is_approved && (
        <>
          {reset.awaits_approval
            ? " We must approve it too, so please "
            : " To keep the account’s history and contacts, "}
          <SupportLink>contact support</SupportLink>.
        </>
      )}
    </Notice>
  );
}

/** An unapproved reset creates a new account, which the user confirms by entering a name. */
function NewPinForm(props: Props & { code: string; onOtpExpired: (error: Error) => void }) {
  const { phone, code } = props;
  const [name, setName] = useState("");
  const [isNewAccountOffered, setNewAccountOffered] = useState(false);
  const newPin = useNewPin("New PIN");
  const resetMutation = useMutation({
    async mutationFn(new_pin: string) {
      const account = isNewAccountOffered ? { name } : { keep_account: true };
      try {
        await completePinReset({ phone, code, new_pin, ...account });
        props.onCompleted?.();
      } catch (error) {
        if (isApiError(error, "code_invalid")) return props.onOtpExpired(error);
        if (isApiError(error, "pin_reset_unapproved") && error.problem?.can_open_new_account) {
          return setNewAccountOffered(true);
        }
        throw error;
      }
    },
    onError: newPin.clearIfRejected,
  });
  function handleSubmit() {
    const pin = newPin.getConfirmedPin();
    if (pin) resetMutation.mutate(pin);
  }
  return (
    <Form onSubmit={handleSubmit}>
      {newPin.fields}
      {isNewAccountOffered && (
        <>
          <Notice>
            Support hasn’t approved this reset. To keep the account’s history and contacts,{" "}
            <SupportLink>contact support</SupportLink> and come back. Or close that empty account
            for good and open a new one.
          </Notice>
          <TextField
            label="Your name"
            autoComplete="name"
            required
            maxLength={80}
            value={name}
            onChange={setName}
          />
        </>
      )}
      <ErrorNotice error={newPin.mismatchError ?? resetMutation.error} />
      <Button type="submit" isBusy={resetMutation.isPending}>
        {isNewAccountOffered ? "Open a new account" : "Reset PIN"}
      </Button>
    </Form>
  );
}
