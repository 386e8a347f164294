import { X } from "lucide-react";
import { type ReactNode, useId, useLayoutEffect, useRef } from "react";
import { createPortal } from "react-dom";
import { Button, IconButton } from "./Button";
import { isWithinDoubleTapInterval } from "./doubleTap";
import { ErrorNotice } from "./States";

type SheetProps = { title: string; onClose: () => void; children: ReactNode };

/** A modal dialog, open while mounted. On narrow viewports it is a bottom sheet. */
export function Sheet({ title, onClose, children }: SheetProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    // Never focus a button: key repeat could activate it.
    (
      element?.querySelector<HTMLElement>("[data-initial-focus]") ?? element?.querySelector("h2")
    )?.focus();
    return () => element?.close();
  }, []);
  return createPortal(
    <dialog
      ref={dialog}
      className="sheet"
      aria-labelledby={id}
      closedby="any"
      // A second Escape closes a dialog despite `preventDefault`, so reopen it while mounted.
      onClose={({ currentTarget }) =>
        currentTarget.isConnected && !currentTarget.open && currentTarget.showModal()
      }
      onCancel={(event) => {
        event.preventDefault();
        event.stopPropagation();
        // The second tap of the double tap that opened this sheet may land on its backdrop.
        if (!isWithinDoubleTapInterval()) onClose();
      }}
    >
      <header>
        <h2 id={id} tabIndex={-1}>
          {title}
        </h2>
        <IconButton icon={X} label="Close" onClick={onClose} />
      </header>
      {children}
    </dialog>,
    document.body,
  );
}

type ConfirmProps = SheetProps & {
  confirmLabel: string;
  dismissLabel?: string;
  onConfirm: () => void;
  mutation: { isPending: boolean; error: Error | null };
};

/** Requests confirmation of an irreversible action. */
export function ConfirmationSheet({
  confirmLabel,
  dismissLabel,
  onConfirm,
  mutation,
  children,
  ...sheet
}: ConfirmProps) {
  return (
    <Sheet {...sheet}>
      <p className="muted">{children}</p>
      <ErrorNotice error={mutation.error} />
      <Button variant="danger" isBusy={mutation.isPending} onClick={onConfirm}>
        {confirmLabel}
      </Button>
      {dismissLabel && (
        <Button variant="plain" onClick={sheet.onClose}>
          {dismissLabel}
        </Button>
      )}
    </Sheet>
  );
}
