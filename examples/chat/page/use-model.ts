import { useEffect, useState } from 'react';

const RETRY_MS = 2000;

interface ModelInfo {
  label: string;
  /** What the scripted model can play. A real one has none. */
  suggestions: string[];
}

/** Asks the server which model it has, until it answers. */
export function useModel(): ModelInfo {
  const [model, setModel] = useState<ModelInfo>({ label: 'Connecting…', suggestions: [] });
  useEffect(() => {
    let timer: ReturnType<typeof setTimeout>;
    const ask = async (): Promise<void> => {
      try {
        const response = await fetch('/api/model', { signal: AbortSignal.timeout(5 * RETRY_MS) });
        if (!response.ok) throw new Error(response.statusText);
        setModel((await response.json()) as ModelInfo);
      } catch {
        setModel({ label: 'Server unreachable', suggestions: [] });
        timer = setTimeout(() => void ask(), RETRY_MS);
      }
    };
    void ask();
    return () => clearTimeout(timer);
  }, []);
  return model;
}
