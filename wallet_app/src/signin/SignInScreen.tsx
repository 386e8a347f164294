// The API reveals whether a number is registered only with a correct OTP, so login and sign-up
// share their first two steps.
import { useMutation } from "@tanstack/react-query";
import { ArrowLeft } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { getBrandName } from "../api/config";
import { isApiError } from "../api/errors";
import { logIn, publicApi, signUp } from "../api/session";
import { formatPhoneNumber } from "../lib/format";
import { PinForm } from "../payments/PinSheet";
import { Brand, ThemeButton } from "../shell/Brand";
import { LegalLinks } from "../shell/Support";
import { Button, IconButton } from "../ui/Button";
import { Form, TextField } from "../ui/Fields";
import { PhoneField, usePhoneInput } from "../ui/PhoneField";
import { Title } from "../ui/Screen";
import { ErrorNotice, Notice } from "../ui/States";
import { Illustration } from "./Illustration";
import { OtpForm } from "./OtpForm";
import { PinResetForm } from "./PinResetForm";
import { draft, pushStep, type Step, saveDraft, useStep } from "./progress";
import { useNewPin } from "./useNewPin";
import { useOtpSender } from "./useOtpSender";

export function SignInScreen({ isRevoked }: { isRevoked: boolean }) {
  const step = useStep();
  const { phone = "", code = "" } = draft.useValue() ?? {};
  // The URL fragment can prefill the number; the sandbox's page uses this.
  const phoneInput = usePhoneInput(
    formatPhoneNumber(/^#phone=(\+\d+)$/.exec(location.hash)?.[1] ?? phone),
  );
  useEffect(() => history.replaceState(history.state, "", location.pathname + location.search), []);
  const otpSender = useOtpSender(step === "phone" ? phoneInput.e164 : phone, "sign_in");
  const signInMutation = useMutation({
    mutationFn: ({ pin, name }: { pin: string; name?: string }) =>
      name === undefined ? logIn({ phone, code, pin }) : signUp({ phone, code, pin, name }),
    onError(error) {
      if (isApiError(error, "code_invalid")) saveDraft(phone);
      else if (isApiError(error, "already_registered")) pushStep("pin");
      else if (isApiError(error, "not_registered")) pushStep("signUp");
    },
  });
  function showCodeStep() {
    saveDraft(phoneInput.e164);
    signInMutation.reset();
    pushStep("code");
  }
  async function verifyOtp(enteredCode: string) {
    const body = { phone, code: enteredCode };
    const { data } = await publicApi.POST("/v1/auth/otp/check", { body });
    signInMutation.reset();
    saveDraft(phone, enteredCode);
    pushStep(data?.is_registered ? "pin" : "signUp");
  }
  const phoneLabel = <b>{formatPhoneNumber(phone)}</b>;

  const steps: Record<Step, { title: string; subtitle: ReactNode; form: ReactNode }> = {
    phone: {
      title: "Send money to any phone, anywhere",
      subtitle: "Sign in or open an account with your mobile number.",
      form: (
        <Form onSubmit={() => otpSender.sendOtp(showCodeStep)}>
          {isRevoked && (
            <Notice>You were signed out, perhaps by signing in on another device.</Notice>
          )}
          <PhoneField label="Phone number" phone={phoneInput} />
          <ErrorNotice error={otpSender.error} />
          <Button type="submit" isBusy={otpSender.isBusy}>
            Continue
          </Button>
          <Button
            variant="plain"
            onClick={({ currentTarget }) => {
              otpSender.clearError();
              if (currentTarget.form?.reportValidity()) showCodeStep();
            }}
          >
            I already have a code
          </Button>
        </Form>
      ),
    },
    code: {
      title: "Check your texts",
      subtitle: <>Enter the six-digit code that we sent to {phoneLabel}.</>,
      form: (
        <OtpForm
          otpSender={otpSender}
          verifyOtp={verifyOtp}
          initialError={
            isApiError(signInMutation.error, "code_invalid") ? signInMutation.error : null
          }
        />
      ),
    },
    pin: {
      title: "Enter your PIN",
      subtitle: <>Welcome back. You’re signing in as {phoneLabel}.</>,
      form: (
        <PinForm
          isBusy={signInMutation.isPending}
          error={signInMutation.error}
          onSubmitPin={(pin) => signInMutation.mutate({ pin })}
          onForgotPin={() => pushStep("reset")}
        />
      ),
    },
    signUp: {
      title: `Welcome to ${getBrandName()}`,
      subtitle: <>One last step to open an account for {phoneLabel}.</>,
      form: (
        <SignUpForm
          isBusy={signInMutation.isPending}
          error={signInMutation.error}
          onSubmit={signInMutation.mutateAsync}
        />
      ),
    },
    reset: {
      title: "Reset your PIN",
      subtitle: <>For {phoneLabel}.</>,
      form: <PinResetForm phone={phone} />,
    },
  };
  const { title, subtitle, form } = steps[step];

  return (
    <main className="signin" data-step={step}>
      <header>
        {step === "phone" ? (
          <Brand />
        ) : (
          <IconButton icon={ArrowLeft} label="Back" onClick={() => history.back()} />
        )}
        <ThemeButton />
      </header>
      <Illustration />
      <div key={step} className="stack">
        <Title>{title}</Title>
        <p className="muted">{subtitle}</p>
        {form}
        <LegalLinks />
      </div>
    </main>
  );
}

function SignUpForm(props: {
  isBusy: boolean;
  error: Error | null;
  onSubmit: (account: { name: string; pin: string }) => Promise<unknown>;
}) {
  const [name, setName] = useState("");
  const newPin = useNewPin("Choose a PIN");
  function handleSubmit() {
    const pin = newPin.getConfirmedPin();
    if (pin) props.onSubmit({ name, pin }).catch(newPin.clearIfRejected);
  }
  return (
    <Form onSubmit={handleSubmit}>
      <TextField
        label="Your name"
        hint="People see it when you pay them."
        autoComplete="name"
        hasInitialFocus
        required
        maxLength={80}
        value={name}
        onChange={setName}
      />
      {newPin.fields}
      <ErrorNotice error={newPin.mismatchError ?? props.error} />
      <Button type="submit" isBusy={props.isBusy}>
        Open account
      </Button>
    </Form>
  );
}
