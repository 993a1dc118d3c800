import { toError } from '../common/errors.js';
import type { ToolEvent } from '../protocol/run.js';
import type { Tool, Tools } from '../protocol/tool.js';
import { stagesOf } from './define-tool.js';
import { type ActionRequest, ask, checkLimits, type Guards } from './guards.js';
import { findTool, toObservation, toolNotFound } from './lookup.js';

function isThenable(value: unknown): value is PromiseLike<unknown> {
  return typeof (value as Partial<PromiseLike<unknown>> | null | undefined)?.then === 'function';
}

/** Parses the input and asks the guards. Gives what the tool is to receive. */
async function admit(
  tool: Tool,
  request: ActionRequest,
  { filter, validate, confirm = () => false }: Guards,
  emit: (event: ToolEvent) => void,
): Promise<unknown> {
  const { action, input } = request;
  if (filter) await ask(filter, request, 'The input was refused');
  const { value: args, repaired } = (await stagesOf(tool)?.parse(input)) ?? { value: input };
  if (repaired !== undefined) emit({ type: 'inputRepaired', action, input, repaired });
  if (validate) await ask(validate, { ...request, args }, 'The action was judged unsuitable');
  if (tool.sensitive) await ask(confirm, { ...request, args }, `The use of '${action}' was not confirmed`);
  return args;
}

/**
 * Takes an action from look-up to result. Its last event is `toolResult` or `toolError`, and it never rejects.
 * It waits only where it must, so a plain tool starts within the `push` that completed its input.
 */
export async function callTool(
  tools: Tools,
  request: ActionRequest,
  guards: Guards,
  emit: (event: ToolEvent) => void,
): Promise<void> {
  const { action, input, signal, context } = request;
  try {
    const tool = findTool(tools, action);
    if (!tool) throw toolNotFound(action);
    checkLimits(request, guards);
    const stages = stagesOf(tool);
    const needsAdmission = stages || tool.sensitive || guards.filter || guards.validate;
    const args = needsAdmission ? await admit(tool, request, guards, emit) : input;

    signal.throwIfAborted();
    emit({ type: 'toolStart', action, input });
    signal.throwIfAborted();
    const result = stages ? stages.execute(args, { signal, context }) : tool(input, { signal, context });
    emit({
      type: 'toolResult',
      action,
      observation: toObservation(isThenable(result) ? await result : result),
    });
  } catch (error) {
    emit({ type: 'toolError', action, error: toError(error) });
  }
}

/** Calls a tool's `prepare` hook, if the tool may run at all. */
export async function prepareTool(tools: Tools, request: ActionRequest, guards: Guards): Promise<void> {
  try {
    checkLimits(request, guards);
    const tool = findTool(tools, request.action);
    await (tool && stagesOf(tool))?.prepare?.({ signal: request.signal, context: request.context });
  } catch {
    // Warming up is only a head start. A real fault shows when the tool runs.
  }
}
