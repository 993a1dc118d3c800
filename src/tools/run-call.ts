import { announce } from '../common/enclose.js';
import { hasCode, rejection, StepstreamError, toError } from '../common/errors.js';
import { delay } from '../common/timers.js';
import type { PendingAction, Snapshot, ToolEvent } from '../protocol/run.js';
import type { ActionRequest, Guard, ParentRun, ToolCall } from '../protocol/tool.js';
import { type Arguments, unclosedInput } from './arguments/arguments.js';
import { type Call, isDoneByClient, SubagentPause } from './call.js';
import { ask, checkLimits, type Guards } from './guards.js';
import { type Preparation, wholeArguments } from './preparation.js';
import { Progress, resultOf } from './progress.js';
import { toObservation } from './results.js';
import { withinTime } from './time-limit.js';
import type { ReadyTool } from './tool-table.js';

/** What a call has around it. */
export interface CallHost extends Guards {
  signal: AbortSignal;
  runId: string;
  context?: unknown;
  scope?: string;
  /** Handed on to sub-agents. */
  redactor?: object;
  emit: (event: ToolEvent) => void;
  /** A call that needs a decision may pause. Otherwise it is refused. */
  canPause?: boolean;
  /** The tool's `prepare`, if it began while the call was written. */
  preparation?: Preparation;
  /** In an agent: what keeps a side effect from being repeated. */
  history?: CallHistory;
  /** Gives a run of this very call that began on a guess. */
  headStart?: (call: Call, tool: ReadyTool, args: unknown) => HeadStart | undefined;
}

export interface CallHistory {
  keyOf(call: Call, tool: ReadyTool, args: unknown): string;
  /** Gives the ending of a side effect that is not to be repeated now. */
  check(call: Call, tool: ReadyTool): Promise<Failed | undefined>;
  /** Checks again, and records that the side effect is about to start. If it rejects, the side effect does not. */
  begin(call: Call): Promise<Failed | undefined>;
  /** The log for the sub-agent that the call runs. */
  logFor(call: Call): object;
}

export interface HeadStart {
  times: { leadMs: number; ranMs?: number };
  /** Makes it the call's own, and gives the tool's result. It rejects if there is none. */
  join(signal: AbortSignal, progress: (data: unknown) => void): Promise<unknown>;
}

export interface Failed {
  status: 'failed';
  error: Error;
  /** What the call asks for has been done before, so later side effects can build on it. */
  wasDone?: true;
}

export type CallEnding =
  | { status: 'done'; result: unknown; forModel: unknown; observation: string }
  | Failed
  | { status: 'paused'; pending: PendingAction[]; saved?: Snapshot };

/** A call that may run, with what its tool is to get. */
export interface Admitted {
  status: 'admitted';
  args: unknown;
}

export function skippedAfterLoss(): StepstreamError {
  return rejection(
    'Skipped, because an earlier action of the reply failed, was refused or could not be read',
  );
}

/**
 * Takes a call from its checks to its result, and never rejects. It waits only where it must, so a plain tool starts
 * within the `push` that completed its input.
 */
export async function runCall(call: Call, tool: ReadyTool | undefined, host: CallHost): Promise<CallEnding> {
  if (isDoneByClient(call)) call.startedAt ??= Date.now();
  try {
    if (!tool) throw new StepstreamError('tool_not_found', `Tool '${call.action}' not found`);
    const admission = admit(call, tool, host);
    const admitted = admission instanceof Promise ? await admission : admission;
    return admitted.status === 'admitted' ? await execute(call, tool, admitted.args, host) : admitted;
  } catch (error) {
    return { status: 'failed', error: toError(error) };
  }
}

/** Everything that stands between a call and its tool. It throws a refusal, and has no effect on the world. */
export function admit(
  call: Call,
  tool: ReadyTool,
  host: CallHost,
): Admitted | CallEnding | Promise<Admitted | CallEnding> {
  checkLimits(call, host);
  if (call.unclosed) throw unclosedInput();
  if (call.doubtful && call.sideEffects) {
    throw rejection(
      'It reads as an example or a draft. If you mean it, write the call alone, with nothing after it',
    );
  }
  const isPlain = tool.isFunction && !tool.sensitive && !host.filter && !host.validate;
  if (!isPlain) return screen(call, tool, host).then(({ value }) => clear(call, tool, value, host));
  if (call.sideEffects && host.history) return clear(call, tool, call.input, host);
  call.key = host.history?.keyOf(call, tool, call.input);
  return { status: 'admitted', args: call.input };
}

