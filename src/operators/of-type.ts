import { filter, type OperatorFunction } from 'rxjs';
import type { StepEvent } from '../protocol/step.js';

/** Picks one kind of step event out of any stream of events. */
export function ofType<Type extends StepEvent['type']>(
  type: Type,
): OperatorFunction<{ type: string }, Extract<StepEvent, { type: Type }>> {
  return filter((event): event is Extract<StepEvent, { type: Type }> => event.type === type);
}
