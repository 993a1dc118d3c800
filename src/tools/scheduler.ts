import { isHighSurrogate } from '../common/chars.js';
import { rejection } from '../common/errors.js';
import { innermost } from '../protocol/calls.js';
import type { ToolEvent } from '../protocol/run.js';
import type { Settled, StepEvent } from '../protocol/step.js';
import { type Call, isDoneByClient, isResultUnknown } from './call.js';
import { inputTooLong } from './guards.js';
import type { UnmarkedDelay } from './unmarked-delay.js';
import { Preparation } from './preparation.js';
import {
  checkCall,
  type CallResult,
  type CallEnvironment,
  runCall,
  skippedAfterFailure,
} from './run-call.js';
import { resolveName } from './tool-name.js';
import type { ResolvedTool, ToolTable } from './tool-table.js';

export interface ScheduleOptions extends Omit<CallEnvironment, 'signal' | 'preparation'> {
  /** The tools as they are now. It is asked once for each reply. */
  tools: () => ToolTable;
  concurrency?: number;
  unmarkedDelay: UnmarkedDelay;
  /** Side effects wait for this too. */
  permit?: Promise<void>;
  /** Given each call as the model begins it. */
  onCall?: (call: Call) => void;
  /** Told that a call has been refused for its length while it was being written. */
  onTooLong?: () => void;
  /** Told of a call's result just before its event goes out. */
  onEnd?: (
    call: Call,
    result: Exclude<CallResult, { status: 'paused' }>,
    tool: ResolvedTool | undefined,
  ) => void;
}

/** What the calls of one reply share. */
interface ReplyCalls {
  tools?: ToolTable;
  readonly jobs: Map<string, Job>;
  isSettled: boolean;
  isCut: boolean;
  /** Side effects from this place in the written order on are skipped. */
  skipFrom: number;
}

/** A call, and what it needs only while this process works on it. */
interface Job {
  readonly call: Call;
  readonly order: number;
  readonly reply: ReplyCalls;
  readonly controller: AbortController;
  tool: ResolvedTool | undefined;
  preparation?: Preparation;
  readyAt: number;
  /** The characters of input so far. */
  length: number;
  /** It was checked ahead of its turn, and had nothing to ask, or would not pass. */
  lookedAhead?: 'passed' | 'failed';
}

function newReply(): ReplyCalls {
  return { jobs: new Map(), isSettled: false, isCut: false, skipFrom: Infinity };
}

/**
 * Decides when each call starts. One with no side effects starts when it is ready. A side effect waits for a whole
 * reply and for every call before it, and every call after it waits for it.
 */
export class Scheduler {
  readonly #options: ScheduleOptions;
  /** Those that have not ended, in written order. */
  readonly #open = new Set<Job>();
  readonly #maxInputLength: number;
  #reply = newReply();
  #written = 0;
  #running = 0;
  #awaitsPermit: boolean;
  #isAborted = false;
  #onIdle: (() => void) | undefined;

  constructor(options: ScheduleOptions) {
    this.#options = options;
    this.#maxInputLength = options.maxInputLength ?? Infinity;
    this.#awaitsPermit = options.permit !== undefined;
    void options.permit?.then(() => {
      this.#awaitsPermit = false;
      this.#advance();
    });
  }

