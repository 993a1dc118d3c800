import { StepstreamError } from '../common/errors.js';
import { parseStep } from '../core/parse-step.js';
import type { ParseOptions, Step } from '../protocol/step.js';
import type { Tools } from '../protocol/tool.js';
import { findTool, toObservation, toolNotFound } from './lookup.js';

/** Gives the step with its final answer, or with `Observation: ` and the result of its tool. */
export async function executeStep(
  text: string,
  tools: Tools,
  options?: ParseOptions,
): Promise<[Step, string]> {
  const step = parseStep(text, options);
  if (step.final_answer !== null) return [step, step.final_answer];
  if (step.action === null) {
    throw new StepstreamError('no_action', 'The step has neither an action nor a final answer');
  }
  const tool = findTool(tools, step.action);
  if (!tool) throw toolNotFound(step.action);
  if (tool.sensitive)
    throw new StepstreamError('action_rejected', `Tool '${step.action}' needs confirmation`);
  const result = await tool(step.action_input, { signal: new AbortController().signal });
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
