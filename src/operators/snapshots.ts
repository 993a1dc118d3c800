import { defer, distinctUntilChanged, endWith, filter, map, type OperatorFunction } from 'rxjs';
import { type CallEvent, CallTracker } from '../protocol/calls.js';
import type { Step, StepEvent } from '../protocol/step.js';

const EMPTY_STEP: Step = {
  thought: '',
  action: null,
  action_input: null,
  final_answer: null,
  is_final: false,
};

function withoutAnswer(step: Step): Step {
  return step.is_final ? { ...step, final_answer: null, is_final: false } : step;
}

/** The step so far. It mirrors the first of its actions that stands. */
class Draft {
  step = EMPTY_STEP;
  readonly #calls = new CallTracker(({ action }) => ({ action, action_input: null as string | null }));
  #hasCalled = false;
  #isCancelled = false;

  advance(event: StepEvent): Step {
    // Prose that a call cancels becomes its thought, so the next event says what to show.
    if (this.#isCancelled && event.type !== 'actionStart') this.step = withoutAnswer(this.step);
    this.#isCancelled = event.type === 'answerCancelled';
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
      let settled: Step | undefined;
      return source.pipe(
        endWith({ type: 'end' }),
        map((event) => {
          // An agent takes an answer back after its step has settled.
          if (event.type === 'answerCancelled' && settled && draft.step === EMPTY_STEP)
            return (settled = withoutAnswer(settled));
          const step = (draft.step = draft.advance(event as StepEvent));
          if (event.type === 'settled') [settled, draft] = [step, new Draft()];
          return step;
        }),
        filter((step) => step !== EMPTY_STEP),
        distinctUntilChanged(),
      );
    });
}
