import type { Outcome, RunEvent } from '../../protocol/run.js';
import type { AgentResult } from '../agent.js';
import { Loop } from '../loop/loop.js';
import { paragraphs } from '../options.js';
import { newLoop } from '../record.js';
import type { Run } from '../run.js';
import { describeEffects } from '../side-effects/describe.js';
import type { PlanExecuteOptions } from './options.js';
import { describeProgress, type DoneStep } from './progress.js';
import { PLAN_WORDING } from './prompts.js';

/** One step of the plan, being carried out in a ReAct loop. */
export class StepExecution {
  readonly text: string;
  readonly ended: Promise<AgentResult>;
  readonly #run: Run;
  readonly #loop: Loop;
  readonly #index: number;
  #isOver = false;

  static begin(run: Run, text: string, done: DoneStep[], permit?: Promise<void>): StepExecution {
    const { record, options } = run;
    const { language = 'en' } = options;
    const task = `${describeProgress(record.task, done, language)}\n\n${PLAN_WORDING[language].execute}: ${text}`;
    run.sideEffects.holdAll();
    record.loop = newLoop(record.messages.length, task);
    run.emit({ type: 'planStepStart', index: done.length, text });
    return new StepExecution(run, text, done.length, permit);
  }

  /** Goes on with the record's loop. */
  constructor(run: Run, text: string, index: number, permit?: Promise<void>) {
    this.text = text;
    this.#run = run;
    this.#index = index;
    // Answer events are kept for the response to the user.
    const relay = (event: RunEvent): void => {
      if (event.type === 'answerDelta') run.emit({ type: 'planStepDelta', text: event.text });
      else if (event.type !== 'finalAnswer' && event.type !== 'answerCancelled') run.emit(event);
    };
    this.#loop = new Loop(run, { relay, permit, model: (run.options as PlanExecuteOptions).executor?.model });
    this.ended = this.#loop.execute().then((result) => {
      if (result.outcome !== 'paused') this.#end(result.outcome, result.answer);
      return result;
    });
    // Nothing awaits it while the planner writes.
    this.ended.catch((error: unknown) => this.#isOver || run.fail(error));
  }

  /** The step has turned out to be no part of the plan. */
  abandon(): void {
    this.#loop.stop();
    this.#end('aborted', null);
  }

  /** What later steps are told of this one. A failure names what has been done, which no result does for it. */
  summary({ outcome, answer }: AgentResult): DoneStep {
    const lastTold = this.#run.record.messages.at(-1)?.content;
    const result =
      answer ??
      paragraphs(`${outcome}. ${lastTold}`, describeEffects(this.#run.sideEffects.list(), this.#run.options));
    return { text: this.text, result, failed: answer === null };
  }

  #end(outcome: Outcome, result: string | null): void {
    if (!this.#isOver)
      this.#run.emit({ type: 'planStepEnd', index: this.#index, text: this.text, outcome, result });
    this.#isOver = true;
  }
}
