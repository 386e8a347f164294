import { useSyncExternalStore } from "react";

/** Creates an observable value that components read with `useValue`. */
export function createStore<T>(value: T) {
  const listeners = new Set<() => void>();
  const getValue = () => value;
  const subscribe = (listener: () => void) => {
    listeners.add(listener);
    return () => void listeners.delete(listener);
  };
  return {
    getValue,
    subscribe,
    setValue(nextValue: T) {
      value = nextValue;
      for (const listener of listeners) listener();
    },
    useValue: () => useSyncExternalStore(subscribe, getValue),
  };
}
