import { distinctUntilChanged, filter, map, type OperatorFunction, pipe, scan } from 'rxjs';
import type { Step, StepEvent } from '../protocol/step.js';

const EMPTY_STEP: Step = {
  thought: '',
  action: null,
  action_input: null,
  final_answer: null,
  is_final: false,
};
const NO_ACTION = { action: null, action_input: null };

function advance(step: Step, event: StepEvent): Step {
  switch (event.type) {
    case 'thoughtDelta':
      return { ...step, thought: step.thought + event.text };
    case 'actionStart':
      return { ...step, action: event.action };
    case 'actionInputDelta':
      return { ...step, action_input: (step.action_input ?? '') + event.text };
    case 'actionCancelled':
      return { ...step, ...NO_ACTION };
    case 'answerDelta':
      return { ...step, final_answer: (step.final_answer ?? '') + event.text, is_final: true };
    case 'settled':
      return event.step;
    default:
      return step;
  }
}

/** The step so far, as a new object each time it changes. The last is the settled step. */
export function snapshots(): OperatorFunction<{ type: string }, Step> {
  return pipe(
    scan(
      ({ step, isSettled }, event: { type: string }) => {
        const base = isSettled ? EMPTY_STEP : step;
        return { step: advance(base, event as StepEvent), isSettled: event.type === 'settled' };
      },
      { step: EMPTY_STEP, isSettled: false },
    ),
    map(({ step }) => step),
    filter((step) => step !== EMPTY_STEP),
    distinctUntilChanged(),
  );
}
