import { toError } from '../common/errors.js';
import { idOf } from '../protocol/calls.js';
import type { ToolEvent } from '../protocol/run.js';
import type { Tools } from '../protocol/tool.js';
import type { Admission } from './admission.js';
import { type ActionRequest, checkLimits, type Guards } from './guards.js';
import { findTool, toolNotFound } from './lookup.js';
import { toObservation } from './results.js';
import { stagesOf } from './stages.js';

type Around = (call: () => unknown) => unknown;

const AROUND = new WeakMap<ToolEvent, Around>();

/** Lets an observer of a `toolStart` event have the tool called from within a function of its own. */
export function aroundTool(toolStart: ToolEvent, around: Around): void {
  AROUND.set(toolStart, around);
}

function isThenable(value: unknown): value is PromiseLike<unknown> {
  return typeof (value as Partial<PromiseLike<unknown>> | null | undefined)?.then === 'function';
}

/**
 * Takes an action from look-up to result. Its last event is `toolResult` or `toolError`, and it never rejects.
 * It waits only where it must, so a plain tool starts within the `push` that completed its input.
 */
export async function callTool(
  tools: Tools,
  request: ActionRequest,
  admission: Admission,
  emit: (event: ToolEvent, result?: unknown) => void,
): Promise<void> {
  const { action, input, signal, context } = request;
  const id = idOf(request);
  try {
    const tool = findTool(tools, action);
    if (!tool) throw toolNotFound(action);
    const admitted = admission.admit(tool);
    if (admitted) await admitted;

    signal.throwIfAborted();
    const toolStart: ToolEvent = { type: 'toolStart', ...id, action, input };
    emit(toolStart);
    signal.throwIfAborted();
    const call = (): unknown => tool(input, { ...id, signal, context });
    const around = AROUND.get(toolStart);
    const returned = around ? around(call) : call();
    const result = isThenable(returned) ? await returned : returned;
    emit({ type: 'toolResult', ...id, action, observation: toObservation(result) }, result);
  } catch (error) {
    emit({ type: 'toolError', ...id, action, error: toError(error) });
  }
}

/** Calls a tool's `prepare` hook, if the tool may run at all. */
export async function prepareTool(tools: Tools, request: ActionRequest, guards: Guards): Promise<void> {
  try {
    checkLimits(request, guards);
    const tool = findTool(tools, request.action);
    await (tool && stagesOf(tool))?.prepare?.({
      ...idOf(request),
      signal: request.signal,
      context: request.context,
    });
  } catch {
    // Warming up is only a head start. A real fault shows when the tool runs.
  }
}