/** The checks that need the arguments: whether the call is a repeat, and whether it is approved. */
async function clear(
  call: Call,
  tool: ReadyTool,
  args: unknown,
  host: CallHost,
): Promise<Admitted | CallEnding> {
  const { history } = host;
  call.key ??= history?.keyOf(call, tool, args);
  const isNewEffect = call.sideEffects && !call.saved && !isDoneByClient(call);
  const held = isNewEffect && history && (await history.check(call, tool));
  return held || approve(call, tool, args, host);
}

function requestOf({ id, action, input }: Call, { signal, context }: CallHost): ActionRequest {
  return { id, action, input, signal, context };
}

/** The guards, and between them the reading of the arguments. */
function screen(call: Call, tool: ReadyTool, host: CallHost): Promise<Arguments> {
  const { id, action, input } = call;
  const limit = { ms: tool.timeout, subject: `The checks of '${action}'`, signal: host.signal };
  return withinTime(limit, async (signal) => {
    const request = { ...requestOf(call, host), signal };
    if (host.filter) await ask(host.filter, request, 'The input was refused');
    const args = await tool.read(input, call.isCall === true);
    if (args.repaired !== undefined && call.repaired === undefined)
      host.emit({ type: 'inputRepaired', id, action, input, repaired: (call.repaired = args.repaired) });
    if (host.validate)
      await ask(host.validate, { ...request, args: args.value }, 'The action was judged unsuitable');
    return args;
  });
}

/** It is a person's to give, and so has no time-out. */
async function approve(
  call: Call,
  tool: ReadyTool,
  args: unknown,
  host: CallHost,
): Promise<Admitted | CallEnding> {
  const { id, action, input, repaired } = call;
  const { sensitive, runsOnClient } = tool;
  const decision = call.decisions?.[id];
  if (typeof decision === 'object') return done(call, tool, args, decision.result);
  const needsDecision =
    decision !== undefined ||
    runsOnClient ||
    (typeof sensitive === 'function' ? await sensitive(args, toolCallOf(call, host)) : sensitive);
  // A sub-agent that has paused was let through before.
  if (call.saved || !needsDecision) return { status: 'admitted', args };

  if (decision === undefined && host.canPause && (runsOnClient || !host.confirm)) {
    const pending = {
      id,
      action,
      input,
      ...(repaired && { repaired }),
      ...(runsOnClient && { runsOnClient }),
    };
    return { status: 'paused', pending: [pending] };
  }
  if (runsOnClient && decision === undefined) throw rejection(`Tool '${action}' runs only on the client`);
  const guard: Guard = decision === undefined ? (host.confirm ?? unconfirmed) : () => decision;
  await ask(guard, { ...requestOf(call, host), args }, `The use of '${action}' was not confirmed`);
  return { status: 'admitted', args };
}

function unconfirmed({ action }: ActionRequest): string {
  return `Tool '${action}' needs confirmation, and its use was not confirmed`;
}

function toolCallOf({ id }: Call, { runId, signal, context }: CallHost): ToolCall {
  return { id, runId, signal, context, progress() {} };
}

function parentOf(call: Call, host: CallHost): ParentRun {
  const { id, saved, decisions = {} } = call;
  const own = Object.entries(decisions).filter(([key]) => key.startsWith(`${id}/`));
  return {
    relay: (event) => host.emit({ type: 'childEvent', id, event }),
    confirm: host.confirm ?? (host.canPause ? undefined : unconfirmed),
    scope: host.scope,
    redactor: host.redactor,
    sideEffectLog: host.history?.logFor(call),
    resumed: saved && {
      snapshot: saved,
      decisions: Object.fromEntries(own.map(([key, decision]) => [key.slice(id.length + 1), decision])),
    },
  };
}

