import type { Message } from '../../protocol/model.js';
import { firstMessageShown } from '../loop/request.js';
import type { Run } from '../run.js';

function keysIn(messages: readonly Message[]): Set<string> {
  return new Set(messages.flatMap(({ callKey }) => callKey ?? []));
}

/** The side effects whose latest result `maxRounds` or a hook has left out of `shown`, the messages of a request. */
export function hiddenKeys(run: Run, shown: readonly Message[]): string[] {
  const { input, messages, loop } = run.record;
  const own = keysIn(messages);
  const inWindow = keysIn(messages.slice(firstMessageShown(run)));
  const inRequest = keysIn(shown);
  // The last round counts as shown, or a hook that drops keys would have a call held for ever.
  const justTold = keysIn(messages.slice(loop.rounds.at(-1) ?? messages.length));
  // The same call in an earlier turn does not stand for this run's.
  const isShown = (key: string): boolean => inRequest.has(key) && (inWindow.has(key) || !own.has(key));
  return [...keysIn([...input, ...messages])].filter((key) => !justTold.has(key) && !isShown(key));
}
