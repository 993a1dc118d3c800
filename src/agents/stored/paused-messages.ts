import type { Message } from '../../protocol/model.js';
import type { Snapshot } from '../../protocol/run.js';
import { roundMessages } from '../loop/round-messages.js';
import type { AgentOptions } from '../options.js';
import { readSnapshot } from './snapshot.js';

export interface PausedMessages {
  /** The conversation that the run began with, and the messages of the steps that it finished. */
  input: Message[];
  finished: Message[];
  /** The reply that waits and a result for each of its calls, as they stand if nobody resumes the run. */
  waiting: Message[];
  calls: { id: string; hasResult: boolean }[];
}

/** The messages of a run that paused in a release whose pauses had no checkpoint. */
export function pausedMessages(snapshot: Snapshot): PausedMessages {
  const { input, messages, loop } = readSnapshot(snapshot);
  const round = loop.open!;
  return {
    input,
    finished: messages,
    waiting: roundMessages(round, {} as AgentOptions),
    calls: round.calls.map(({ id, told }) => ({ id, hasResult: told !== undefined })),
  };
}
