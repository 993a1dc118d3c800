import type { RunEvent, RunStart } from '../../protocol/run.js';
import type { Conversation, Part, ToolPart, Turn } from './conversation.js';
import { addPart, changeTool, finishParts, reduceParts } from './reduce-parts.js';

/** The last two are for the page to send: when the stream errors, and when the user stops it. */
export type ConversationEvent = RunEvent | { type: 'error'; message: string } | { type: 'abort' };

const NEW_TURN: Turn = { task: null, parts: [], answer: '', status: 'streaming', outcome: null, error: null };
/** Outside a run, these can come after the step has settled. */
const LATE_EVENTS = [
  'inputRepaired',
  'toolStart',
  'toolProgress',
  'childEvent',
  'toolResult',
  'toolError',
  'abort',
];

function isOpen({ status }: Turn): boolean {
  return status === 'streaming' || status === 'paused';
}

/** A page may have shown its decision at once, by sending the reducer a `runStart` of its own. */
function isResumedBy({ status, traceId }: Turn, resumption: RunStart): boolean {
  return status === 'paused' || (status === 'streaming' && traceId === resumption.traceId);
}

/** If the turn `isCutOff` from its run, a call that was ready may have started unseen. */
function endTurn({ pending, ...turn }: Turn, ending: Partial<Turn>, isCutOff = false): Turn {
  const mayHaveBegun = ({ id, status }: ToolPart): boolean =>
    pending ? pending.some((call) => call.id === id && call.runsOnClient) : isCutOff && status === 'ready';
  const parts = finishParts(turn.parts, mayHaveBegun).map((part) =>
    part.type === 'tool' && part.child && isOpen(part.child)
      ? { ...part, child: endTurn(part.child, { outcome: 'aborted' }, isCutOff) }
      : part,
  );
  return { ...turn, parts, status: 'done', ...ending };
}

/** A page that never saw the pause learns of its calls from the run that goes on. */
function startTurn({ pending: _pending, ...turn }: Turn, { task, traceId, resumed = [] }: RunStart): Turn {
  let { parts } = turn;
  // A sub-agent tells of its own calls when it goes on.
  for (const { id, action, input, approved } of resumed.filter((call) => !call.id.includes('/'))) {
    const unseen: Part = { type: 'tool', id, action, input: input ?? '', status: 'ready', output: null };
    if (!parts.some((part) => part.type === 'tool' && part.id === id)) parts = [...parts, unseen];
    if (approved === false) parts = changeTool(parts, { id }, () => ({ isDenied: true }));
  }
  return { ...turn, task, ...(traceId && { traceId }), status: 'streaming', parts };
}

function reduceTurn(turn: Turn, event: ConversationEvent): Turn {
  switch (event.type) {
    case 'runStart':
      return startTurn(turn, event);
    case 'error':
      return endTurn(turn, { status: 'error', error: event.message }, true);
    case 'abort':
      return isOpen(turn) || turn.task === null ? endTurn(turn, { outcome: 'aborted' }, true) : turn;
    case 'runEnd':
      if (event.outcome === 'paused') return { ...turn, status: 'paused', pending: event.pending ?? [] };
      return endTurn(turn, { answer: event.answer ?? turn.answer, outcome: event.outcome });
    case 'answerCancelled': {
      if (!turn.answer) return turn;
      return {
        ...turn,
        answer: '',
        parts: addPart(turn.parts, { type: 'text', text: turn.answer, isStreaming: false }),
      };
    }
    case 'childEvent': {
      const reduceChild = ({ child }: ToolPart): Partial<ToolPart> => ({
        child: reduceConversation(child ? [child] : [], event.event).at(-1),
      });
      return { ...turn, parts: changeTool(turn.parts, event, reduceChild) };
    }
  }
  const parts = reduceParts(turn.parts, event);
  if (event.type === 'answerDelta') return { ...turn, parts, answer: turn.answer + event.text };
  if (event.type === 'settled' && turn.task === null) return { ...turn, parts, status: 'done' };
  return parts === turn.parts ? turn : { ...turn, parts };
}

/** The conversation after an event. It is pure and keeps what did not change, so it suits `useReducer` and `scan`. */
export function reduceConversation(conversation: Conversation, event: ConversationEvent): Conversation {
  const last = conversation.at(-1);
  const startsAnew = event.type === 'runStart' && !(event.resumed && last && isResumedBy(last, event));
  if (last && !startsAnew && (isOpen(last) || LATE_EVENTS.includes(event.type))) {
    const turn = reduceTurn(last, event);
    return turn === last ? conversation : conversation.with(-1, turn);
  }
  if (event.type === 'abort') return conversation;
  const turn = reduceTurn(NEW_TURN, event);
  // A run that is replayed from its start takes the place of what was known of it.
  if (
    startsAnew &&
    !event.resumed &&
    turn.traceId &&
    turn.traceId === last?.traceId &&
    turn.task === last.task
  )
    return conversation.with(-1, turn);
  const before =
    last?.status === 'paused' ? conversation.with(-1, endTurn(last, { outcome: 'aborted' })) : conversation;
  return [...before, turn];
}
