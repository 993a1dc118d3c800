import { defer, type Observable, type Subscriber, tap } from 'rxjs';
import { subscribeWithin } from '../operators/subscribe-within.js';
import type { Message, Model, ModelChunk, ModelRequest } from '../protocol/model.js';
import type { AgentEvent, ErrorKind, Outcome, RunState } from '../protocol/run.js';
import type { Tool } from '../protocol/tool.js';
import type { Guards } from '../tools/guards.js';
import { listTools } from '../tools/lookup.js';
import type { AgentOptions, RunOptions } from './options.js';

const DEFAULT_MAX_INPUT_LENGTH = 100_000;

export interface Ending {
  outcome: Outcome;
  answer: string | null;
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
  readonly #subscriber: Subscriber<AgentEvent>;

  constructor(
    options: AgentOptions,
    { history = [], context = {}, allow }: RunOptions,
    subscriber: Subscriber<AgentEvent>,
  ) {
    this.options = options;
    this.history = history;
    this.context = context;
    this.#subscriber = subscriber;

    const always = options.guards?.allow;
    const allowed = allow && always ? allow.filter((name) => always.includes(name)) : (allow ?? always);
    this.guards = { maxInputLength: DEFAULT_MAX_INPUT_LENGTH, ...options.guards, allow: allowed };

    const controller = new AbortController();
    this.signal = controller.signal;
    subscriber.add(() => controller.abort());
  }

  /** The tools to tell the model of, as they are now. */
  get offeredTools(): Map<string, Tool> {
    const { allow } = this.guards;
    return new Map(listTools(this.options.tools ?? {}).filter(([name]) => allow?.includes(name) ?? true));
  }

  emit(event: AgentEvent): void {
    this.#subscriber.next(event);
  }

  fail(error: unknown): void {
    this.#subscriber.error(error);
  }

  end({ outcome, answer }: Ending): void {
    this.emit({ type: 'runEnd', outcome, answer, state: structuredClone(this.state) });
    this.#subscriber.complete();
  }

  countError(kind: ErrorKind, message: string): void {
    this.state.errors[kind] = (this.state.errors[kind] ?? 0) + 1;
    this.emit({ type: 'recovery', kind, message });
  }

  /** A model's reply, with its usage counted. */
  request(model: Model, request: ModelRequest): Observable<string | ModelChunk> {
    const { usage } = this.state;
    return defer(() => model(request)).pipe(
      tap((chunk) => {
        if (typeof chunk === 'string' || chunk?.type !== 'finish') return;
        usage.inputTokens += chunk.usage?.inputTokens ?? 0;
        usage.outputTokens += chunk.usage?.outputTokens ?? 0;
      }),
    );
  }

  /** Subscribes for as long as the run lasts, and resolves when the source completes. */
  follow<T>(source: Observable<T>, next: (value: T) => void): Promise<void> {
    return new Promise((complete, error) => {
      if (this.#subscriber.closed) return;
      subscribeWithin(this.#subscriber, source.pipe(tap(next)), { next() {}, error, complete });
    });
  }
}
