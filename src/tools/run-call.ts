import { emitThenRun } from '../common/work-wrappers.js';
import { hasCode, rejection, StepstreamError, toError } from '../common/errors.js';
import { delay } from '../common/timers.js';
import type { PendingAction, Snapshot, ToolEvent } from '../protocol/run.js';
import type { ActionRequest, Guard, ParentRun, ToolCall } from '../protocol/tool.js';
import { type Arguments, unclosedInput } from './arguments/arguments.js';
import { type Call, isDoneByClient, SubagentPause } from './call.js';
import { enforceGuard, checkLimits, type Guards } from './guards.js';
import { type Preparation, wholeArguments } from './preparation.js';
import { ProgressReporter, resultOf } from './progress.js';
import { toObservation } from './results.js';
import { withinTime } from './time-limit.js';
import type { ResolvedTool } from './tool-table.js';

/** What a call has around it. */
export interface CallEnvironment extends Guards {
  signal: AbortSignal;
  runId: string;
  context?: unknown;
  scope?: string;
  /** Both are handed on to sub-agents. */
  conversationId?: string;
  redactor?: object;
  emit: (event: ToolEvent) => void;
  /** A call that needs a decision may pause. Otherwise it is refused. */
  canPause?: boolean;
  /** The tool's `prepare`, if it began while the call was written. */
  preparation?: Preparation;
  /** In an agent: what keeps a side effect from being repeated. */
  repeatCheck?: RepeatCheck;
  /** Gives a run of this very call that began on a guess. */
  findPrefetched?: (call: Call, tool: ResolvedTool, args: unknown) => PrefetchedCall | undefined;
}

export interface RepeatCheck {
  keyOf(call: Call, tool: ResolvedTool, args: unknown): string;
  /** Gives the result of a side effect that is not to be repeated now. */
  check(call: Call, tool: ResolvedTool): Promise<FailedResult | undefined>;
  /** Checks again, and records that the side effect is about to start. If it rejects, the side effect does not. */
  begin(call: Call, tool: ResolvedTool): Promise<FailedResult | undefined>;
  /** Records that the side effect goes to the client, which runs it at once. */
  handOver(call: Call): void;
  /** The log for the sub-agent that the call runs. */
  logFor(call: Call): object;
}

export interface PrefetchedCall {
  times: { leadMs: number; ranMs?: number };
  /** Makes it the call's own, and gives the tool's result. It rejects if there is none. */
  join(signal: AbortSignal, progress: (data: unknown) => void): Promise<unknown>;
}

export interface FailedResult {
  status: 'failed';
  error: Error;
  /** What the call asks for has been done before, so later side effects can build on it. */
  wasDone?: true;
  /** It has run as often as it may. */
  isRepeat?: true;
}

export type CallResult =
  | { status: 'done'; result: unknown; forModel: unknown; observation: string }
  | FailedResult
  | { status: 'paused'; pending: PendingAction[]; saved?: Snapshot };

/** A call that may run, with what its tool is to get. */
export interface CheckedCall {
  status: 'passed';
  args: unknown;
}

export function skippedAfterFailure(): StepstreamError {
  return rejection(
    'Skipped, because an earlier action of the reply failed, was refused or could not be read',
  );
}

/**
 * Takes a call from its checks to its result, and never rejects. It waits only where it must, so a plain tool starts
 * within the `push` that completed its input.
 */
export async function runCall(
  call: Call,
  tool: ResolvedTool | undefined,
  env: CallEnvironment,
): Promise<CallResult> {
  if (isDoneByClient(call)) call.startedAt ??= Date.now();
  try {
    if (!tool) throw new StepstreamError('tool_not_found', `Tool '${call.action}' not found`);
    const checking = checkCall(call, tool, env);
    const checked = checking instanceof Promise ? await checking : checking;
    return checked.status === 'passed' ? await execute(call, tool, checked.args, env) : checked;
  } catch (error) {
    return { status: 'failed', error: toError(error) };
  }
}

/** Everything that stands between a call and its tool. It throws a refusal, and has no effect on the world. */
export function checkCall(
  call: Call,
  tool: ResolvedTool,
  env: CallEnvironment,
): CheckedCall | CallResult | Promise<CheckedCall | CallResult> {
  checkLimits(call, env);
  if (call.unclosed) throw unclosedInput();
  if (call.doubtful && call.sideEffects) {
    throw rejection(
      'It reads as an example or a draft. If you mean it, write the call alone, with nothing after it',
    );
  }
  const isPlain = tool.isFunction && !tool.sensitive && !env.filter && !env.validate;
  if (!isPlain)
    return runGuards(call, tool, env).then(({ value }) => checkRepeatAndApproval(call, tool, value, env));
  if (call.sideEffects && env.repeatCheck) return checkRepeatAndApproval(call, tool, call.input, env);
  call.key = env.repeatCheck?.keyOf(call, tool, call.input);
  return { status: 'passed', args: call.input };
}

