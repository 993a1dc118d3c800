import { isStillLazy, withLazy } from '../common/lazy.js';
import { copyOf } from '../core/json/values.js';
import type { Message } from '../protocol/model.js';

const UNCOPIED = new WeakMap<object, readonly Message[]>();

/** Gives an object `messages` that a user's hook may change freely. They are copied only if they are read. */
export function withLazyMessages<Target extends object>(
  target: Target,
  messages: readonly Message[],
): Target & { messages: Message[] } {
  UNCOPIED.set(target, messages);
  return withLazy(target, 'messages', () => messages.map(copyOf));
}

/** An object's `messages` without the cost of a copy, for code that changes none of them. */
export function peekMessages<Messages>(holder: { messages?: Messages }): Messages | readonly Message[] {
  return (isStillLazy(holder, 'messages') && UNCOPIED.get(holder)) || (holder.messages as Messages);
}
