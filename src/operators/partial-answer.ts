import { defer, filter, map, type OperatorFunction } from 'rxjs';
import type { StepEvent } from '../protocol/step.js';
import { PartialJson } from '../tools/arguments/partial-json.js';

type DeepPartial<Value> = Value extends object ? { [Key in keyof Value]?: DeepPartial<Value[Key]> } : Value;

/**
 * A JSON answer while it streams, for display and not yet validated. It is one value, filled in place, until the model
 * begins another reply. Text before its first bracket, such as a fence, is passed over.
 */
export function partialAnswer<Output = Record<string, unknown>>(): OperatorFunction<
  { type: string },
  DeepPartial<Output>
> {
  return (source) =>
    defer(() => {
      let json: PartialJson | undefined;
      return source.pipe(
        map((anyEvent) => {
          const event = anyEvent as StepEvent;
          if (event.type === 'settled' || event.type === 'answerCancelled') json = undefined;
          if (event.type !== 'answerDelta' || json?.isWhole) return undefined;
          const start = json ? 0 : event.text.search(/[{[]/);
          if (start < 0) return undefined;
          (json ??= new PartialJson()).write(event.text.slice(start));
          return json.fault === undefined ? (json.value as DeepPartial<Output> | undefined) : undefined;
        }),
        filter((partial) => partial !== undefined),
      );
    });
}
