import type { StandardSchemaV1 } from '@standard-schema/spec';
import { lastValueFrom, tap } from 'rxjs';
import { invalid } from '../common/errors.js';
import { toJson } from '../core/json/values.js';
import type { RunEnd } from '../protocol/run.js';
import type { DefinedTool, ToolCall, ToolCallWith } from '../protocol/tool.js';
import { SubagentPause } from '../tools/call.js';
import { defineTool } from '../tools/define-tool.js';
import { type Agent, noAnswer } from './agent.js';

/** With a `schema`, the agent's task is the arguments as JSON. */
export type AgentToolOptions = Omit<DefinedTool, 'execute' | 'isAgent' | 'runsOnClient'>;

/** A tool that gives its input to another agent, whose events, usage and pauses become its caller's. */
export function agentTool<Context, Output>(
  given: Agent<Context, Output>,
  options: AgentToolOptions,
): DefinedTool<ToolCallWith<Context>> {
  const agent = given as Agent<unknown, unknown>;
  if (typeof agent?.resume !== 'function') throw invalid('agentTool needs an agent');

  async function execute(task: unknown, { signal, context, parent }: ToolCall): Promise<unknown> {
    const { resumed, scope, confirm, relay, sideEffectLog, redactor } = parent ?? {};
    const settings = { signal, context, scope, confirm, sideEffectLog, redactor };
    const events = resumed
      ? agent.resume(resumed.snapshot, resumed.decisions, settings)
      : agent.run(typeof task === 'string' ? task : toJson(task)!, settings);
    const end = (await lastValueFrom(events.pipe(tap(relay)))) as RunEnd;
    if (end.snapshot) return new SubagentPause(end.pending!, end.snapshot);
    if (end.answer === null) throw noAnswer(end);
    return 'output' in end ? end.output : end.answer;
  }

  const { sideEffects = true, timeout = Infinity, retries = 0 } = options;
  return defineTool<StandardSchemaV1>({ ...options, sideEffects, timeout, retries, isAgent: true, execute });
}
