import { useProfile } from "../api/queries";
import { formatPhoneNumber } from "../lib/format";
import { replaceRoute } from "../lib/navigation";
import { PinResetForm } from "../signin/PinResetForm";
import { Screen } from "../ui/Screen";
import { QueryBoundary } from "../ui/States";
import { showToast } from "../ui/Toasts";

function completeReset() {
  showToast("Your new PIN is set");
  replaceRoute("/");
}

export function PinResetScreen() {
  return (
    <Screen title="Reset your PIN" backPath="/security">
      <QueryBoundary query={useProfile()}>
        {({ phone }) => (
          <>
            <p className="muted">For {formatPhoneNumber(phone)}.</p>
            <PinResetForm phone={phone} onCompleted={completeReset} />
          </>
        )}
      </QueryBoundary>
    </Screen>
  );
}
