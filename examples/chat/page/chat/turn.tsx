import { memo, type ReactNode, useEffect, useState } from 'react';
import type { Outcome } from 'stepstream/agents';
import type { Server } from '../use-server.js';
import { Answer } from './answer.js';
import { AGENTS } from './api.js';
import { Approvals } from './approval.js';
import { Cards } from './cards.js';
import type { Exchange } from './exchange.js';
import { Files } from './files.js';
import { Work } from './plan.js';
import { type ChatSession, type ChatState, isBusy, isStopping } from './session.js';
import { Timeline } from './timeline.js';
import { type Timing, withLookUps } from './timing.js';
import { useLookUps } from './use-look-ups.js';

const FRAME_MS = 50;
const NOTICEABLE_WAIT_MS = 1500;

const ENDINGS: Record<Exclude<Outcome, 'answered' | 'paused'>, string> = {
  aborted: 'Stopped.',
  deadline: 'The agent ran out of time before it had an answer.',
  invalidPlan: 'The model did not write a plan that could be read.',
  maxPlanSteps: 'The plan used up its steps before it had an answer.',
  maxRecoveries: 'The model kept making mistakes, so the agent gave up.',
  maxReplans: 'The model kept changing its plan, so the agent gave up.',
  maxSteps: 'The agent used up its steps before it had an answer.',
  maxTrials: 'No trial was accepted.',
  repeating: 'The model kept making the same call, so the agent gave up.',
  stopWhen: 'The agent was set to stop here.',
  toolFailed: 'A tool kept failing, so the agent gave up.',
};

/** What only the last turn gets. */
export interface Live {
  session: ChatSession;
  state: ChatState;
  server: Server;
}

function useClock(isRunning: boolean): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = isRunning ? setInterval(() => setNow(Date.now()), FRAME_MS) : undefined;
    return () => clearInterval(timer);
  }, [isRunning]);
  return now;
}

const isCutOff = ({ state, server }: Live): boolean => server.isSilent ?? state.connection === 'broken';

function Waiting({ exchange, live }: { exchange: Exchange; live: Live }): ReactNode {
  const { turn, isUnsent } = exchange;
  const [changedAt, setChangedAt] = useState(Date.now);
  useEffect(() => setChangedAt(Date.now()), [exchange]);
  const silence = useClock(true) - changedAt;
  if (isCutOff(live))
    return `The server is not answering. ${isStopping(live.state) ? 'It will be told to stop when it is back.' : 'Trying again…'}`;
  if (isStopping(live.state)) return 'Stopping…';
  if (silence < NOTICEABLE_WAIT_MS) return 'Working…';
  const isInTool = turn.parts.some((part) => part.type === 'tool' && part.status === 'running');
  const awaited = isInTool ? 'a tool' : 'the model';
  return `Waiting for ${isUnsent || turn.pending ? 'the server' : awaited}… ${Math.floor(silence / 1000)} s`;
}

/** Open bars grow only while the server is known to be at work. */
function GrowingTimeline({
  timing,
  isRunning,
  live,
}: {
  timing: Timing;
  isRunning: boolean;
  live?: Live;
}): ReactNode {
  const offset = isRunning && live && !isCutOff(live) ? live.server.clockOffset : undefined;
  const now = useClock(offset !== undefined);
  const elapsed = Math.max(timing.latest, offset === undefined ? 0 : now + offset - timing.origin);
  return <Timeline steps={timing.steps} elapsed={elapsed} />;
}

interface TurnProps {
  exchange: Exchange;
  /** The server was frozen while this turn ran. */
  hasStalled: boolean;
  live?: Live;
}

export const TurnView = memo(function TurnView({ exchange, hasStalled, live }: TurnProps): ReactNode {
  const { agent, timing, turn, isFinal } = exchange;
  const { task, parts, answer, outcome, error, pending } = turn;
  const isWorking = live !== undefined && isBusy(live.state);
  const isDraft = outcome !== 'answered' && (!isWorking || agent === 'reflexion');
  const isStreaming = turn.status === 'streaming';
  const lookUps = useLookUps(agent === 'cards' ? turn.traceId : undefined, isStreaming);
  const isRunning = isStreaming || lookUps.some(({ end }) => end === undefined);
  const prose = agent === 'cards' || agent === 'files' ? '' : answer;
  return (
    <article aria-busy={isWorking}>
      <p className="question">{task}</p>
      {agent && <p className="agent muted">{AGENTS[agent]} agent</p>}
      <Work parts={parts} />
      {hasStalled && (
        <p className="stalled muted">There is no timeline, as the server stood still during this turn.</p>
      )}
      {!hasStalled && timing.steps.length > 0 && (
        <GrowingTimeline timing={withLookUps(timing, lookUps)} isRunning={isRunning} live={live} />
      )}
      {answer && agent === 'cards' && <Cards text={answer} isStreaming={isStreaming} lookUps={lookUps} />}
      {answer && agent === 'files' && <Files text={answer} isStreaming={isStreaming} />}
      {prose && !isDraft && <Answer text={answer} />}
      {prose && isDraft && outcome !== 'maxTrials' && (
        <p className="draft muted">
          {agent === 'reflexion' ? 'Unchecked draft' : 'Unfinished'}: {answer}
        </p>
      )}
      {pending && live && (
        <Approvals
          pending={pending}
          decisions={live.state.wishes.decisions ?? {}}
          onDecide={(id, isApproved) => live.session.decide(id, isApproved)}
        />
      )}
      {isWorking && (
        <p className="waiting muted">
          <Waiting exchange={exchange} live={live} />
        </p>
      )}
      {error && (
        <div className="card error">
          <p role="alert">{error.replace(/[^.]$/, '$&.')}</p>
          {live && !isFinal && <button onClick={() => live.session.retry()}>Retry</button>}
        </div>
      )}
      {outcome && outcome !== 'answered' && outcome !== 'paused' && (
        <p className="card notice">{ENDINGS[outcome]}</p>
      )}
    </article>
  );
});
