import { invalid } from '../../common/errors.js';
import type { Unsubscribe } from '../store.js';

/** A client or a cluster from the package `redis` or `ioredis`. */
export interface RedisClient {
  duplicate(): unknown;
  eval(...values: never[]): unknown;
}

/** With no message, some may have been missed. */
export type Listener = (message?: string) => void;

/** What the store needs of any client. Keys and channels are given without the client's own `keyPrefix`. */
export interface Connection {
  /** A cluster's notices are sharded, so that each stays on its chat's node. */
  publishCommand: 'PUBLISH' | 'SPUBLISH';
  evaluate<Reply>(script: string, keys: string[], values: (string | number)[]): Promise<Reply>;
  listen(channel: string, listener: Listener): Promise<Unsubscribe>;
}

interface Emitter {
  on(event: string, listener: (channel: string, message: string) => void): unknown;
  once(event: string, listener: () => void): unknown;
}

type Deliver = (message: string, channel: string) => void;
type Prefixed = { keyPrefix?: { toString(): string } };

interface NodeRedis
  extends
    Emitter,
    Record<
      'subscribe' | 'unsubscribe' | 'sSubscribe' | 'sUnsubscribe',
      (channel: string, deliver: Deliver) => Promise<unknown>
    > {
  isOpen: boolean;
  isReady?: boolean;
  options?: Prefixed;
  _options?: Prefixed;
  withTypeMapping(mapping: object): NodeRedis;
  eval(script: string, options: { keys: string[]; arguments: string[] }): Promise<unknown>;
  duplicate(options: object): NodeRedis;
  connect(): Promise<unknown>;
  destroy(): void;
}

interface IoRedis
  extends
    Emitter,
    Record<
      'subscribe' | 'unsubscribe' | 'ssubscribe' | 'sunsubscribe',
      (channel: string) => Promise<unknown>
    > {
  status: string;
  isCluster: boolean;
  options: Prefixed;
  eval(script: string, keyCount: number, ...values: string[]): Promise<unknown>;
  duplicate(...options: object[]): IoRedis;
  connect(): Promise<unknown>;
  disconnect(): void;
}

/** A second connection, for notices. It reconnects by itself, and closes with the first. */
interface Subscriber {
  events: Emitter;
  connected: Promise<unknown>;
  isOpen(): boolean;
  subscribe(channel: string): Promise<unknown>;
  unsubscribe(channel: string): Promise<unknown>;
}

/** All that differs between the packages. */
interface Driver {
  isCluster: boolean;
  keyPrefix: string;
  isReady(): boolean;
  evaluate(script: string, keys: string[], values: string[]): Promise<unknown>;
  openSubscriber(deliver: Deliver): Subscriber;
}

function nodeRedisDriver(client: NodeRedis, isCluster: boolean): Driver {
  const plain = client.withTypeMapping({});
  return {
    isCluster,
    keyPrefix: (client.options ?? client._options)?.keyPrefix?.toString() ?? '',
    isReady: () => client.isReady ?? client.isOpen,
    evaluate: (script, keys, values) => plain.eval(script, { keys, arguments: values }),
    openSubscriber(deliver) {
      const second = client.duplicate({ keyPrefix: undefined });
      client.once(isCluster ? 'disconnect' : 'end', () => second.isOpen && second.destroy());
      return {
        events: second,
        connected: second.connect(),
        isOpen: () => second.isOpen,
        subscribe: (channel) => second[isCluster ? 'sSubscribe' : 'subscribe'](channel, deliver),
        unsubscribe: (channel) => second[isCluster ? 'sUnsubscribe' : 'unsubscribe'](channel, deliver),
      };
    },
  };
}

function ioRedisDriver(client: IoRedis): Driver {
  const { isCluster } = client;
  return {
    isCluster,
    keyPrefix: client.options.keyPrefix?.toString() ?? '',
    // With `lazyConnect` it waits for its first command.
    isReady: () => client.status === 'ready' || client.status === 'wait',
    evaluate: (script, keys, values) => client.eval(script, keys.length, ...keys, ...values),
    openSubscriber(deliver) {
      const options = { keyPrefix: '', lazyConnect: true, enableOfflineQueue: true, autoResubscribe: true };
      const second = isCluster
        ? client.duplicate([], { ...options, redisOptions: { keyPrefix: '' }, shardedSubscribers: true })
        : client.duplicate(options);
      client.once('end', () => second.disconnect());
      second.on(isCluster ? 'smessage' : 'message', (channel, message) => deliver(message, channel));
      return {
        events: second,
        connected: second.connect(),
        isOpen: () => second.status !== 'end',
        subscribe: (channel) => second[isCluster ? 'ssubscribe' : 'subscribe'](channel),
        unsubscribe: (channel) => second[isCluster ? 'sunsubscribe' : 'unsubscribe'](channel),
      };
    },
  };
}

function driverFor(given: unknown): Driver {
  const client = Object(given) as Record<string, unknown>;
  if (typeof client['duplicate'] === 'function') {
    if (typeof client['isCluster'] === 'boolean') return ioRedisDriver(given as IoRedis);
    if (typeof client['withTypeMapping'] === 'function') {
      if ('isPubSubActive' in client) return nodeRedisDriver(given as NodeRedis, false);
      if ('masters' in client) return nodeRedisDriver(given as NodeRedis, true);
    }
  }
  throw invalid(
    "redisStore needs what createClient or createCluster gives in the package redis (5 or later), or ioredis's Redis " +
      'or Cluster. For Sentinel, use ioredis.',
  );
}

export function connectionTo(client: RedisClient): Connection {
  const driver = driverFor(client);
  const listeners = new Map<string, Set<Listener>>();
  let subscriber: Subscriber | undefined;

  /** The client would queue a command, and run it long after its request had been refused. */
  const checkReady = (): void => {
    if (!driver.isReady()) throw new Error('The Redis client is not connected');
  };
  const deliver = (message: string | undefined, channel: string): void => {
    for (const listener of listeners.get(channel) ?? []) listener(message);
  };
  const open = (): Subscriber => {
    const opened = driver.openSubscriber(deliver);
    // The user's own client reports a fault.
    opened.events.on('error', () => {});
    opened.events.on('ready', () => listeners.forEach((_, channel) => deliver(undefined, channel)));
    // After a first attempt that failed, ioredis goes on trying and queues the subscriptions.
    return { ...opened, connected: opened.connected.catch(() => {}) };
  };

  return {
    publishCommand: driver.isCluster ? 'SPUBLISH' : 'PUBLISH',
    async evaluate<Reply>(script: string, keys: string[], values: (string | number)[]) {
      checkReady();
      return (await driver.evaluate(script, keys, values.map(String))) as Reply;
    },
    async listen(name, listener) {
      checkReady();
      const channel = driver.keyPrefix + name;
      const current = subscriber?.isOpen() ? subscriber : (subscriber = open());
      await current.connected;
      const all = listeners.get(channel) ?? new Set();
      listeners.set(channel, all.add(listener));
      const stop = (): void => {
        if (!all.delete(listener) || all.size) return;
        listeners.delete(channel);
        current.unsubscribe(channel).catch(() => {});
      };
      try {
        await current.subscribe(channel);
        return stop;
      } catch (error) {
        stop();
        throw error;
      }
    },
  };
}
