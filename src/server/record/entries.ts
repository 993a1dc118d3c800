import { isRecord, parseJson } from '../../core/json/values.js';
import type { Message } from '../../protocol/model.js';
import type { Checkpoint } from '../../protocol/run.js';
import type { ChatTurn, ClientEvent } from '../../stream/wire/client-events.js';

// What a history holds. This is stored data: a change to it, to a message or to an event needs a new version.
const VERSION = 2;

export interface StoredTurn extends ChatTurn {
  /** What the model is told of the reply. `pieces` is what the client is shown. */
  messages: Message[];
  /** A side effect of this turn has started, or may have. */
  hasActed?: boolean;
}

/** A user's message. Before it come any earlier turns that were posted with it and that the chat lacked. */
interface TurnsEntry {
  type: 'turns';
  /** How many turns of the chat stay. The rest are replaced. */
  keep: number;
  turns: StoredTurn[];
  /** Of the POST that brought it. Version 1 has neither this nor `receivedAt`, the time when the POST arrived. */
  postDigest?: string;
  receivedAt?: number;
  /** Only in the entry made from a pause that had no record: its last turn was paused already, as in a `RunEnding`. */
  pausedAfter?: number;
}

/** The only entry that is left of a deleted chat. */
interface DeletedEntry {
  type: 'deleted';
  /** Of the POSTs that the chat had taken. */
  postDigests?: string[];
  /** Of the messages that it had held. */
  fingerprints?: string[];
  receivedAt?: number;
}

/** A run has taken up the last turn's pause. The pause stays open until that run has a step to record. */
interface ResumeEntry {
  type: 'resume';
}

export interface RunEnding {
  /** The run paused, and this many of the turn's messages come before the step that waits. */
  pausedAfter?: number;
  /** `length`: the request was too long for the model. Older records hold the other two, which were guesses and are ignored. */
  refused?: 'length' | 'files' | 'anyFile';
}

/** What the last turn's run has done since the entry before. */
export interface StepEntry {
  type: 'step';
  /** In version 1: how many of the turn's messages stay. */
  keep?: number;
  /** The turn's messages that are new or have changed, by rising index. */
  changes: Checkpoint['changes'];
  pieces: ClientEvent[];
  hasActed: boolean;
  end?: RunEnding | undefined;
}

export type Entry = (TurnsEntry | ResumeEntry | StepEntry | DeletedEntry) & { run: string };

/** Stored data that this release must not touch. Its message is fit for a client. */
export class UnreadableData extends Error {}

export function damaged(position: number): UnreadableData {
  return new UnreadableData(`The record of this chat is damaged, at entry ${position}`);
}

const isText = (value: unknown): boolean => typeof value === 'string';
const isCount = (value: unknown): boolean => Number.isInteger(value) && (value as number) >= 0;
const isListOf = (list: unknown, fits: (item: Record<string, unknown>) => boolean): boolean =>
  Array.isArray(list) && list.every((item) => isRecord(item) && fits(item));
const areMessages = (list: unknown): boolean =>
  isListOf(list, ({ role, content }) => isText(role) && isText(content));
const areEvents = (list: unknown): boolean => isListOf(list, ({ type }) => isText(type));

function isTurn({ id, replyId, user, messages, pieces }: Record<string, unknown>): boolean {
  return isText(id) && isText(replyId) && areMessages([user]) && areMessages(messages) && areEvents(pieces);
}

function isChange({ index, message }: Record<string, unknown>): boolean {
  return isCount(index) && areMessages([message]);
}

function isEntry({
  type,
  run,
  keep,
  turns,
  changes,
  pieces,
  postDigests = [],
  fingerprints = [],
}: Record<string, unknown>): boolean {
  if (!isText(run)) return false;
  if (type === 'turns') return isCount(keep) && isListOf(turns, isTurn);
  if (type === 'step') return isCount(keep ?? 0) && isListOf(changes, isChange) && areEvents(pieces);
  return (
    type === 'resume' || (type === 'deleted' && Array.isArray(postDigests) && Array.isArray(fingerprints))
  );
}

/** A step of version 1 listed all the messages from the first that had changed. */
function fromVersion1(entry: Record<string, unknown>): Record<string, unknown> {
  const { type, keep, messages } = entry;
  if (type !== 'step' || !Array.isArray(messages)) return entry;
  return {
    ...entry,
    changes: messages.map((message: unknown, at) => ({ index: Number(keep) + at, message })),
  };
}

/** An entry names its own position, so that a missing one is noticed. */
export function writeEntry(entry: Entry, position: number): string {
  return JSON.stringify({ version: VERSION, position, ...entry });
}

const DELETION = JSON.stringify({ version: VERSION, position: 0, type: 'deleted' }).slice(0, -1);

export function isDeletion(text: string): boolean {
  return text.startsWith(DELETION);
}

export function readEntry(text: string, position: number): Entry {
  const stored = isText(text) ? parseJson(text) : undefined;
  if (!isRecord(stored)) throw damaged(position);
  const { version } = stored;
  if (typeof version === 'number' && version > VERSION)
    throw new UnreadableData(
      `The record of this chat has version ${version}, from a newer release than this one`,
    );
  const entry = version === 1 ? fromVersion1(stored) : stored;
  if ((version !== 1 && version !== VERSION) || entry['position'] !== position || !isEntry(entry))
    throw damaged(position);
  return entry as unknown as Entry;
}