  /** Passes a step's event to `next`, and then acts on it. */
  pass(event: StepEvent, next: (event: StepEvent) => void): void {
    if (event.type === 'actionStart') {
      const job = this.#begin(event);
      next(job.tool?.dynamic ? { ...event, dynamic: true } : event);
      return this.#prepare(job);
    }
    const job = 'id' in event ? this.#reply.jobs.get(event.id) : undefined;
    if (job && job.length > this.#maxInputLength) return;
    if (job && event.type === 'actionInputDelta') return this.#write(job, event, next);
    next(event);
    if (this.#isAborted) return;
    if (event.type === 'actionReady') this.#ready(event);
    else if (event.type === 'actionCancelled') this.#cancel(job);
    else if (event.type === 'settled') this.#settle(event);
    else return;
    this.#advance();
  }

  /** Takes up the calls of a reply that had paused. */
  resume(calls: readonly Call[]): void {
    this.#reply.isSettled = true;
    for (const call of calls) {
      const job = this.#add(call);
      if (call.status === 'paused') call.status = 'waiting';
      if (call.status !== 'waiting') this.#open.delete(job);
      // It may have become one with side effects since.
      else call.sideEffects ||= job.tool?.sideEffects ?? false;
      if (call.isLost) this.#skipLaterEffects(job);
    }
  }

  /** No more events will come. `onIdle` is called once nothing runs and nothing more can start. */
  finish(onIdle: () => void): void {
    this.#onIdle = onIdle;
    this.#advance();
  }

  /** Stops every call, and leaves its record as it was. */
  abort(): void {
    const jobs = [...this.#open];
    this.#isAborted = true;
    this.#open.clear();
    for (const { controller, preparation } of jobs) {
      controller.abort();
      preparation?.abort();
    }
    this.#onIdle?.();
  }

  #tools(): ToolTable {
    return (this.#reply.tools ??= this.#options.tools());
  }

  #add(call: Call): Job {
    const reply = this.#reply;
    const tool = this.#tools().get(call.action);
    const job = {
      call,
      order: this.#written++,
      reply,
      controller: new AbortController(),
      tool,
      readyAt: Date.now(),
      length: 0,
    };
    reply.jobs.set(call.id, job);
    if (!this.#isAborted) this.#open.add(job);
    return job;
  }

  #begin({ id, action: written }: { id: string; action: string }): Job {
    const action = resolveName(this.#tools(), written, true);
    const job = this.#add({ id, action, written, input: null, status: 'writing', sideEffects: false });
    job.call.sideEffects = job.tool?.sideEffects ?? false;
    this.#options.onCall?.(job.call);
    return job;
  }

  #prepare(job: Job): void {
    const { allow, context, maxInputLength } = this.#options;
    const { tool, call } = job;
    if (tool?.prepare && this.#open.has(job) && (allow?.includes(call.action) ?? true))
      job.preparation = new Preparation(tool, { id: call.id, context }, maxInputLength);
  }

  /** A call whose input passes the limit ends there, with no input, and the parser's later events of it are dropped. */
  #write(
    job: Job,
    delta: Extract<StepEvent, { type: 'actionInputDelta' }>,
    next: (event: StepEvent) => void,
  ): void {
    const { id, text } = delta;
    const room = this.#maxInputLength - job.length;
    job.length += text.length;
    if (text.length <= room) {
      next(delta);
      return job.preparation?.write(text);
    }
    const fitting = text.slice(0, isHighSurrogate(text.charCodeAt(room - 1)) ? room - 1 : room);
    if (fitting) next({ ...delta, text: fitting });
    next({ type: 'actionReady', id, action: job.call.written, input: null, unclosed: true });
    if (!this.#open.has(job)) return;
    this.#end(job, { status: 'failed', error: inputTooLong(this.#maxInputLength) });
    this.#options.onTooLong?.();
  }

  #ready(event: Extract<StepEvent, { type: 'actionReady' }>): void {
    const { type: _type, action: written, ...facts } = event;
    const job = this.#reply.jobs.get(event.id) ?? this.#begin(event);
    if (!this.#open.has(job)) return;
    const action = resolveName(this.#tools(), written, event.input !== null);
    job.tool = this.#tools().get(action);
    job.readyAt = Date.now();
    job.preparation?.end(event.input);
    Object.assign(job.call, facts, {
      action,
      status: 'waiting',
      sideEffects: job.tool?.sideEffects ?? false,
    });
  }

  #cancel(job: Job | undefined): void {
    if (!job) return;
    if (job.call.status === 'running') this.#running--;
    job.call.status = 'cancelled';
    job.controller.abort();
    if (this.#open.delete(job)) job.preparation?.abort();
  }

  #settle({ problems, actions, lostBefore }: Settled): void {
    const reply = this.#reply;
    reply.isSettled = true;
    reply.isCut = problems.some(({ code }) => code === 'cut_short');
    for (const { id, doubtful } of actions)
      if (doubtful && reply.jobs.has(id)) reply.jobs.get(id)!.call.doubtful = true;
    if (lostBefore && reply.jobs.has(lostBefore)) this.#skipLaterEffects(reply.jobs.get(lostBefore)!);
    this.#reply = newReply();
  }

  #advance(): void {
    const { concurrency = 8 } = this.#options;
    let isFirst = true;
    /** The calls that a coming pause waits for. Later ones are checked now, so that one pause asks about them all. */
    let pausing: 'client' | 'approval' | undefined;
    for (const job of this.#open) {
      const { call, reply, tool } = job;
      if (call.status === 'waiting' && call.sideEffects) {
        if (!reply.isSettled || this.#awaitsPermit) break;
        if (this.#skips(job)) continue;
        if (isFirst) this.#start(job);
        else if (pausing && !this.#running && !job.lookedAhead && this.#mayAsk(job, pausing))
          void this.#lookAhead(job);
      } else if (call.status === 'waiting' && !pausing) {
        if (this.#running >= concurrency) break;
        this.#start(job);
      }
      isFirst = false;
      if (!call.sideEffects) {
        // The read runs after the pause, and must not see the effect of a later call.
        pausing &&= 'approval';
        continue;
      }
      const isPaused = call.status === 'paused';
      if (!isPaused && (!pausing || call.status === 'running' || job.lookedAhead === 'failed')) break;
      pausing = isPaused && tool?.runsOnClient && pausing !== 'approval' ? 'client' : 'approval';
    }
    const isIdle = this.#running === 0 && !(this.#awaitsPermit && this.#open.size > 0);
    if (isIdle || this.#isAborted) this.#onIdle?.();
  }

  /** A client runs its calls as soon as it hears of them, so it hears only of those that follow others of its own. */
  #mayAsk({ call, tool }: Job, pausing: 'client' | 'approval'): boolean {
    if (call.decisions || call.saved) return false;
    return tool?.runsOnClient ? pausing === 'client' : Boolean(tool?.sensitive) && !this.#options.confirm;
  }

  /** Ends a side effect that must not run. What a client has done already stands. */
  #skips(job: Job): boolean {
    const { call, reply, order } = job;
    const isSkipped = (reply.isCut || reply.skipFrom <= order) && !isDoneByClient(call);
    if (!isSkipped) return false;
    const error = reply.isCut ? rejection('Skipped, because the reply was cut short') : skippedAfterFailure();
    this.#end(job, { status: 'failed', error });
    return true;
  }

  #environmentOf(job: Job): CallEnvironment {
    const { signal } = job.controller;
    const emit = (event: ToolEvent): void => {
      // A sub-agent's last events, which come as it is stopped, tell what it had done and used.
      const isFinalChildEvent =
        event.type === 'childEvent' &&
        (job.call.status !== 'cancelled' || innermost(event).type === 'modelEnd');
      if (!signal.aborted || isFinalChildEvent) this.#options.emit(event);
    };
    const preparation = job.preparation?.tool === job.tool ? job.preparation : undefined;
    return { ...this.#options, signal, emit, preparation };
  }

  #start(job: Job): void {
    job.call.status = 'running';
    this.#running++;
    void runCall(job.call, job.tool, this.#environmentOf(job)).then((result) => {
      if (!this.#open.has(job)) return;
      this.#running--;
      this.#end(job, result);
      this.#advance();
    });
  }

  /** Pauses a call that will need a decision. Any other is left for its turn, when it is checked again. */
  async #lookAhead(job: Job): Promise<void> {
    job.call.status = 'running';
    this.#running++;
    const check = async (): Promise<Awaited<ReturnType<typeof checkCall>>> =>
      checkCall(job.call, job.tool!, { ...this.#environmentOf(job), confirm: undefined });
    const verdict = await check().catch(() => undefined);
    if (!this.#open.has(job)) return;
    this.#running--;
    job.call.status = 'waiting';
    job.lookedAhead = verdict && verdict.status !== 'failed' ? 'passed' : 'failed';
    if (verdict?.status === 'paused') this.#end(job, verdict);
    this.#advance();
  }

  #end(job: Job, result: CallResult): void {
    const { call, tool, readyAt } = job;
    const { id, action } = call;
    const { emit, onEnd, unmarkedDelay } = this.#options;
    call.status = result.status;
    if (result.status === 'paused') {
      Object.assign(call, { pending: result.pending, saved: result.saved, decisions: undefined });
      return job.preparation?.abort();
    }
    this.#open.delete(job);
    Object.assign(call, { endedAt: Date.now(), pending: undefined, saved: undefined, decisions: undefined });
    onEnd?.(call, result, tool);
    const warning = tool?.isUnmarked && unmarkedDelay.add(call, readyAt);
    if (warning) emit({ type: 'warning', message: warning });
    if (result.status === 'done') {
      return emit({ type: 'toolResult', id, action, observation: result.observation, result: result.result });
    }
    const { error, wasDone, isRepeat } = result;
    if (isRepeat) call.isRepeat = true;
    if (!wasDone) this.#skipLaterEffects(job);
    job.preparation?.abort();
    emit({ type: 'toolError', id, action, error, ...(isResultUnknown(call) && { resultUnknown: true }) });
  }

  #skipLaterEffects({ call, reply, order }: Job): void {
    call.isLost = true;
    reply.skipFrom = Math.min(reply.skipFrom, order);
  }
}