/** What `prepare` gives. One that never ends costs the call its head start, and no more than its time-out. */
function preparedFor({ id }: Call, tool: ReadyTool, args: unknown, host: CallHost): Promise<unknown> {
  const { preparation, signal, context } = host;
  const prepare = (): unknown =>
    preparation?.result ?? tool.prepare!({ id, signal, context, ...wholeArguments(args) });
  return withinTime({ ms: tool.timeout, subject: '', signal }, prepare).catch(() => preparation?.abort());
}

/** Runs a tool on arguments that have been admitted. It rejects if the tool fails. */
export async function execute(
  call: Call,
  tool: ReadyTool,
  args: unknown,
  host: CallHost,
): Promise<CallEnding> {
  const { id, action, input, sideEffects } = call;
  const toolCall = toolCallOf(call, host);
  const headStart = host.headStart?.(call, tool, args);
  if (tool.prepare && !headStart) toolCall.prepared = await preparedFor(call, tool, args, host);
  if (tool.isAgent) toolCall.parent = parentOf(call, host);
  host.signal.throwIfAborted();
  const held = sideEffects && host.history && (await host.history.begin(call));
  if (held) return held;
  host.signal.throwIfAborted();

  const marks = headStart
    ? { prefetched: true as const, ...headStart.times }
    : sideEffects && { sideEffects };
  const result = await announce(
    () => host.emit({ type: 'toolStart', id, action, input, ...marks }),
    () => {
      host.signal.throwIfAborted();
      call.startedAt ??= Date.now();
      return headStart
        ? takeOver(headStart, call, tool, args, host)
        : attempts(call, tool, args, toolCall, host);
    },
  );
  if (!(result instanceof SubagentPause)) return done(call, tool, args, result);
  if (!host.canPause) throw rejection(`Tool '${action}' waits for a client, and there is none`);
  const pending = result.pending.map((inner) => ({ ...inner, id: `${id}/${inner.id}` }));
  return { status: 'paused', pending, saved: result.snapshot };
}

/** The result of a guess, or if that fails, of the call itself. */
async function takeOver(
  headStart: HeadStart,
  call: Call,
  tool: ReadyTool,
  args: unknown,
  host: CallHost,
): Promise<unknown> {
  const { id, action } = call;
  try {
    const result = await headStart.join(host.signal, (data) =>
      host.emit({ type: 'toolProgress', id, action, data }),
    );
    host.preparation?.abort();
    return result;
  } catch {
    const toolCall = toolCallOf(call, host);
    host.signal.throwIfAborted();
    if (tool.prepare) toolCall.prepared = await preparedFor(call, tool, args, host);
    return attempts(call, tool, args, toolCall, host);
  }
}

/** Ours, or that of an `AbortSignal.timeout` in the tool. */
function isTimeout(error: unknown): boolean {
  return hasCode(error, 'timeout') || toError(error).name === 'TimeoutError';
}

async function attempts(
  call: Call,
  tool: ReadyTool,
  args: unknown,
  toolCall: ToolCall,
  host: CallHost,
): Promise<unknown> {
  const { id, action } = call;
  const limit = { ms: tool.timeout, subject: `Tool '${action}'`, signal: host.signal };
  for (let attempt = 0; ; attempt++) {
    let progress: Progress | undefined;
    try {
      return await withinTime(limit, (signal, restart) => {
        const own = (progress = new Progress((data) => {
          restart();
          host.emit({ type: 'toolProgress', id, action, data });
        }));
        const returned = tool.execute(args, { ...toolCall, signal, progress: (data) => own.report(data) });
        return resultOf(returned, own, signal);
      });
    } catch (error) {
      const wouldRepeat = hasCode(error, 'invalid_input') || hasCode(error, 'action_rejected');
      const mayStillRun = call.sideEffects && isTimeout(error);
      if (host.signal.aborted || mayStillRun) throw error;
      if (attempt >= tool.retries || wouldRepeat) {
        if (!tool.isAgent) call.threw = true;
        throw error;
      }
    } finally {
      progress?.close();
    }
    await delay(tool.retryDelay * 2 ** attempt, host.signal);
  }
}

async function done(
  { id }: Call,
  { toModel }: ReadyTool,
  args: unknown,
  result: unknown,
): Promise<CallEnding> {
  const forModel = toModel ? await toModel(result, { id, args }) : result;
  return { status: 'done', result, forModel, observation: toObservation(forModel) };
}
