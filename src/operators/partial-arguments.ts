import { JSONParser } from '@streamparser/json';
import { defer, filter, map, type OperatorFunction } from 'rxjs';
import type { StepEvent } from '../protocol/step.js';

export interface PartialArguments {
  action: string;
  /** One object for each action, filled in place: copying it for each token would be quadratic. */
  args: Record<string, unknown>;
}

/** Builds an object from JSON text as it comes. `args` stays undefined for any other input. */
class ArgumentBuilder {
  args: Record<string, unknown> | undefined;
  #isStopped = false;
  readonly #parser = new JSONParser({ emitPartialTokens: true, emitPartialValues: true });

  constructor() {
    this.#parser.onError = (): void => void (this.#isStopped = true);
    this.#parser.onValue = ({ value, key, parent, stack, partial }): void => {
      this.args ??= (stack[1]?.value ?? parent ?? value) as Record<string, unknown> | undefined;
      // The parser stores a value only when it is whole. In an array it then appends, so the draft must not.
      if (partial && typeof value === 'string' && typeof key === 'string' && parent) {
        Object.defineProperty(parent, key, { value, enumerable: true, writable: true, configurable: true });
      }
    };
  }

  /** False once the input is no JSON object. */
  write(text: string): boolean {
    if (!this.args && !text.startsWith('{')) this.#isStopped = true;
    if (!this.#isStopped) this.#parser.write(text);
    return !this.#isStopped;
  }
}

/** A JSON input's arguments while they stream, for display. A sloppy object stops at its first fault. */
export function partialArguments(): OperatorFunction<{ type: string }, PartialArguments> {
  return (source) =>
    defer(() => {
      let action = '';
      let builder: ArgumentBuilder | undefined;
      return source.pipe(
        map((anyEvent) => {
          const event = anyEvent as StepEvent;
          if (event.type === 'actionStart') [action, builder] = [event.action, new ArgumentBuilder()];
          const args = event.type === 'actionInputDelta' && builder?.write(event.text) && builder.args;
          return args ? { action, args } : undefined;
        }),
        filter((partial) => partial !== undefined),
      );
    });
}
