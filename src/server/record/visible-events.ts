import type { Outcome, RunEnd, RunStart } from '../../protocol/run.js';
import { ZERO_USAGE } from '../../protocol/usage.js';
import { visibilityFilter, type Topic } from '../../stream/wire/visibility.js';
import type { ChatTurn, ClientEvent } from '../../stream/wire/client-events.js';
import type { RecordedTurn } from './turns.js';

const LOST: ClientEvent = {
  type: 'error',
  code: 'run_lost',
  message: 'The server that ran this reply has stopped',
};

/** These two stand in where no run gave its own. */
export function startEvent({ user, replyId }: ChatTurn): RunStart {
  return { type: 'runStart', agent: 'agent', task: user.content, traceId: replyId };
}

export function endEvent(outcome: Outcome, answer: string | null = null): RunEnd {
  const state = { iteration: 0, step: null, toolHistory: [], errors: {}, usage: ZERO_USAGE };
  return { type: 'runEnd', outcome, answer, state } as unknown as RunEnd;
}

/** The handler that reads a record may withhold more than the one that wrote it. */
export function visibleEvents({ pieces }: ChatTurn, withhold: readonly Topic[] | undefined): ClientEvent[] {
  const view = visibilityFilter(withhold);
  return pieces.flatMap((event) => (event.type === 'error' ? event : (view(event) ?? [])));
}

/** The events of a reply that is not running, brought to an end unless it `isWaiting` for a decision. */
export function finishedEvents(
  turn: RecordedTurn,
  withhold: readonly Topic[] | undefined,
  isWaiting: boolean,
): ClientEvent[] {
  const events = visibleEvents(turn, withhold);
  const last = events.at(-1);
  if (last?.type === 'runEnd' && last.pending) {
    if (!isWaiting)
      events.push({
        ...last,
        outcome: 'aborted',
        pending: undefined,
        snapshot: undefined,
        checkpoint: undefined,
      });
  } else if (!turn.isEnded) events.push(LOST);
  return !events.length || events[0]!.type === 'runStart' ? events : [startEvent(turn), ...events];
}
