import { defer, type Observable, type Subscriber, type Subscription, tap } from 'rxjs';
import { annotate, StepstreamError } from '../common/errors.js';
import { toJson } from '../json/values.js';
import { subscribeWithin } from '../operators/subscribe-within.js';
import { checkMessages, upgradeMessage } from '../protocol/messages.js';
import type { Message, Model, ModelChunk, ModelRequest } from '../protocol/model.js';
import type { AgentRunEnd, AnyEvent, ErrorKind, Outcome, RunState } from '../protocol/run.js';
import type { Tool } from '../protocol/tool.js';
import type { Guards } from '../tools/guards.js';
import { listTools } from '../tools/lookup.js';
import type { AgentOptions, RunOptions } from './options.js';
import { UsageLedger } from './usage-ledger.js';
import { countingGuards } from './verdict.js';

const DEFAULT_MAX_INPUT_LENGTH = 100_000;

export interface Ending {
  outcome: Outcome;
  answer: string | null;
}

/** Only the names that both lists allow. No list allows all. */
export function narrow(
  allow: readonly string[] | undefined,
  by: readonly string[] | undefined,
): readonly string[] | undefined {
  return allow && by ? allow.filter((name) => by.includes(name)) : (allow ?? by);
}

/** What one run owns. Its loops are async functions, which stop for good at their next `follow` once it ends. */
export class Run {
  readonly state: RunState = {
    iteration: 0,
    step: null,
    toolHistory: [],
    errors: {},
    usage: { inputTokens: 0, outputTokens: 0 },
  };
  readonly options: AgentOptions;
  readonly history: readonly Message[];
  readonly context: unknown;
  readonly guards: Guards;
  readonly signal: AbortSignal;
  /** Lasts as long as the run. */
  readonly scope: Subscription;
  /** Puts the step in progress on record, should the run end in the middle of it. */
  onStop: (() => void) | undefined;
  /** What `createAgent` adds to the run's last event, or to its error. */
  addition: (() => Pick<AgentRunEnd, 'messages'>) | undefined;
  readonly #subscriber: Subscriber<AnyEvent>;
  readonly #usage = new UsageLedger(this.state);
  #isEnding = false;

  constructor(
    options: AgentOptions,
    { history = [], context = {}, allow }: RunOptions,
    subscriber: Subscriber<AnyEvent>,
  ) {
    checkMessages(history, 'history');
    this.options = options;
    this.history = history.map(upgradeMessage);
    this.context = context;
    this.scope = this.#subscriber = subscriber;
    this.guards = {
      maxInputLength: DEFAULT_MAX_INPUT_LENGTH,
      ...countingGuards(options.guards, (model, request) => this.request(model, request)),
      allow: narrow(allow, options.guards?.allow),
    };

    const controller = new AbortController();
    this.signal = controller.signal;
    subscriber.add(() => controller.abort());
  }

  /** The tools to tell the model of, as they are now. */
  get offeredTools(): Map<string, Tool> {
    const { allow } = this.guards;
    return new Map(listTools(this.options.tools ?? {}).filter(([name]) => allow?.includes(name) ?? true));
  }

  emit(event: AnyEvent): void {
    this.#subscriber.next(event);
  }

  fail(error: unknown): void {
    if (!this.#stop()) return;
    const state = this.copyState();
    for (const [name, value] of Object.entries({ state, usage: state.usage, ...this.addition?.() })) {
      if (error instanceof StepstreamError || !(name in Object(error))) annotate(error, name, value);
    }
    this.#subscriber.error(error);
  }

  end({
    outcome,
    answer,
    ...rest
  }: Pick<AgentRunEnd, 'outcome' | 'answer' | 'output' | 'pending' | 'snapshot'>): void {
    if (!this.#stop()) return;
    this.emit({
      type: 'runEnd',
      outcome,
      answer,
      state: this.copyState(),
      ...this.addition?.(),
      ...rest,
    } as AnyEvent);
    this.#subscriber.complete();
  }

  copyState(): RunState {
    try {
      return structuredClone(this.state);
    } catch {
      // `stopWhen` can leave anything in it, a function included.
      return JSON.parse(toJson(this.state)!) as RunState;
    }
  }

  countError(kind: ErrorKind, message: string): void {
    this.state.errors[kind] = (this.state.errors[kind] ?? 0) + 1;
    this.emit({ type: 'recovery', kind, message });
  }

  /** A model's reply, with its usage counted. */
  request(model: Model, request: ModelRequest): Observable<string | ModelChunk> {
    return defer(() => {
      const observer = this.#usage.open();
      return defer(() => model(request)).pipe(tap(observer));
    });
  }

  /** Subscribes for as long as `scope` lasts, and resolves when the source completes. */
  follow<T>(source: Observable<T>, next: (value: T) => void, scope = this.scope): Promise<void> {
    return new Promise((complete, error) => {
      subscribeWithin(scope, source.pipe(tap(next)), { next() {}, error, complete });
    });
  }

  /** False if the run has ended already. */
  #stop(): boolean {
    if (this.#isEnding || this.#subscriber.closed) return false;
    this.#isEnding = true;
    this.onStop?.();
    this.#usage.close();
    return true;
  }
}
