import { Check, type LucideIcon } from "lucide-react";
import { createStore } from "../lib/store";

type Toast = { id: string; text: string; icon: LucideIcon };
const TOAST_DURATION_MS = 5000;
const TOAST_COUNT_MAX = 3;
const toasts = createStore<Toast[]>([]);

export function showToast(text: string, icon = Check) {
  const id = crypto.randomUUID();
  toasts.setValue([...toasts.getValue(), { id, text, icon }].slice(-TOAST_COUNT_MAX));
  setTimeout(
    () => toasts.setValue(toasts.getValue().filter((toast) => toast.id !== id)),
    TOAST_DURATION_MS,
  );
}

export function Toasts() {
  return (
    <div className="toasts" role="log" aria-label="Notifications">
      {toasts.useValue().map((toast) => (
        <p key={toast.id}>
          <toast.icon />
          {toast.text}
        </p>
      ))}
    </div>
  );
}
