import { StepstreamError } from '../common/errors.js';
import { randomHex } from '../common/hash.js';
import { createStepParser, parseStep } from '../core/parse-step.js';
import type { ParseOptions, Step, StepEvent } from '../protocol/step.js';
import type { Tools } from '../protocol/tool.js';
import type { Call } from './call.js';
import { type FailedResult, runCall, skippedAfterFailure } from './run-call.js';
import { toolTable } from './tool-table.js';

/** Gives the step with its final answer, or with `Observation: ` and the result of its tool. */
export async function executeStep(
  text: string,
  tools: Tools,
  options?: ParseOptions,
): Promise<[Step, string]> {
  const events: StepEvent[] = [];
  const parser = createStepParser((event) => events.push(event), options);
  parser.push(text);
  const step = parser.end();
  if (step.final_answer !== null) return [step, step.final_answer];
  const settled = events.find((event) => event.type === 'settled')!;
  const [action] = settled.actions;
  if (!action) throw new StepstreamError('no_action', 'The step has neither an action nor a final answer');

  const tool = toolTable(tools).get(action.action);
  const sideEffects = tool?.sideEffects ?? true;
  if (sideEffects && settled.lostBefore === action.id) throw skippedAfterFailure();
  const { unclosed, isCall } =
    events.filter((event) => event.type === 'actionReady').find(({ id }) => id === action.id) ?? {};
  const call: Call = { ...action, written: action.action, status: 'running', sideEffects, unclosed, isCall };
  const { signal } = new AbortController();
  const result = await runCall(call, tool, { signal, runId: randomHex(16), emit() {} });
  // With nowhere to keep a pause, the call is refused instead.
  if (result.status !== 'done') throw (result as FailedResult).error;
  return [step, `Observation: ${result.observation}`];
}

/** `parseStep` and `executeStep` with their options bound. */
export class ReActAgentParser {
  readonly #options: ParseOptions | undefined;

  constructor(options?: ParseOptions) {
    // Bad options fail here, not at the first reply.
    parseStep('', options);
    this.#options = options;
  }

  parseStep(text: string): Step {
    return parseStep(text, this.#options);
  }

  executeStep(text: string, tools: Tools): Promise<[Step, string]> {
    return executeStep(text, tools, this.#options);
  }
}
