import { checkKeys } from '../../common/checks.js';
import { invalid } from '../../common/errors.js';
import type { Batch, ChatStore, RunKey } from '../store.js';
import { connectionTo, type RedisClient } from './connection.js';
import * as scripts from './scripts.js';

export interface RedisStoreOptions {
  /** The start of every key and channel, after the client's own `keyPrefix`. Default `'stepstream:'`. */
  prefix?: string;
}

type Texts = (string | null)[];

const FINAL = 'F';

function encode({ first, last, text, isFinal }: Batch): string {
  return `${isFinal ? FINAL : '-'} ${first} ${last}\n${text}`;
}

function decode(stored: string): Batch {
  const headEnd = stored.indexOf('\n');
  const [mark, first, last] = stored.slice(0, headEnd).split(' ');
  return {
    first: Number(first),
    last: Number(last),
    text: stored.slice(headEnd + 1),
    isFinal: mark === FINAL,
  };
}

/** A client can be set to give numbers as text. */
function isYes(reply: unknown): boolean {
  return Number(reply) === 1;
}

/** Keeps chats and their runs in Redis, so that any server can follow, cancel or resume any run. */
export function redisStore(client: RedisClient, options: RedisStoreOptions = {}): ChatStore {
  checkKeys(options, ['prefix'], 'redisStore');
  const { prefix = 'stepstream:' } = options;
  if (typeof prefix !== 'string') throw invalid('prefix must be text');
  const redis = connectionTo(client);
  const { publishCommand } = redis;

  const keyOf = (digest: string, part: string): string => `${prefix}{${digest}}:${part}`;
  const ofRun = <Reply>(script: string, { chat, run }: RunKey, ...values: (string | number)[]) => {
    // Each token costs an APPEND, so that one gets no key that it does not use.
    const parts =
      script === scripts.APPEND ? ['live', `frames:${run}`] : ['live', `frames:${run}`, 'pause', 'runs'];
    const keys = parts.map((part) => keyOf(chat, part));
    return redis.evaluate<Reply>(script, keys, [run, ...values]);
  };
  const ofChat = <Reply>(script: string, chat: string, ...values: string[]) =>
    ofRun<Reply>(script, { chat, run: '' }, ...values);
  const ofKey = <Reply>(script: string, key: string, ...values: (string | number)[]) =>
    redis.evaluate<Reply>(script, [key], values);

  return {
    async start(key, question, { lease, keepFrames }) {
      const [run, asked] = await ofRun<Texts>(scripts.START, key, lease, lease + keepFrames, question);
      return { run: run!, question: asked ?? '' };
    },
    async append(key, batch, { lease, keepFrames, keepPause }, { run, json } = { run: '', json: '' }) {
      const add = async (script: string, ...more: (string | number)[]): Promise<boolean> =>
        isYes(await ofRun(script, key, batch.first - 1, batch.last, encode(batch), publishCommand, ...more));
      if (batch.isFinal) return add(scripts.FINISH, keepFrames, run, json, keepPause);
      return batch.first === 1 ? add(scripts.APPEND_FIRST, lease + keepFrames) : add(scripts.APPEND);
    },
    async renew(key, { lease, keepFrames }) {
      const [cancelled, reads] = await ofRun<Texts>(scripts.RENEW, key, lease, lease + keepFrames);
      return cancelled ? { isCancelled: cancelled === '1', reads: Number(reads) } : undefined;
    },
    release: (key) => ofRun(scripts.RELEASE, key),
    forget: (key) => ofRun(scripts.FORGET, key),
    async read(key, after, most) {
      const [reads, latest, ...batches] = await ofRun<string[]>(scripts.READ, key, `${after + 1}-0`, most);
      if (!latest) return undefined;
      const { last, isFinal } = decode(latest);
      return { batches: batches.map(decode), last, isLive: reads !== '', isOver: isFinal };
    },
    async runs(chat) {
      const [live, unseen] = await ofChat<Texts>(scripts.RUNS, chat);
      return { live: live ?? undefined, unseen: unseen ?? undefined };
    },
    markSeen: (key) => ofRun(scripts.MARK_SEEN, key),
    async pause(chat) {
      const [run, json] = await ofChat<Texts>(scripts.PAUSE, chat);
      return run && json ? { run, json } : undefined;
    },
    cancel: async (chat) => (await ofChat<string | null>(scripts.CANCEL, chat, publishCommand)) ?? undefined,
    takeSlot: async (owner, chat, most, { lease }) =>
      isYes(await ofKey(scripts.TAKE_SLOT, keyOf(owner, 'running'), chat, most, lease)),
    freeSlot: (owner, chat) => ofKey(scripts.FREE_SLOT, keyOf(owner, 'running'), chat),
    onBatch: ({ chat, run }, listener) =>
      redis.listen(keyOf(chat, `frames:${run}`), (stored) => listener(stored ? decode(stored) : undefined)),
    onCancel: (key, listener) =>
      redis.listen(keyOf(key.chat, 'live'), (run) => run === key.run && listener()),
    history: (keepChat) => ({
      read: ({ key }) => ofKey(scripts.READ_RECORD, keyOf(key, 'record')),
      append: async ({ key }, position, entry) =>
        isYes(await ofKey(scripts.APPEND_ENTRY, keyOf(key, 'record'), position, entry, keepChat)),
      delete: ({ key }) => ofKey(scripts.DELETE_RECORD, keyOf(key, 'record')),
    }),
  };
}
