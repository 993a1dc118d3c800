import type { Outcome, RunEnd, RunStart } from '../../protocol/run.js';
import { ZERO_USAGE } from '../../protocol/usage.js';
import { audienceView, type Topic } from '../../stream/wire/audience.js';
import type { ChatTurn, Piece } from '../../stream/wire/pieces.js';
import type { Turn } from './turns.js';

const LOST: Piece = {
  type: 'error',
  code: 'run_lost',
  message: 'The server that ran this reply has stopped',
};

/** These two stand in where no run gave its own. */
export function startPiece({ user, replyId }: ChatTurn): RunStart {
  return { type: 'runStart', agent: 'agent', task: user.content, traceId: replyId };
}

export function endPiece(outcome: Outcome, answer: string | null = null): RunEnd {
  const state = { iteration: 0, step: null, toolHistory: [], errors: {}, usage: ZERO_USAGE };
  return { type: 'runEnd', outcome, answer, state } as unknown as RunEnd;
}

/** The handler that reads a record may withhold more than the one that wrote it. */
export function visiblePieces({ pieces }: ChatTurn, withhold: readonly Topic[] | undefined): Piece[] {
  const view = audienceView(withhold);
  return pieces.flatMap((piece) => (piece.type === 'error' ? piece : (view(piece) ?? [])));
}

/** The pieces of a reply that is not running, brought to an end unless it `isWaiting` for a decision. */
export function shownPieces(turn: Turn, withhold: readonly Topic[] | undefined, isWaiting: boolean): Piece[] {
  const pieces = visiblePieces(turn, withhold);
  const last = pieces.at(-1);
  if (last?.type === 'runEnd' && last.pending) {
    if (!isWaiting)
      pieces.push({
        ...last,
        outcome: 'aborted',
        pending: undefined,
        snapshot: undefined,
        checkpoint: undefined,
      });
  } else if (!turn.isEnded) pieces.push(LOST);
  return !pieces.length || pieces[0]!.type === 'runStart' ? pieces : [startPiece(turn), ...pieces];
}
