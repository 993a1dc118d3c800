import { type Dispatch, type SetStateAction, useEffect, useState } from 'react';

export function load<Value>(key: string): Value | undefined {
  try {
    return (JSON.parse(sessionStorage.getItem(key) ?? 'null') as Value | null) ?? undefined;
  } catch {
    return undefined;
  }
}

/** Saves a value when the page goes, not each time it changes. Gives the clean-up. */
export function saveOnLeaving(key: string, valueOf: () => unknown): () => void {
  const save = (): void => {
    try {
      sessionStorage.setItem(key, JSON.stringify(valueOf()));
    } catch {
      // It does not fit. Starting afresh is better than starting from an older value.
      sessionStorage.removeItem(key);
    }
  };
  addEventListener('pagehide', save);
  return () => removeEventListener('pagehide', save);
}

/** State that survives a reload. */
export function useStored<Value>(key: string, initial: Value): [Value, Dispatch<SetStateAction<Value>>] {
  const [value, setValue] = useState(() => load<Value>(key) ?? initial);
  useEffect(() => saveOnLeaving(key, () => value), [key, value]);
  return [value, setValue];
}
