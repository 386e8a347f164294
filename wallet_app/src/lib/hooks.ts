import { useEffect, useState } from "react";

/** Returns `value` after it has been unchanged for `delayMs`. */
export function useDebouncedValue<T>(value: T, delayMs = 250): T {
  const [debouncedValue, setDebouncedValue] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setDebouncedValue(value), delayMs);
    return () => clearTimeout(timer);
  }, [value, delayMs]);
  return debouncedValue;
}

/** Returns the whole seconds until `deadlineMs`, a Unix time on the device's clock. */
export function useRemainingSeconds(deadlineMs: number): number {
  const [, setTick] = useState(0);
  const remainingSeconds = Math.max(0, Math.ceil((deadlineMs - Date.now()) / 1000));
  const isRunning = remainingSeconds > 0;
  useEffect(() => {
    if (!isRunning) return;
    const timer = setInterval(() => setTick((tick) => tick + 1), 500);
    return () => clearInterval(timer);
  }, [isRunning]);
  return remainingSeconds;
}
