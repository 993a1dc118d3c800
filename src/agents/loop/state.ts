import { upgradeMessage } from '../../protocol/messages.js';
import type { ImagePart, Message, NativeCall } from '../../protocol/model.js';
import type { ErrorKind } from '../../protocol/run.js';
import type { InputFacts } from '../../tools/stages.js';
import type { Run } from '../run.js';

/** What the model is told of one call. */
export interface CallResult {
  text: string;
  error?: ErrorKind;
  images?: ImagePart[];
}

export interface RoundCall extends InputFacts {
  id?: string;
  /** The tool's name: as written, and then as it was resolved. */
  action: string;
  input: string | null;
  /** How the call goes back to the provider, in a round that is sent as native calls. */
  native?: NativeCall;
  result?: CallResult;
}

/** One reply that was no answer, and what the model is told in return. */
export interface Round {
  reply: Message;
  calls: RoundCall[];
  /** What was wrong with the reply itself. */
  note?: string;
  /** The note counts as a mistake of format. */
  isMistake?: boolean;
}

/** All that a loop knows, as plain JSON. */
export interface LoopState {
  /** The conversation that the loop began with. */
  input: Message[];
  /** What it has added. Messages are only ever appended. */
  messages: Message[];
  /** Where in `messages` each round begins. */
  rounds: number[];
  /** How often each mistake, and each call with its result, has come. */
  tallies: Record<string, number>;
  /** The round whose calls do not all have a result yet. */
  open?: Round;
}

export function newLoopState({ history }: Run, task: string | readonly Message[]): LoopState {
  const input =
    typeof task === 'string'
      ? [...history, { role: 'user', content: task }]
      : [...history, ...task.map(upgradeMessage)];
  return { input, messages: [], rounds: [], tallies: {} };
}
