import type { StandardSchemaV1 } from '@standard-schema/spec';
import { lastValueFrom, tap } from 'rxjs';
import { invalid } from '../common/errors.js';
import { toJson } from '../core/json/values.js';
import type { RunEnd } from '../protocol/run.js';
import type { DefinedTool, ToolCall, ToolCallWith } from '../protocol/tool.js';
import { SubagentPause } from '../tools/call.js';
import { type ArgumentsOf, defineTool, type ToolDefinition } from '../tools/define-tool.js';
import { type Agent, noAnswer } from './agent.js';

/** With a `schema`, the agent's task is the arguments as JSON. */
export type AgentToolOptions<
  Schema extends StandardSchemaV1 | undefined = StandardSchemaV1 | undefined,
  Output = unknown,
  Context = unknown,
> = Omit<
  ToolDefinition<Schema, ToolCallWith<Context>, Promise<Output>>,
  'execute' | 'isAgent' | 'origin' | 'runsOnClient'
>;

/** A tool that gives its input to another agent, whose events, usage and pauses become its caller's. */
export function agentTool<Context, Output, Schema extends StandardSchemaV1 | undefined = undefined>(
  given: Agent<Context, Output>,
  options: AgentToolOptions<Schema, NoInfer<Output>, NoInfer<Context>>,
): DefinedTool<ToolCallWith<Context>, ArgumentsOf<Schema>, Promise<Output>> {
  const agent = given as Agent<unknown, unknown>;
  if (typeof agent?.resume !== 'function') throw invalid('agentTool needs an agent');

  async function execute(task: unknown, { signal, context, parent }: ToolCall): Promise<unknown> {
    const { resumed, scope, conversationId, confirm, relay, sideEffectLog, redactor } = parent ?? {};
    // An approval is good for one use, so a retry starts afresh.
    if (resumed) parent!.resumed = undefined;
    const settings = { signal, context, scope, conversationId, confirm, sideEffectLog, redactor };
    const events = resumed
      ? agent.resume(resumed.snapshot, resumed.decisions, settings)
      : agent.run(typeof task === 'string' ? task : toJson(task)!, settings);
    const end = (await lastValueFrom(events.pipe(tap(relay)))) as RunEnd;
    if (end.outcome === 'paused') return new SubagentPause(end.pending, end.snapshot);
    if (end.answer === null) throw noAnswer(end);
    return Object.hasOwn(end, 'output') ? end.output : end.answer;
  }

  const { sideEffects = true, timeout = Infinity, retries = 0 } = options;
  // A pause never reaches `toModel` or an event, so to them the result is the output.
  const typed = execute as (task: unknown, call: ToolCall) => Promise<Output>;
  return defineTool({
    ...options,
    sideEffects,
    timeout,
    retries,
    isAgent: true,
    origin: agent,
    execute: typed,
  });
}
