import type { StreamIds } from '../client-events.js';

type Fields = Record<string, unknown>;

/**
 * The events that turn the `posted` messages into the `held` ones. The client adds what it lacks at the end, so a first
 * snapshot cuts its list back to the first gap. Its own instructions stay.
 */
export function snapshots(posted: Fields[], held: Fields[]): object[] {
  const own = posted.filter(({ role }) => role === 'system' || role === 'developer');
  const ids = new Set(posted.map(({ id }) => id));
  const gap = held.findIndex(({ id, role }) => role !== 'activity' && !ids.has(id));
  const lists = gap < 0 ? [held] : [held.slice(0, gap), held];
  return lists.map((list) => ({ type: 'MESSAGES_SNAPSHOT', messages: [...own, ...list] }));
}

/** Only this event makes the client forget its interrupts. It gives those that the `held` messages have open. */
export function runFinished({ threadId, runId }: StreamIds, held: object[]): object {
  const last = (held as Fields[]).findLast(({ role }) => role === 'assistant');
  const outcome = last?.['metadata'] && { type: 'interrupt', ...last['metadata'] };
  return { type: 'RUN_FINISHED', threadId, runId, outcome };
}
