import type { RunEvent } from '../protocol/run.js';
import type { Action } from '../protocol/step.js';
import type { Conversation, Part, Turn } from './conversation.js';
import { addPart, finishParts, reduceParts } from './reduce-parts.js';

/** The last two are for the page to send: when the stream errors, and when the user stops it. */
type ConversationEvent = RunEvent | { type: 'error'; message: string } | { type: 'abort' };

const NEW_TURN: Turn = { task: null, parts: [], answer: '', status: 'streaming', outcome: null, error: null };
/** Outside a run, these can come after the step has settled. */
const LATE_EVENTS = ['inputRepaired', 'toolStart', 'toolResult', 'toolError', 'abort'];

/** With no labels, prose streams as the answer until the reply turns out to be no answer. */
function demoteAnswer(turn: Turn): Turn {
  if (!turn.answer) return turn;
  return {
    ...turn,
    answer: '',
    parts: addPart(turn.parts, { type: 'text', text: turn.answer, isStreaming: false }),
  };
}

function endsDraft(event: ConversationEvent): boolean {
  if (event.type === 'settled') return !event.step.is_final;
  return event.type === 'actionStart' || event.type === 'recovery';
}

/** A page that never saw the pause learns of its calls from the run that goes on. */
function resumeTurn({ pending: _pending, ...turn }: Turn, resumed: Action[]): Turn {
  const unseen = resumed.filter(
    ({ id }) => !turn.parts.some((part) => part.type === 'tool' && part.id === id),
  );
  const parts = unseen.map((call): Part => ({
    type: 'tool',
    ...call,
    input: call.input ?? '',
    status: 'ready',
    output: null,
  }));
  return { ...turn, status: 'streaming', parts: [...turn.parts, ...parts] };
}

function reduceTurn(before: Turn, event: ConversationEvent): Turn {
  const turn = endsDraft(event) ? demoteAnswer(before) : before;
  if (event.type === 'error')
    return { ...turn, parts: finishParts(turn.parts), status: 'error', error: event.message };
  if (event.type === 'abort') {
    if (turn.status !== 'streaming' && turn.task !== null) return turn;
    return { ...turn, parts: finishParts(turn.parts), status: 'done', outcome: 'aborted' };
  }
  const parts = reduceParts(turn.parts, event);
  switch (event.type) {
    case 'runStart':
      return { ...('resumed' in event ? resumeTurn(turn, event.resumed!) : turn), task: event.task };
    case 'answerDelta':
      return { ...turn, parts, answer: turn.answer + event.text };
    case 'trialEnd':
      return { ...turn, parts, answer: event.accepted ? turn.answer : '' };
    case 'settled':
      return { ...turn, parts, status: turn.task === null ? 'done' : turn.status };
    case 'runEnd':
      if (event.outcome === 'paused') return { ...turn, parts, status: 'done', pending: event.pending ?? [] };
      return {
        ...turn,
        parts: finishParts(parts),
        answer: event.answer ?? turn.answer,
        status: 'done',
        outcome: event.outcome,
      };
    default:
      return parts === turn.parts ? turn : { ...turn, parts };
  }
}

/** The conversation after an event. It is pure and keeps what did not change, so it suits `useReducer` and `scan`. */
export function reduceConversation(conversation: Conversation, event: ConversationEvent): Conversation {
  const last = conversation.at(-1);
  if (last?.pending && event.type === 'runStart') {
    if ('resumed' in event) return conversation.with(-1, reduceTurn(last, event));
    const { pending: _pending, ...dropped } = last;
    return reduceConversation(
      conversation.with(-1, { ...dropped, parts: finishParts(last.parts), outcome: 'aborted' }),
      event,
    );
  }
  if (
    last &&
    event.type !== 'runStart' &&
    (last.status === 'streaming' || LATE_EVENTS.includes(event.type))
  ) {
    const turn = reduceTurn(last, event);
    return turn === last ? conversation : conversation.with(-1, turn);
  }
  return event.type === 'abort' ? conversation : [...conversation, reduceTurn(NEW_TURN, event)];
}
