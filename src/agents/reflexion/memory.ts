import { checkCounts } from '../../common/checks.js';

export interface Reflection {
  task: string;
  reflection: string;
  /** Seconds since the epoch. */
  timestamp: number;
  /** The `scope` of the run that learned it, if that had one. */
  scope?: string;
}

/** Keeps lessons from one run to the next. */
export interface Memory {
  /** Up to `count` of the latest records with this scope, or with none, oldest first. */
  latest(count: number, scope?: string): Reflection[] | Promise<Reflection[]>;
  add(record: Reflection): void | Promise<void>;
}

/** Lessons for as long as the process lives, up to the latest `capacity`. */
export function inMemory(capacity = 1000): Memory {
  checkCounts({ capacity }, 1);
  const records: Reflection[] = [];
  return {
    latest(count, scope) {
      const own = records.filter((record) => record.scope === scope);
      return own.slice(Math.max(0, own.length - count));
    },
    add(record) {
      if (records.push(record) > capacity) records.shift();
    },
  };
}

/** The latest `count` lessons, oldest first. Those from the same task go before any others. */
export function chooseLessons(records: Reflection[], task: string, count: number): Reflection[] {
  const ranked = [
    ...records.filter((record) => record.task !== task),
    ...records.filter((record) => record.task === task),
  ];
  return ranked.slice(Math.max(0, ranked.length - count));
}
