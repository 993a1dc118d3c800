import { warn } from '../common/callbacks.js';
import type { RunEvent } from './run.js';

/** An event about one call. */
export type CallEvent = Extract<RunEvent, { type: `action${string}` | `tool${string}` | 'inputRepaired' }>;

type CallEnd = Extract<CallEvent, { type: 'actionCancelled' | 'toolResult' | 'toolError' }>;

const CALL_EVENTS = new Set<string>([
  'actionStart',
  'actionInputDelta',
  'actionReady',
  'actionCancelled',
  'inputRepaired',
  'toolStart',
  'toolProgress',
  'toolResult',
  'toolError',
] satisfies CallEvent['type'][]);

export function isCallEvent(event: { type: string }): event is CallEvent {
  return CALL_EVENTS.has(event.type);
}

function endsCall(event: CallEvent): event is CallEnd {
  return event.type === 'toolResult' || event.type === 'toolError' || event.type === 'actionCancelled';
}

/**
 * The one rule, on a server and in a browser: a side effect that started and has not succeeded may
 * have run. How it failed says nothing, since an error can come after the effect.
 */
export function mayHaveRun(status: string, hasSideEffects: boolean, hasStarted: boolean): boolean {
  return hasSideEffects && hasStarted && status !== 'done';
}

/** The event itself, or what a sub-agent at any depth emitted. */
export function innermost(event: RunEvent): RunEvent {
  return event.type === 'childEvent' ? innermost(event.event) : event;
}

/** Logs the event if it is a warning, a sub-agent's too. */
export function logWarning(event: RunEvent): void {
  const inner = innermost(event);
  if (inner.type === 'warning') warn(inner.message);
}

/** Keeps a value for each call that has begun and not ended. */
export class CallTracker<Value> implements Iterable<Value> {
  readonly #open = new Map<string, Value>();
  readonly #create: (call: { id: string; action: string }) => Value;

  constructor(create: (call: { id: string; action: string }) => Value) {
    this.#create = create;
  }

  /** The value of the event's call. Undefined if the call has ended already, as a cancelled one may have. */
  follow(event: CallEvent): Value | undefined {
    let value = this.#open.get(event.id);
    if (endsCall(event)) this.#open.delete(event.id);
    else if (event.type === 'actionStart' || (value === undefined && 'action' in event)) {
      this.#open.set(event.id, (value = this.#create(event)));
    }
    return value;
  }

  clear(): void {
    this.#open.clear();
  }

  [Symbol.iterator](): Iterator<Value> {
    return this.#open.values();
  }
}
