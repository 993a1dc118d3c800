import { memo, type ReactNode, useEffect, useState } from 'react';
import { Answer } from './answer.js';
import { AGENTS } from './api.js';
import { Approvals } from './approval.js';
import { PartView } from './parts.js';
import type { ChatSession, Exchange } from './session.js';
import { Timeline } from './timeline.js';

const FRAME_MS = 50;
const NOTICEABLE_WAIT_MS = 1500;

function useClock(isRunning: boolean): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = isRunning ? setInterval(() => setNow(Date.now()), FRAME_MS) : undefined;
    return () => clearInterval(timer);
  }, [isRunning]);
  return now;
}

function describeWait({ turn, lastEventId }: Exchange, silence: number): string {
  if (silence < NOTICEABLE_WAIT_MS) return 'Working…';
  const isInTool = turn.parts.some((part) => part.type === 'tool' && part.status === 'running');
  const awaited = isInTool ? 'a tool' : 'the model';
  return `Waiting for ${lastEventId ? awaited : 'the server'}… ${Math.floor(silence / 1000)} s`;
}

function describeEnding(outcome: string): string {
  if (outcome === 'aborted') return 'Stopped.';
  return outcome === 'maxTrials' ? 'No trial was accepted.' : `The run ended without an answer (${outcome}).`;
}

/** Only the last turn gets the `session`, and so its buttons. */
export const TurnView = memo(function TurnView({
  exchange,
  session,
}: {
  exchange: Exchange;
  session?: ChatSession;
}): ReactNode {
  const { agent, timing, turn } = exchange;
  const { task, parts, answer, status, outcome, error, pending } = turn;
  const isBusy = status === 'streaming';
  const clock = useClock(isBusy);
  const elapsed = Math.max(timing.latest, isBusy ? clock - timing.origin : 0);
  const isDraft = outcome !== 'answered' && (!isBusy || agent === 'reflexion');
  return (
    <article aria-busy={isBusy}>
      <p className="question">{task}</p>
      <p className="agent muted">{AGENTS[agent]} agent</p>
      {parts.map((part, index) => (
        <PartView key={index} part={part} />
      ))}
      {timing.steps.length > 0 && <Timeline steps={timing.steps} elapsed={elapsed} />}
      {answer && !isDraft && <Answer text={answer} />}
      {answer && isDraft && outcome !== 'maxTrials' && (
        <p className="draft muted">
          {agent === 'reflexion' ? 'Unchecked draft' : 'Unfinished'}: {answer}
        </p>
      )}
      {isBusy && <p className="waiting muted">{describeWait(exchange, elapsed - timing.latest)}</p>}
      {pending && session && (
        <Approvals pending={pending} onDecided={(decisions) => session.decide(decisions)} />
      )}
      {error && (
        <div className="card error">
          <p role="alert">{error}</p>
          {session && <button onClick={() => session.retry()}>Retry</button>}
        </div>
      )}
      {outcome && outcome !== 'answered' && <p className="card notice">{describeEnding(outcome)}</p>}
    </article>
  );
});
