import { invalid } from '../common/errors.js';
import { APPEND, CANCEL, FINISH, READ, RENEW, START } from './redis-scripts.js';
import { type Batch, type ChatStore, PAGE_SIZE, type RunKey } from './store.js';

type Listener = (message: string) => void;

interface Subscriber {
  readonly isOpen: boolean;
  connect(): Promise<unknown>;
  destroy(): void;
  on(event: 'error', listener: () => void): unknown;
  subscribe(channel: string, listener: Listener): Promise<unknown>;
  unsubscribe(channel: string, listener: Listener): Promise<unknown>;
}

/** The part of a client from the package `redis` that is used. */
export interface RedisClient {
  readonly isReady: boolean;
  sendCommand(command: string[]): Promise<unknown>;
  duplicate(): Subscriber;
  once(event: 'end', listener: () => void): unknown;
}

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

/** The client would queue a command, and run it long after its request had been refused. */
function checkReady(client: RedisClient): void {
  if (!client.isReady) throw new Error('The Redis client is not connected');
}

/** Keeps runs in Redis, so that any server can follow, cancel or resume any run. It opens one more connection. */
export function redisStore(
  client: RedisClient,
  { prefix = 'stepstream:' }: { prefix?: string } = {},
): ChatStore {
  if (typeof client?.sendCommand !== 'function' || typeof client.duplicate !== 'function') {
    throw invalid('redisStore needs a client from the package redis');
  }
  const keysOf = ({ chat, run }: RunKey): [live: string, pause: string, frames: string] => {
    const base = `${prefix}{${chat}}`;
    return [`${base}:live`, `${base}:pause`, `${base}:frames:${run}`];
  };

  const send = async <Reply>(command: string[]): Promise<Reply> => {
    checkReady(client);
    return (await client.sendCommand(command)) as Reply;
  };
  const evaluate = <Reply>(script: string, key: RunKey, ...values: (string | number)[]): Promise<Reply> =>
    send(['EVAL', script, '3', ...keysOf(key), key.run, ...values.map(String)]);

  let connection: { subscriber: Subscriber; ready: Promise<unknown> } | undefined;
  const connect = (): NonNullable<typeof connection> => {
    const subscriber = client.duplicate();
    // It reconnects by itself, and the user's own client reports the fault.
    subscriber.on('error', () => {});
    client.once('end', () => subscriber.isOpen && subscriber.destroy());
    return { subscriber, ready: subscriber.connect() };
  };
  const listen = async (channel: string, listener: Listener): Promise<() => void> => {
    checkReady(client);
    if (!connection?.subscriber.isOpen) connection = connect();
    const { subscriber, ready } = connection;
    await ready;
    await subscriber.subscribe(channel, listener);
    return () => void subscriber.unsubscribe(channel, listener).catch(() => {});
  };

  return {
    start: (key, { lease, keepFrames }, resumes = '') =>
      evaluate(START, key, lease, lease + keepFrames, resumes),
    async append(key, batch, { keepFrames, keepPause }, pause = '') {
      const entry = [`${batch.last}-0`, encode(batch)];
      const refusal = batch.isFinal
        ? evaluate(FINISH, key, ...entry, keepFrames, pause, keepPause)
        : evaluate(APPEND, key, ...entry);
      return (await refusal) !== 0;
    },
    async renew(key, { lease, keepFrames }) {
      const reply = await evaluate<string[] | null>(RENEW, key, lease, lease + keepFrames);
      return reply ? { isCancelled: reply[0] === '1', reads: Number(reply[1]) } : undefined;
    },
    async read(key, after) {
      const reply = await evaluate<string[] | null>(READ, key, `${after + 1}-0`, PAGE_SIZE);
      if (!reply) return undefined;
      const [reads, latest, ...batches] = reply;
      return { batches: batches.map(decode), isLive: reads !== '', isOver: latest === FINAL };
    },
    liveRun: async (chat) =>
      (await send<string | null>(['HGET', keysOf({ chat, run: '' })[0], 'run'])) ?? undefined,
    async pause(chat) {
      const [run, json] = await send<(string | null)[]>([
        'HMGET',
        keysOf({ chat, run: '' })[1],
        'run',
        'json',
      ]);
      return run && json ? { run, json } : undefined;
    },
    cancel: async (chat) => (await evaluate<string | null>(CANCEL, { chat, run: '' })) || undefined,
    onBatch: (key, listener) => listen(keysOf(key)[2], (stored) => listener(decode(stored))),
    onCancel: (key, listener) => listen(keysOf(key)[0], (run) => run === key.run && listener()),
  };
}
