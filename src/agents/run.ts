import { defer, identity, Observable, type Subscriber, Subscription, tap } from 'rxjs';
import { onAbort } from '../common/callbacks.js';
import { emitThenRun } from '../common/work-wrappers.js';
import { annotate, StepstreamError, toError } from '../common/errors.js';
import { copyOf } from '../core/json/values.js';
import { subscribeWithin } from '../operators/subscribe-within.js';
import { innermost } from '../protocol/calls.js';
import type { Model, ModelChunk, ModelRequest, WarningChunk } from '../protocol/model.js';
import type { Checkpoint, ErrorKind, RunEnd, RunEvent, RunResult, RunState } from '../protocol/run.js';
import type { Guard } from '../protocol/tool.js';
import { type Call, mayHaveActed } from '../tools/call.js';
import type { Guards } from '../tools/guards.js';
import { UnmarkedDelay } from '../tools/unmarked-delay.js';
import type { ToolTable } from '../tools/tool-table.js';
import { Checkpoints } from './checkpoints.js';
import { currentTools } from './current-tools.js';
import { addModelUsage, UsageMeter } from './usage-meter.js';
import type { AgentOptions, RunOptions } from './options.js';
import { memoOf, type RunRecord } from './record.js';
import { Redactor } from './redaction/redactor.js';
import { SideEffectLog } from './side-effects/side-effect-log.js';

const DEFAULT_MAX_INPUT_LENGTH = 2 ** 20;

/** Only the names that all the lists allow. No list allows all. */
export function allowedByAll(
  ...lists: (readonly string[] | null | undefined)[]
): readonly string[] | undefined {
  const [first, ...others] = lists.filter((list) => list !== null && list !== undefined);
  return first?.filter((name) => others.every((other) => other.includes(name)));
}

/** Subscribes until the source completes or `isDone` says so after a value. It rejects if the signal is aborted. */
export async function subscribeUntil<T>(
  source: Observable<T>,
  signal: AbortSignal,
  next: (value: T) => void,
  isDone?: () => boolean,
): Promise<void> {
  const scope = new Subscription();
  try {
    await new Promise<void>((complete, error) => {
      const stop = (reason: unknown): void => {
        scope.unsubscribe();
        error(reason);
      };
      const pass = (value: T): void => {
        try {
          next(value);
          if (!isDone?.()) return;
          scope.unsubscribe();
          complete();
        } catch (thrown) {
          stop(thrown);
        }
      };
      scope.add(onAbort(signal, () => stop(signal.reason)));
      subscribeWithin(scope, source, { next: pass, error, complete });
    });
  } finally {
    scope.unsubscribe();
  }
  signal.throwIfAborted();
}

/** What one run has in this process, beside its record. Its signal is aborted when it ends. */
export class Run {
  readonly record: RunRecord;
  readonly options: AgentOptions;
  readonly context: unknown;
  readonly guards: Guards;
  readonly signal: AbortSignal;
  readonly sideEffects: SideEffectLog;
  readonly checkpoints: Checkpoints;
  readonly redactor: Redactor | undefined;
  /** The tools as they are now, those that `allow` forbids among them. */
  readonly tools: () => ToolTable;
  readonly unmarkedDelay = new UnmarkedDelay();
  readonly #given: RunOptions;
  readonly #subscriber: Subscriber<RunEvent>;
  readonly #controller = new AbortController();
  /** The messages that came before a pause, and were reported with it. */
  readonly #reported: number;
  readonly #meters = new Set<UsageMeter>();
  #memo: Record<string, unknown> | undefined;
  #requests = 0;
  #saving: Promise<void> = Promise.resolve();

