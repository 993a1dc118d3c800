import { rejection, StepstreamError } from '../common/errors.js';
import { createStepParser, parseStep } from '../core/parse-step.js';
import type { ParseOptions, Step } from '../protocol/step.js';
import type { Tool, Tools } from '../protocol/tool.js';
import { findTool, toolNotFound } from './lookup.js';
import { toObservation } from './results.js';
import { GATES, type InputFacts, stagesOf, unclosedInput } from './stages.js';

/** Gives the step with its final answer, or with `Observation: ` and the result of its tool. */
export async function executeStep(
  text: string,
  tools: Tools,
  options?: ParseOptions,
): Promise<[Step, string]> {
  let facts: InputFacts | undefined;
  const parser = createStepParser((event) => {
    if (event.type === 'actionReady') facts ??= event;
    else if (event.type === 'actionCancelled') facts = undefined;
  }, options);
  parser.push(text);
  const step = parser.end();
  if (step.final_answer !== null) return [step, step.final_answer];
  if (step.action === null) {
    throw new StepstreamError('no_action', 'The step has neither an action nor a final answer');
  }
  const tool = findTool(tools, step.action);
  if (!tool) throw toolNotFound(step.action);
  const refuseSensitive = ({ sensitive }: Tool): void => {
    if (sensitive) throw rejection(`Tool '${step.action}' needs confirmation`);
  };
  refuseSensitive(tool);
  const { signal } = new AbortController();
  GATES.set(signal, (defined, input) => {
    refuseSensitive(defined);
    if (facts?.unclosed) throw unclosedInput();
    return stagesOf(defined)!.parse(input, facts?.isCall);
  });
  const result = await tool(step.action_input, { signal });
  return [step, `Observation: ${toObservation(result)}`];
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
