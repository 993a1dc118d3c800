import { defer, distinctUntilChanged, filter, map, type OperatorFunction } from 'rxjs';
import { type CallEvent, CallTracker } from '../protocol/calls.js';
import type { Step, StepEvent } from '../protocol/step.js';

const EMPTY_STEP: Step = {
  thought: '',
  action: null,
  action_input: null,
  final_answer: null,
  is_final: false,
};

/** The step so far. It mirrors the first of its actions that stands. */
class Draft {
  step = EMPTY_STEP;
  readonly #calls = new CallTracker(({ action }) => ({ action, action_input: null as string | null }));
  #hasCalled = false;

  advance(event: StepEvent): Step {
    const { step } = this;
    switch (event.type) {
      case 'thoughtDelta':
        return { ...step, thought: step.thought + event.text };
      case 'answerDelta':
        // With no labels, prose is the answer only until there is a call.
        if (this.#hasCalled) return { ...step, thought: step.thought + event.text };
        return { ...step, final_answer: (step.final_answer ?? '') + event.text, is_final: true };
      case 'actionStart':
      case 'actionInputDelta':
      case 'actionCancelled':
        return this.#advanceCall(event);
      case 'settled':
        return event.step;
      default:
        return step;
    }
  }

  #advanceCall(event: CallEvent): Step {
    const { step } = this;
    const call = this.#calls.follow(event);
    if (call && event.type === 'actionInputDelta') call.action_input = (call.action_input ?? '') + event.text;
    const [first] = this.#calls;
    const { action = null, action_input = null } = first ?? {};
    this.#hasCalled = first !== undefined;
    if (action === step.action && action_input === step.action_input) return step;
    return {
      thought: step.final_answer ?? step.thought,
      action,
      action_input,
      final_answer: null,
      is_final: false,
    };
  }
}

/** The step so far, as a new object each time it changes. The last is the settled step. */
export function snapshots(): OperatorFunction<{ type: string }, Step> {
  return (source) =>
    defer(() => {
      let draft = new Draft();
      return source.pipe(
        map((event) => {
          const step = (draft.step = draft.advance(event as StepEvent));
          if (event.type === 'settled') draft = new Draft();
          return step;
        }),
        filter((step) => step !== EMPTY_STEP),
        distinctUntilChanged(),
      );
    });
}
