import { isRecord, parseJson } from '../core/json/values.js';
import type { Usage } from '../protocol/model.js';
import type { PendingAction, Snapshot } from '../protocol/run.js';
import type { PostedTool } from '../stream/wire/post.js';
import { UnreadableData } from './record/entries.js';
import type { StoredPause } from './store.js';

const VERSION = 1;

/** What the store keeps of a paused run. This is stored data. The record says whether it is still open. */
export interface Pause {
  /** The first release wrote none. */
  version?: number;
  /** Only the first release wrote the reply's id here. */
  messageId?: string;
  snapshot: Snapshot;
  traceId: string;
  pending: PendingAction[];
  /** The usage that `onFinish` has already been given. */
  usage: Usage;
  /** A digest of the POST whose message the run answers. */
  question?: string;
  /** The tools that the client had posted. */
  tools?: PostedTool[];
}

export function writePause(run: string, pause: Pause): StoredPause {
  return { run, json: JSON.stringify({ version: VERSION, ...pause }) };
}

export function readPause({ json }: StoredPause): Pause {
  const pause = parseJson(json);
  if (isRecord(pause) && Number(pause['version']) > VERSION)
    throw new UnreadableData('The pause of this chat is from a newer release than this one');
  if (!isRecord(pause) || !Array.isArray(pause['pending']) || !isRecord(pause['snapshot']))
    throw new UnreadableData('The pause of this chat is damaged');
  return pause as unknown as Pause;
}
