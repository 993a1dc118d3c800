import { defer, filter, map, type OperatorFunction } from 'rxjs';
import { CallTracker, isCallEvent } from '../protocol/calls.js';
import { PartialJson } from '../tools/arguments/partial-json.js';

export interface PartialArguments {
  id: string;
  action: string;
  /** One object for each action, filled in place: copying it for each token would be quadratic. */
  args: Record<string, unknown>;
}

/** A JSON input's arguments while they stream, for display. A sloppy object stops at its first fault. */
export function partialArguments(): OperatorFunction<{ type: string }, PartialArguments> {
  return (source) =>
    defer(() => {
      const calls = new CallTracker(({ action }) => ({
        action,
        json: undefined as PartialJson | null | undefined,
      }));
      return source.pipe(
        map((event) => {
          const call = isCallEvent(event) ? calls.follow(event) : undefined;
          if (!call || !isCallEvent(event) || event.type !== 'actionInputDelta') return undefined;
          if (call.json === undefined) call.json = event.text.startsWith('{') ? new PartialJson() : null;
          call.json?.write(event.text);
          const args =
            call.json?.fault === undefined
              ? (call.json?.value as PartialArguments['args'] | undefined)
              : undefined;
          return args && { id: event.id, action: call.action, args };
        }),
        filter((partial) => partial !== undefined),
      );
    });
}
