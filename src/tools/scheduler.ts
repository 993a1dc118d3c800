import { rejection } from '../common/errors.js';
import { CallTracker, endsCall, idOf } from '../protocol/calls.js';
import type { Decisions, ToolEvent } from '../protocol/run.js';
import type { StepEvent } from '../protocol/step.js';
import type { Tool, Tools } from '../protocol/tool.js';
import { Admission } from './admission.js';
import { callTool, prepareTool } from './call-tool.js';
import { type ActionRequest, ask, type Guards } from './guards.js';
import { findTool, hasSideEffects } from './lookup.js';
import { toObservation } from './results.js';
import type { InputFacts } from './stages.js';
import { resolveName } from './tool-name.js';

export interface RunToolsOptions extends Guards {
  /** Handed to each tool and guard. */
  context?: unknown;
  /** The most tools to run at once. Default 8. */
  concurrency?: number;
}

/** What an agent's loop adds to the options. */
export interface ScheduleOptions extends RunToolsOptions {
  /** Approvals by id. Given these and no `confirm` guard, a sensitive call that has none is left pending. */
  decisions?: Decisions;
  /** Side effects wait for this too. */
  sideEffectsAfter?: Promise<void>;
  onPending?: (id: string, runsOnClient: boolean) => void;
  /** Gets what a tool returned, just before its `toolResult`. */
  onResult?: (result: unknown) => void;
}

/** What the calls of one reply share. */
interface Reply {
  isSettled: boolean;
  /** Why side effects from this place in the written order on are skipped, if they are. */
  skip?: { from: number; reason: string };
}

interface Call {
  readonly id: string | undefined;
  readonly order: number;
  readonly reply: Reply;
  readonly controller: AbortController;
  action: string;
  input: string | null;
  facts: InputFacts;
  hasSideEffects: boolean;
  state: 'writing' | 'waiting' | 'running' | 'pending';
  /** Lets a call go on that had started before its side effects came to light. */
  proceed?: () => void;
}

const AFTER_FAILURE = 'Skipped, because an earlier action that changes things failed or was refused';
const AFTER_CUT = 'Skipped, because the reply was cut short';

/** Decides when each call of a step starts. */
export class Scheduler {
  readonly #tools: Tools;
  readonly #options: ScheduleOptions;
  readonly #emit: (event: ToolEvent) => void;
  readonly #tracker = new CallTracker((call) => this.#add(call));
  /** The calls that have not ended, in written order. */
  readonly #calls = new Set<Call>();
  #reply: Reply = { isSettled: false };
  #written = 0;
  #running = 0;
  #awaitsPermit: boolean;
  #onIdle: (() => void) | undefined;
  #isAdvancing = false;
  #hasChanged = false;

  constructor(tools: Tools, options: ScheduleOptions, emit: (event: ToolEvent) => void) {
    this.#tools = tools;
    this.#options = options;
    this.#emit = emit;
    this.#awaitsPermit = options.sideEffectsAfter !== undefined;
    void options.sideEffectsAfter?.then(() => {
      this.#awaitsPermit = false;
      this.#advance();
    });
  }

