import { checkKeys } from '../../common/checks.js';
import { invalid } from '../../common/errors.js';
import { endsLog } from '../../stream/wire/frame-log.js';
import type { FrameBatch, ChatStore, RunKey } from '../store.js';
import { connectionTo, type RedisClient } from './connection.js';
import * as scripts from './scripts.js';

export interface RedisStoreOptions {
  /** The start of every key and channel, after the client's own `keyPrefix`. Default `'stepstream:'`. */
  prefix?: string;
}

type Texts = (string | null)[];

/** A notice is a batch's offset, a space and its text. Any other only says that there is more to read. */
function batchIn(notice = ''): FrameBatch | undefined {
  const space = notice.indexOf(' ');
  const at = Number(notice.slice(0, space));
  return space > 0 && at >= 0 ? { at, text: notice.slice(space + 1) } : undefined;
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
    async start(key, postDigest, { lease, keepFrames }) {
      const [run, digest] = await ofRun<Texts>(scripts.START, key, lease, lease + keepFrames, postDigest);
      return { run: run!, postDigest: digest ?? '' };
    },
    async append(key, { at, text }, { lease, keepFrames, keepPause }, { run, json } = { run: '', json: '' }) {
      const add = (script: string, ...more: (string | number)[]): Promise<unknown> =>
        ofRun(script, key, at, at + text.length, text, publishCommand, ...more);
      if (endsLog(text)) return isYes(await add(scripts.FINISH, keepFrames, run, json, keepPause));
      return isYes(await (at === 0 ? add(scripts.APPEND_FIRST, lease + keepFrames) : add(scripts.APPEND)));
    },
    async renew(key, { lease, keepFrames }) {
      const [cancelled, reads] = await ofRun<Texts>(scripts.RENEW, key, lease, lease + keepFrames);
      return cancelled ? { isCancelled: cancelled === '1', reads: Number(reads) } : undefined;
    },
    release: (key) => ofRun(scripts.RELEASE, key),
    forget: (key) => ofRun(scripts.FORGET, key),
    async read(key, from) {
      const [isLive, isOver, length, text] = await ofRun<string[]>(scripts.READ, key, from, publishCommand);
      if (text === undefined) return undefined;
      return {
        at: length ? Number(length) - text.length : 0,
        text,
        isLive: isYes(isLive),
        isOver: isYes(isOver),
      };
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
    cancel: async (chat, run = '') =>
      (await ofRun<string | null>(scripts.CANCEL, { chat, run }, publishCommand)) ?? undefined,
    takeSlot: async (owner, chat, most, { lease }) =>
      isYes(await ofKey(scripts.TAKE_SLOT, keyOf(owner, 'running'), chat, most, lease)),
    freeSlot: (owner, chat) => ofKey(scripts.FREE_SLOT, keyOf(owner, 'running'), chat),
    onBatch: ({ chat, run }, listener) =>
      redis.listen(keyOf(chat, `frames:${run}`), (notice) => listener(batchIn(notice))),
    onNotice: ({ chat, run }, listener) =>
      redis.listen(keyOf(chat, 'live'), (notice) => {
        if (notice === run) listener('cancel');
        else if (notice === `read ${run}`) listener('read');
      }),
    history: (keepChat) => ({
      read: ({ key }) => ofKey(scripts.READ_RECORD, keyOf(key, 'record')),
      append: async ({ key }, position, entry) =>
        isYes(await ofKey(scripts.APPEND_ENTRY, keyOf(key, 'record'), position, entry, keepChat)),
      delete: ({ key }) => ofKey(scripts.DELETE_RECORD, keyOf(key, 'record')),
    }),
  };
}
