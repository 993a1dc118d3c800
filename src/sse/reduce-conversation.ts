import type { AgentEvent } from '../protocol/run.js';
import type { Conversation, Turn } from './conversation.js';
import { finishParts, reduceParts } from './reduce-parts.js';

/** The last two are for the page to send: when the stream errors, and when the user stops it. */
type ConversationEvent = AgentEvent | { type: 'error'; message: string } | { type: 'abort' };

const NEW_TURN: Turn = { task: null, parts: [], answer: '', status: 'streaming', outcome: null, error: null };
/** Outside a run, these can come after the step has settled. */
const LATE_EVENTS = ['inputRepaired', 'toolStart', 'toolResult', 'toolError', 'abort'];

function reduceTurn(turn: Turn, event: ConversationEvent): Turn {
  if (event.type === 'error')
    return { ...turn, parts: finishParts(turn.parts), status: 'error', error: event.message };
  if (event.type === 'abort') {
    if (turn.status !== 'streaming' && turn.task !== null) return turn;
    return { ...turn, parts: finishParts(turn.parts), status: 'done', outcome: 'aborted' };
  }
  const parts = reduceParts(turn.parts, event);
  switch (event.type) {
    case 'runStart':
      return { ...turn, task: event.task };
    case 'answerDelta':
      return { ...turn, parts, answer: turn.answer + event.text };
    case 'trialEnd':
      return { ...turn, parts, answer: event.accepted ? turn.answer : '' };
    case 'settled':
      return { ...turn, parts, status: turn.task === null ? 'done' : turn.status };
    case 'runEnd':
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