/** The checks that need the arguments: whether the call is a repeat, and whether it is approved. */
async function checkRepeatAndApproval(
  call: Call,
  tool: ResolvedTool,
  args: unknown,
  env: CallEnvironment,
): Promise<CheckedCall | CallResult> {
  const { repeatCheck } = env;
  call.key = repeatCheck?.keyOf(call, tool, args);
  const isNewEffect = call.sideEffects && !call.saved && !isDoneByClient(call);
  const held = isNewEffect && repeatCheck && (await repeatCheck.check(call, tool));
  return held || checkApproval(call, tool, args, env);
}

function requestOf({ id, action, input }: Call, { signal, context }: CallEnvironment): ActionRequest {
  return { id, action, input, signal, context };
}

/** The guards, and between them the reading of the arguments. */
function runGuards(call: Call, tool: ResolvedTool, env: CallEnvironment): Promise<Arguments> {
  const { id, action, input } = call;
  const limit = { ms: tool.timeout, subject: `The checks of '${action}'`, signal: env.signal };
  return withinTime(limit, async (signal) => {
    const request = { ...requestOf(call, env), signal };
    if (env.filter) await enforceGuard(env.filter, request, 'The input was refused');
    const args = await tool.read(input, call.isCall === true);
    if (args.repaired !== undefined && call.repaired === undefined)
      env.emit({ type: 'inputRepaired', id, action, input, repaired: (call.repaired = args.repaired) });
    if (env.validate)
      await enforceGuard(env.validate, { ...request, args: args.value }, 'The action was judged unsuitable');
    return args;
  });
}

/** It is a person's to give, and so has no time-out. */
async function checkApproval(
  call: Call,
  tool: ResolvedTool,
  args: unknown,
  env: CallEnvironment,
): Promise<CheckedCall | CallResult> {
  const { id, action, input, repaired } = call;
  const { sensitive, runsOnClient } = tool;
  const decision = call.decisions?.[id];
  if (typeof decision === 'object') {
    if (decision.error === undefined) return successOf(call, tool, args, decision.result);
    call.threw = true;
    throw new StepstreamError('client_tool_failed', toObservation(decision.error));
  }
  const needsDecision =
    decision !== undefined ||
    runsOnClient ||
    (typeof sensitive === 'function' ? await sensitive(args, toolCallOf(call, env)) : sensitive);
  // A sub-agent that has paused was let through before.
  if (call.saved || !needsDecision) return { status: 'passed', args };

  if (decision === undefined && env.canPause && (runsOnClient || !env.confirm)) {
    const pending = {
      id,
      action,
      input,
      ...(repaired && { repaired }),
      ...(runsOnClient && { runsOnClient }),
    };
    if (runsOnClient && call.sideEffects) env.repeatCheck?.handOver(call);
    return { status: 'paused', pending: [pending] };
  }
  if (runsOnClient && decision === undefined) throw rejection(`Tool '${action}' runs only on the client`);
  const guard: Guard = decision === undefined ? (env.confirm ?? refuseUnconfirmed) : () => decision;
  await enforceGuard(guard, { ...requestOf(call, env), args }, `The use of '${action}' was not confirmed`);
  return { status: 'passed', args };
}

function refuseUnconfirmed({ action }: ActionRequest): string {
  return `Tool '${action}' needs confirmation, and its use was not confirmed`;
}

function toolCallOf({ id }: Call, { runId, signal, context }: CallEnvironment): ToolCall {
  return { id, runId, signal, context, progress() {} };
}

function parentOf(call: Call, env: CallEnvironment): ParentRun {
  const { id, saved, decisions = {} } = call;
  const own = Object.entries(decisions).filter(([key]) => key.startsWith(`${id}/`));
  return {
    relay: (event) => env.emit({ type: 'childEvent', id, event }),
    confirm: env.confirm ?? (env.canPause ? undefined : refuseUnconfirmed),
    scope: env.scope,
    conversationId: env.conversationId,
    redactor: env.redactor,
    sideEffectLog: env.repeatCheck?.logFor(call),
    resumed: saved && {
      snapshot: saved,
      decisions: Object.fromEntries(own.map(([key, decision]) => [key.slice(id.length + 1), decision])),
    },
  };
}

