import { useState } from "react";
import { isApiError } from "../api/errors";
import { DigitsField } from "../ui/Fields";

/**
 * Fields for a new PIN. `getConfirmedPin` returns it if both match, and otherwise sets
 * `mismatchError`.
 */
export function useNewPin(label: string) {
  const [pin, setPin] = useState("");
  const [confirmation, setConfirmation] = useState("");
  const [mismatchError, setMismatchError] = useState<Error>();
  return {
    mismatchError,
    getConfirmedPin() {
      setMismatchError(pin === confirmation ? undefined : new Error("The two PINs don’t match."));
      if (pin === confirmation) return pin;
      setConfirmation("");
    },
    clearIfRejected(error: Error) {
      if (!isApiError(error, "pin_too_simple")) return;
      setPin("");
      setConfirmation("");
    },
    fields: (
      <>
        <DigitsField
          label={label}
          hint="Six digits that nobody could guess."
          isMasked
          value={pin}
          onChange={setPin}
        />
        <DigitsField
          label="Type it again"
          isMasked
          value={confirmation}
          onChange={setConfirmation}
        />
      </>
    ),
  };
}
