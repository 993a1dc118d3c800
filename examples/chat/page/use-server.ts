import { useEffect, useState } from 'react';
import type { Suggestion } from '#demo';
import type { AgentName } from './chat/api.js';
import type { Period } from './chat/timing.js';

const POLL_MS = 2000;
const PATIENCE_MS = 4000;

interface Status {
  label: string;
  /** What the scripted model can play. A real one has none. Some need an agent of their own. */
  suggestions: (Suggestion & { agent?: AgentName })[];
  /** When the server was frozen. */
  stalls: Period[];
  startedAt: number;
  now: number;
}

export interface Server extends Pick<Status, 'label' | 'suggestions' | 'stalls'> {
  /** What to add to this browser's time to get the server's. Undefined until the server has answered. */
  clockOffset?: number;
  isSilent?: true;
}

/** Keeps asking how the server is, since a frozen one breaks no connection. `onBack` follows an outage or a restart. */
export function useServer(onBack: () => void): Server {
  const [server, setServer] = useState<Server>({ label: 'Connecting…', suggestions: [], stalls: [] });
  useEffect(() => {
    let timer: ReturnType<typeof setTimeout>;
    let lastSeen: number | 'silent' | undefined;
    const ask = async (): Promise<void> => {
      try {
        const response = await fetch('/api/status', { signal: AbortSignal.timeout(PATIENCE_MS) });
        if (!response.ok) throw new Error(response.statusText);
        const { startedAt, now, ...status } = (await response.json()) as Status;
        setServer({ ...status, clockOffset: now - Date.now() });
        if (lastSeen !== undefined && lastSeen !== startedAt) onBack();
        lastSeen = startedAt;
      } catch {
        lastSeen = 'silent';
        setServer((before) => ({ ...before, label: 'Server unreachable', isSilent: true }));
      }
      timer = setTimeout(() => void ask(), POLL_MS);
    };
    void ask();
    return () => clearTimeout(timer);
  }, [onBack]);
  return server;
}
