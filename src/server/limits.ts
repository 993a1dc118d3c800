import { checkKeys } from '../common/checks.js';
import { invalid } from '../common/errors.js';

export interface ChatLimits {
  /** Bytes in a request's body. Default 4 MiB. */
  maxBodyBytes?: number;
  /** Runs that one owner may have at once, on all servers together. Default 32. */
  runsPerOwner?: number;
  /** Milliseconds for which a run goes on with no reader. Default 120,000. */
  unread?: number;
  /** Milliseconds of silence after which a run's server counts as dead. Default 8,000. */
  lease?: number;
  /** Milliseconds for which `close` waits for runs before it stops them. Default 20,000. */
  close?: number;
  /** Milliseconds for which a finished run can still be replayed. Default 300,000. */
  keepFrames?: number;
  /** Milliseconds for which a paused run waits. Default one day. */
  keepPause?: number;
  /** Milliseconds for which the store's own history keeps a chat after its latest change. Default 30 days. */
  keepChat?: number;
}

export interface Limits extends Required<ChatLimits> {
  /** How often a run renews its lease, and a reader looks at it. */
  tick: number;
}

const DAY = 86_400_000;
const DEFAULTS: Required<ChatLimits> = {
  maxBodyBytes: 4 * 2 ** 20,
  runsPerOwner: 32,
  unread: 120_000,
  lease: 8000,
  close: 20_000,
  keepFrames: 300_000,
  keepPause: DAY,
  keepChat: 30 * DAY,
};
/** Two of these together still fit a timer. */
const LARGEST = 2 ** 30 - 1;
const LONGEST_KEPT = 36_500 * DAY;

export function resolveLimits(given: ChatLimits = {}): Limits {
  checkKeys(given, Object.keys(DEFAULTS), 'limits');
  const limits = { ...DEFAULTS };
  for (const name of Object.keys(DEFAULTS) as (keyof ChatLimits)[]) {
    const value = (limits[name] = given[name] ?? DEFAULTS[name]);
    const largest = name.startsWith('keep') ? LONGEST_KEPT : LARGEST;
    if (!Number.isInteger(value) || value < 1 || value > largest) {
      throw invalid(`limits.${name} must be a whole number from 1 to ${largest}`);
    }
  }
  return { ...limits, tick: Math.min(limits.lease, limits.unread) / 4 };
}