  constructor(record: RunRecord, options: AgentOptions, given: RunOptions, subscriber: Subscriber<RunEvent>) {
    const {
      filter,
      validate,
      confirm = given.confirm,
      allow,
      maxInputLength,
    } = (options.guards ?? {}) as Guards;
    const tracking = (guard: Guard | undefined): Guard | undefined =>
      guard && ((request) => guard({ ...request, track: this.track, redact: this.redact }));
    this.record = record;
    this.options = options;
    this.context = given.context ?? {};
    this.guards = {
      allow: allowedByAll(given.allow, record.allow, allow),
      maxInputLength: maxInputLength ?? DEFAULT_MAX_INPUT_LENGTH,
      filter: tracking(filter),
      validate: tracking(validate),
      confirm: tracking(confirm),
    };
    record.allow = this.guards.allow ?? null;
    this.tools = currentTools(options.tools ?? [], options.sideEffects, given.tools ?? []);
    this.signal = this.#controller.signal;
    this.#given = given;
    this.#subscriber = subscriber;
    this.#reported = record.messages.length;
    this.sideEffects =
      given.sideEffectLog instanceof SideEffectLog
        ? given.sideEffectLog.forRun(record.traceId)
        : SideEffectLog.open(record.sideEffects, record.input, this.tools);
    this.checkpoints = new Checkpoints(record, options, this.#reported);
    const inherited = given.redactor instanceof Redactor ? given.redactor : undefined;
    this.redactor = Redactor.of(options.redact, inherited, (error) => this.fail(error));
    subscriber.add(() => this.#stop());
  }

  get state(): RunState {
    return this.record.state;
  }

  get conversationId(): string | undefined {
    return this.#given.conversationId;
  }

  /** What hooks have stored in this conversation. */
  get memo(): Record<string, unknown> {
    return (this.#memo ??= memoOf(this.record));
  }

  /** It is stored with the next reply. */
  remember(more: Record<string, unknown>): void {
    this.#memo = this.record.newMemo = { ...this.memo, ...more };
  }

  /** Those of the tools that the model is told of. */
  offered(tools: ToolTable): ToolTable {
    const { allow } = this.guards;
    return allow ? new Map([...tools].filter(([name]) => allow.includes(name))) : tools;
  }

  readonly emit = (event: RunEvent): void => {
    if (event.type === 'childEvent') this.#countChild(innermost(event));
    this.#subscriber.next(event);
  };

  readonly redact = (text: string): string => this.redactor?.text(text) ?? text;

  countError(kind: ErrorKind, message: string): void {
    this.state.errors[kind] = (this.state.errors[kind] ?? 0) + 1;
    this.emit({ type: 'recovery', kind, message });
  }

  /** The model, with its requests as this run's: counted, and told of in events. */
  readonly track = (model: Model): Model =>
    Object.assign((request: ModelRequest) => this.request(model, request), model);

  /** `onChunk` saves each token the passage through one more operator. */
  request(
    model: Model,
    request: ModelRequest,
    onChunk?: (chunk: string | ModelChunk) => void,
  ): Observable<string | ModelChunk> {
    return new Observable((subscriber) => {
      const id = ++this.#requests;
      const meter = new UsageMeter(this.state, id, model.about?.model);
      const metered = defer(() => model(this.#withRefusedFiles(request))).pipe(
        this.redactor?.unparsed() ?? identity,
        tap({
          next: (chunk) => {
            meter.note(chunk);
            if (typeof chunk !== 'string' && chunk?.type === 'warning') this.#noteWarning(chunk);
            onChunk?.(chunk);
          },
          error: (error: unknown) => this.#close(meter, toError(error)),
          finalize: () => this.#close(meter),
        }),
      );
      emitThenRun(
        () => this.emit({ type: 'modelStart', id, ...model.about }),
        () => !this.signal.aborted && this.#meters.add(meter) && metered.subscribe(subscriber),
      );
    });
  }

  /** Undefined if nobody keeps checkpoints. They are made one at a time, and a failure ends the run. */
  checkpoint(starting?: Call): Promise<void> | undefined {
    const { checkpoint } = this.#given;
    if (!checkpoint) return undefined;
    const now = this.checkpoints.next(this.sideEffects.hasActed, starting);
    const make = async (): Promise<void> => {
      if (!this.signal.aborted) await checkpoint(now);
    };
    return (this.#saving = this.#saving.then(make).catch((error: unknown) => this.fail(error)));
  }

  /** It has the paused round as that will stand if nobody resumes it. */
  checkpointOfPause(): Checkpoint {
    const { calls } = this.record.loop.open!;
    for (const call of calls) this.checkpoints.noteChange(call);
    return this.checkpoints.next(this.sideEffects.hasActed || calls.some(mayHaveActed));
  }

  fail(error: unknown): void {
    if (!this.#stop()) return;
    const report = this.#report();
    for (const [name, value] of Object.entries({ ...report, usage: report.state.usage })) {
      if (error instanceof StepstreamError || !(name in Object(error))) annotate(error, name, value);
    }
    this.#subscriber.error(error);
  }

  end(result: RunResult): void {
    if (!this.#stop()) return;
    const { usageIncomplete } = this.state;
    this.emit({ type: 'runEnd', ...result, ...this.#report(), ...(usageIncomplete && { usageIncomplete }) });
    this.#subscriber.complete();
  }

  get #refusedFiles(): string[] {
    const keys = this.memo['refusedFiles'];
    return Array.isArray(keys) ? (keys as string[]) : [];
  }

  #withRefusedFiles(request: ModelRequest): ModelRequest {
    const refusedFiles = this.#refusedFiles;
    return refusedFiles.length ? { ...request, refusedFiles } : request;
  }

  /** The memo is stored with the next reply, so a refused file stays left out wherever the conversation goes on. */
  #noteWarning({ message, refusedFiles }: WarningChunk): void {
    if (refusedFiles) this.remember({ refusedFiles: [...this.#refusedFiles, ...refusedFiles] });
    this.emit({ type: 'warning', message });
  }

  #report(): Pick<RunEnd, 'state' | 'messages'> {
    return copyOf({ state: this.state, messages: this.record.messages.slice(this.#reported) });
  }

  #countChild(event: RunEvent): void {
    if (event.type !== 'modelEnd') return;
    for (const [model, usage] of Object.entries(event.usageByModel)) addModelUsage(this.state, model, usage);
    if (event.usageIncomplete) this.state.usageIncomplete = true;
  }

  #close(meter: UsageMeter, error?: Error): void {
    if (this.#meters.delete(meter)) this.emit(meter.end(error));
  }

  /** False if the run has ended already. On abort, partial output is saved at once. */
  #stop(): boolean {
    if (this.signal.aborted) return false;
    this.#controller.abort();
    for (const meter of this.#meters) this.#close(meter);
    return true;
  }
}
