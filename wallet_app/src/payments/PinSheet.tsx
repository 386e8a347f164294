import { type ReactNode, useState } from "react";
import { useLocation } from "wouter";
import { Button } from "../ui/Button";
import { DIGIT_COUNT, DigitsField, Form } from "../ui/Fields";
import { Sheet } from "../ui/Sheet";
import { ErrorNotice } from "../ui/States";

type PinFormProps = {
  isBusy: boolean;
  error?: Error | null;
  onSubmitPin: (pin: string) => void;
  onForgotPin: () => void;
  /** The label of a destructive submit button. If unset, the last digit submits the form. */
  dangerLabel?: string;
};

export function PinForm({ isBusy, error, onSubmitPin, onForgotPin, dangerLabel }: PinFormProps) {
  const [pin, setPin] = useState("");
  function submitPin(enteredPin: string) {
    setPin("");
    onSubmitPin(enteredPin);
  }
  return (
    <Form onSubmit={() => submitPin(pin)}>
      <DigitsField
        label="PIN"
        isMasked
        hasInitialFocus
        readOnly={isBusy}
        value={isBusy ? "0".repeat(DIGIT_COUNT) : pin}
        onChange={(text) =>
          text.length === DIGIT_COUNT && !dangerLabel ? submitPin(text) : setPin(text)
        }
      />
      <ErrorNotice error={error} />
      <Button type="submit" variant={dangerLabel ? "danger" : "primary"} isBusy={isBusy}>
        {dangerLabel ?? "Continue"}
      </Button>
      <Button variant="plain" disabled={isBusy} onClick={onForgotPin}>
        I forgot my PIN
      </Button>
    </Form>
  );
}

export function PinSheet(
  props: Omit<PinFormProps, "onForgotPin"> & {
    title?: string;
    onClose: () => void;
    children: ReactNode;
  },
) {
  const [, navigate] = useLocation();
  function openReset() {
    props.onClose();
    navigate("/security/reset");
  }
  return (
    <Sheet title={props.title ?? "Enter your PIN"} onClose={props.onClose}>
      <p className="muted">{props.children}</p>
      <PinForm {...props} onForgotPin={openReset} />
    </Sheet>
  );
}
