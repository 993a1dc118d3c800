import { useEffect, useState } from 'react';
import type { LookUp } from '../../formats.js';
import { loadLookUps } from './api.js';

const POLL_MS = 150;
const RETRY_MS = 2000;

/** The look-ups that the server has begun for a run's cards. It asks until the run and all of those have ended. */
export function useLookUps(traceId: string | undefined, isRunning: boolean): LookUp[] {
  const [known, setKnown] = useState<{ traceId: string; lookUps: LookUp[] }>();
  useEffect(() => {
    if (!traceId) return undefined;
    const work = new AbortController();
    const poll = async (): Promise<void> => {
      while (!work.signal.aborted) {
        const lookUps = await loadLookUps(traceId, work.signal).catch(() => undefined);
        if (lookUps) setKnown({ traceId, lookUps });
        if (!isRunning && lookUps?.every(({ end }) => end !== undefined)) return;
        await new Promise((resume) => setTimeout(resume, lookUps ? POLL_MS : RETRY_MS));
      }
    };
    void poll();
    return () => work.abort();
  }, [traceId, isRunning]);
  return known && known.traceId === traceId ? known.lookUps : [];
}