/** What `prepare` gives. One that never ends costs the call its head start, and no more than its time-out. */
function preparedFor(
  { id }: Call,
  tool: ResolvedTool,
  args: unknown,
  env: CallEnvironment,
): Promise<unknown> {
  const { preparation, signal, context } = env;
  const prepare = (): unknown =>
    preparation?.result ?? tool.prepare!({ id, signal, context, ...wholeArguments(args) });
  return withinTime({ ms: tool.timeout, subject: '', signal }, prepare).catch(() => preparation?.abort());
}

/** Runs a tool on arguments that have passed the checks. It rejects if the tool fails. */
export async function execute(
  call: Call,
  tool: ResolvedTool,
  args: unknown,
  env: CallEnvironment,
): Promise<CallResult> {
  const { id, action, input, sideEffects } = call;
  const toolCall = toolCallOf(call, env);
  const prefetched = env.findPrefetched?.(call, tool, args);
  if (tool.prepare && !prefetched) toolCall.prepared = await preparedFor(call, tool, args, env);
  if (tool.isAgent) toolCall.parent = parentOf(call, env);
  env.signal.throwIfAborted();
  const held = sideEffects && env.repeatCheck && (await env.repeatCheck.begin(call, tool));
  if (held) return held;
  env.signal.throwIfAborted();

  const marks = prefetched
    ? { prefetched: true as const, ...prefetched.times }
    : sideEffects && { sideEffects };
  const result = await emitThenRun(
    () => env.emit({ type: 'toolStart', id, action, input, ...marks }),
    () => {
      env.signal.throwIfAborted();
      call.startedAt ??= Date.now();
      return prefetched
        ? usePrefetched(prefetched, call, tool, args, env)
        : runAttempts(call, tool, args, toolCall, env);
    },
  );
  if (!(result instanceof SubagentPause)) return successOf(call, tool, args, result);
  if (!env.canPause) throw rejection(`Tool '${action}' waits for a client, and there is none`);
  const pending = result.pending.map((inner) => ({ ...inner, id: `${id}/${inner.id}` }));
  return { status: 'paused', pending, saved: result.snapshot };
}

/** The result of a guess, or if that fails, of the call itself. */
async function usePrefetched(
  prefetched: PrefetchedCall,
  call: Call,
  tool: ResolvedTool,
  args: unknown,
  env: CallEnvironment,
): Promise<unknown> {
  const { id, action } = call;
  try {
    const result = await prefetched.join(env.signal, (data) =>
      env.emit({ type: 'toolProgress', id, action, data }),
    );
    env.preparation?.abort();
    return result;
  } catch {
    const toolCall = toolCallOf(call, env);
    env.signal.throwIfAborted();
    if (tool.prepare) toolCall.prepared = await preparedFor(call, tool, args, env);
    return runAttempts(call, tool, args, toolCall, env);
  }
}

/** Ours, or that of an `AbortSignal.timeout` in the tool. */
function isTimeout(error: unknown): boolean {
  return hasCode(error, 'timeout') || toError(error).name === 'TimeoutError';
}

async function runAttempts(
  call: Call,
  tool: ResolvedTool,
  args: unknown,
  toolCall: ToolCall,
  env: CallEnvironment,
): Promise<unknown> {
  const { id, action } = call;
  const limit = { ms: tool.timeout, subject: `Tool '${action}'`, signal: env.signal };
  for (let attempt = 0; ; attempt++) {
    let progress: ProgressReporter | undefined;
    try {
      return await withinTime(limit, (signal, restart) => {
        const own = (progress = new ProgressReporter((data) => {
          restart();
          env.emit({ type: 'toolProgress', id, action, data });
        }));
        const returned = tool.execute(args, { ...toolCall, signal, progress: (data) => own.report(data) });
        return resultOf(returned, own, signal);
      });
    } catch (error) {
      const wouldRepeat = hasCode(error, 'invalid_input') || hasCode(error, 'action_rejected');
      const mayStillRun = call.sideEffects && isTimeout(error);
      if (env.signal.aborted || mayStillRun) throw error;
      if (attempt >= tool.retries || wouldRepeat) {
        if (!tool.isAgent) call.threw = true;
        throw error;
      }
    } finally {
      progress?.close();
    }
    await delay(tool.retryDelay * 2 ** attempt, env.signal);
  }
}

async function successOf(
  { id }: Call,
  { toModel }: ResolvedTool,
  args: unknown,
  result: unknown,
): Promise<CallResult> {
  const forModel = toModel ? await toModel(result, { id, args }) : result;
  return { status: 'done', result, forModel, observation: toObservation(forModel) };
}
