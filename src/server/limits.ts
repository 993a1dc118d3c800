import { checkKeys } from '../common/checks.js';
import { invalid } from '../common/errors.js';

export interface ChatLimits {
  /** Bytes in a request's body. Default 4 MiB. */
  maxBodyBytes?: number;
  /** Milliseconds for which a run goes on with no reader. Default 120,000. */
  unread?: number;
  /** Milliseconds of silence after which a run's server counts as dead. Default 8,000. */
  lease?: number;
  /** Milliseconds for which a finished run can still be read by `Last-Event-ID`. Default 300,000. */
  keepFrames?: number;
  /** Milliseconds for which a paused run waits. Default one day. */
  keepPause?: number;
}

export interface Limits extends Required<ChatLimits> {
  /** How often a run renews its lease, and a reader looks at it. */
  tick: number;
}

const DEFAULTS: Required<ChatLimits> = {
  maxBodyBytes: 4 * 2 ** 20,
  unread: 120_000,
  lease: 8000,
  keepFrames: 300_000,
  keepPause: 86_400_000,
};
/** Two of these together still fit a timer. */
const LARGEST = 2 ** 30 - 1;

export function resolveLimits(given: ChatLimits = {}): Limits {
  checkKeys(given, Object.keys(DEFAULTS), 'limits');
  const limits = { ...DEFAULTS };
  for (const name of Object.keys(DEFAULTS) as (keyof ChatLimits)[]) {
    const value = (limits[name] = given[name] ?? DEFAULTS[name]);
    if (!Number.isInteger(value) || value < 1 || value > LARGEST) {
      throw invalid(`limits.${name} must be a whole number from 1 to ${LARGEST}`);
    }
  }
  return { ...limits, tick: Math.min(limits.lease, limits.unread) / 4 };
}