  note(event: StepEvent): void {
    if (event.type === 'settled') {
      const isCut = event.actions && event.problems.some(({ code }) => code === 'cut_short');
      if (isCut) this.#reply.skip = { from: 0, reason: AFTER_CUT };
      this.#reply.isSettled = true;
      this.#reply = { isSettled: false };
      this.#tracker.clear();
    } else if (event.type === 'actionStart') {
      return void prepareTool(this.#tools, this.#requestOf(this.#tracker.follow(event)!), this.#options);
    } else if (event.type === 'actionReady') {
      const call = this.#tracker.follow(event)!;
      this.#identify(call, event.action, event.input !== null);
      Object.assign(call, { input: event.input, facts: event, state: 'waiting' });
    } else if (event.type === 'actionCancelled') {
      const call = this.#tracker.follow(event);
      if (call && this.#end(call, call.id !== undefined)) call.controller.abort();
    } else {
      return;
    }
    this.#advance();
  }

  /** No more events will come. `onIdle` is called once nothing runs and nothing more can start. */
  finish(onIdle: () => void): void {
    this.#onIdle = onIdle;
    this.#advance();
  }

  abort(): void {
    const calls = [...this.#calls];
    this.#calls.clear();
    for (const { controller } of calls) controller.abort();
  }

  #add({ id, action }: { id?: string; action: string }): Call {
    const call: Call = {
      id,
      order: this.#written++,
      reply: this.#reply,
      controller: new AbortController(),
      action,
      input: null,
      facts: {},
      hasSideEffects: false,
      state: 'writing',
    };
    this.#identify(call, action, true);
    this.#calls.add(call);
    return call;
  }

  #identify(call: Call, written: string, hasInput: boolean): void {
    call.action = resolveName(this.#tools, written, hasInput);
    call.hasSideEffects = hasSideEffects(findTool(this.#tools, call.action));
  }

  /** Starts all that may start. A tool can end at once, so this loops rather than recurses. */
  #advance(): void {
    this.#hasChanged = true;
    if (this.#isAdvancing) return;
    this.#isAdvancing = true;
    while (this.#hasChanged) {
      this.#hasChanged = false;
      this.#startDueCalls();
    }
    this.#isAdvancing = false;
    const awaitsPermit = this.#awaitsPermit && this.#calls.size > 0;
    if (this.#running === 0 && !awaitsPermit) this.#onIdle?.();
  }

  #startDueCalls(): void {
    const { concurrency = 8 } = this.#options;
    let isFirst = true;
    /** A pause is coming. Later sensitive calls are checked now, so that one pause asks about them all. */
    let isPausing = false;
    for (const call of this.#calls) {
      const { reply, state } = call;
      if (state === 'waiting' && call.hasSideEffects) {
        if (!reply.isSettled || this.#awaitsPermit) return;
        if (reply.skip && reply.skip.from <= call.order) this.#skip(call, reply.skip.reason);
        else if (isFirst || (isPausing && this.#running === 0 && this.#needsDecision(call)))
          this.#start(call);
      } else if (state === 'waiting' && !isPausing) {
        if (this.#running >= concurrency) return;
        this.#start(call);
      }
      if (!this.#calls.has(call)) continue;
      isPausing ||= call.hasSideEffects && call.state === 'pending';
      if (call.hasSideEffects && !isPausing) return;
      isFirst = false;
    }
  }

  #needsDecision({ id, action, proceed }: Call): boolean {
    const { sensitive, needsApproval } = findTool(this.#tools, action) ?? {};
    return !proceed && sensitive === true && !needsApproval && this.#options.decisions?.[id!] === undefined;
  }

  #start(call: Call): void {
    call.state = 'running';
    this.#running++;
    if (call.proceed) return call.proceed();
    const request = this.#requestOf(call);
    const { action, input } = call;
    const emit = (event: ToolEvent, result?: unknown): void => this.#report(call, event, result);
    let turn: Promise<void> | undefined;
    const admission = new Admission(request, call.facts, {
      guards: this.#options,
      onRepair: (repaired) => emit({ type: 'inputRepaired', ...idOf(call), action, input, repaired }),
      awaitTurn: () => (call.hasSideEffects || !this.#calls.has(call) ? turn : (turn = this.#requeue(call))),
      approve: (tool, asked) => this.#approve(call, tool, asked),
    });
    void callTool(this.#tools, request, admission, emit);
  }

  /** The call's tool has turned out to wrap one with side effects. */
  #requeue(call: Call): Promise<void> {
    return new Promise((proceed) => {
      Object.assign(call, { hasSideEffects: true, proceed });
      this.#suspend(call, 'waiting');
    });
  }

  #approve(call: Call, { runsOnClient = false }: Tool, request: ActionRequest): Promise<void> {
    const { confirm, decisions, onPending } = this.#options;
    const { id, action } = call;
    const decision = decisions?.[id!];
    if (decision === undefined && decisions && (runsOnClient || !confirm)) {
      onPending?.(id!, runsOnClient);
      this.#suspend(call, 'pending');
    } else if (typeof decision === 'object') {
      const { result } = decision;
      this.#report(call, { type: 'toolResult', id, action, observation: toObservation(result) }, result);
    } else {
      const guard = decision === undefined && confirm ? confirm : (): boolean | string => decision ?? false;
      return ask(guard, request, `The use of '${action}' was not confirmed`);
    }
    // The tool is not to run here.
    return new Promise(() => {});
  }

  #suspend(call: Call, state: 'waiting' | 'pending'): void {
    if (!this.#calls.has(call) || call.state !== 'running') return;
    call.state = state;
    this.#running--;
    this.#advance();
  }

  #skip(call: Call, reason: string): void {
    this.#report(call, { type: 'toolError', ...idOf(call), action: call.action, error: rejection(reason) });
    call.controller.abort();
  }

  #report(call: Call, event: ToolEvent, result?: unknown): void {
    if (!this.#calls.has(call)) return;
    if (!endsCall(event)) return this.#emit(event);
    this.#end(call, event.type === 'toolError');
    if (event.type === 'toolResult') this.#options.onResult?.(result);
    this.#emit(event);
    this.#advance();
  }

  /** False if the call had ended already. */
  #end(call: Call, hasFailed: boolean): boolean {
    if (!this.#calls.delete(call)) return false;
    if (call.state === 'running') this.#running--;
    const { reply, order } = call;
    if (hasFailed && call.hasSideEffects && order < (reply.skip?.from ?? Infinity)) {
      reply.skip = { from: order, reason: AFTER_FAILURE };
    }
    return true;
  }

  #requestOf(call: Call): ActionRequest {
    const { action, input, controller } = call;
    return { ...idOf(call), action, input, signal: controller.signal, context: this.#options.context };
  }
}
