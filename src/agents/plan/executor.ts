import type { AgentEvent, Outcome } from '../../protocol/run.js';
import { Loop } from '../loop/loop.js';
import { newLoopState } from '../loop/state.js';
import type { Run } from '../run.js';
import { describeProgress, type DoneStep } from './progress.js';
import { PLAN_WORDING } from './prompts.js';

/** One step of the plan, being carried out in a ReAct loop. */
export class Execution {
  readonly text: string;
  readonly ended: Promise<DoneStep & { outcome: Outcome }>;
  readonly #run: Run;
  readonly #loop: Loop;
  readonly #index: number;
  #isOver = false;

  constructor(run: Run, task: string, text: string, done: DoneStep[], sideEffectsAfter?: Promise<void>) {
    const { language = 'en' } = run.options;
    this.text = text;
    this.#run = run;
    this.#index = done.length;
    run.emit({ type: 'planStepStart', index: this.#index, text });
    const request = `${describeProgress(task, done, language)}\n\n${PLAN_WORDING[language].execute}: ${text}`;
    const relay = (event: AgentEvent): void => {
      // Answer events are kept for the response to the user.
      if (event.type === 'answerDelta') run.emit({ type: 'planStepDelta', text: event.text });
      else if (event.type !== 'finalAnswer') run.emit(event);
    };
    this.#loop = new Loop(run, newLoopState(run, request), { relay, sideEffectsAfter });
    this.ended = this.#loop.play().then(({ outcome, answer }) => {
      this.#end(outcome, answer);
      return {
        text,
        outcome,
        result: answer ?? `${outcome}. ${this.#loop.feedback}`,
        failed: answer === null,
      };
    });
    // Nothing awaits it while the planner writes.
    this.ended.catch((error: unknown) => run.fail(error));
  }

  /** The step has turned out to be no part of the plan. */
  abandon(): void {
    this.#loop.stop();
    this.#end('aborted', null);
  }

  #end(outcome: Outcome, result: string | null): void {
    if (!this.#isOver)
      this.#run.emit({ type: 'planStepEnd', index: this.#index, text: this.text, outcome, result });
    this.#isOver = true;
  }
}
