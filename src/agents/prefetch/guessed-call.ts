import { onAbort } from '../../common/callbacks.js';
import type { GuessEnd, ToolEvent } from '../../protocol/run.js';
import { callKey } from '../../tools/call-key.js';
import type { Call } from '../../tools/call.js';
import {
  checkCall,
  type CallResult,
  type CallEnvironment,
  execute,
  type PrefetchedCall,
} from '../../tools/run-call.js';
import type { ResolvedTool } from '../../tools/tool-table.js';
import type { Run } from '../run.js';
import type { WrittenCall } from './forecast.js';

const LIFETIME_MS = 30_000;

let lastTick = 0;

/** A time that puts any two moments of this process in order, as milliseconds cannot. */
export function tick(): number {
  return ++lastTick;
}

export function asWritten({ action, input }: WrittenCall): string {
  return `${action} ${input}`;
}

/** A call that nobody has asked for yet, from its checks until it is used or dropped. */
export class GuessedCall implements PrefetchedCall {
  readonly tool: ResolvedTool;
  /** Set once it has passed its checks. */
  key: string | undefined;
  /** The ticks at which its tool began and gave its result. */
  startTick = Infinity;
  endTick = Infinity;
  isBusy = true;
  isUsed = false;
  readonly #call: Call;
  readonly #run: Run;
  readonly #onClose: (wasWasted: boolean) => void;
  readonly #controller = new AbortController();
  readonly #timer = setTimeout(() => this.drop(), LIFETIME_MS);
  #args: unknown;
  #result: Promise<CallResult> | undefined;
  #startedAt: number | undefined;
  #endedAt: number | undefined;
  #isClosed = false;
  #progress: { data: unknown } | undefined;
  #report: ((data: unknown) => void) | undefined;

  constructor(
    call: WrittenCall & { id: string },
    tool: ResolvedTool,
    run: Run,
    onClose: (wasWasted: boolean) => void,
  ) {
    this.tool = tool;
    this.#call = { ...call, written: call.action, status: 'running', sideEffects: false };
    this.#run = run;
    this.#onClose = onClose;
  }

  get times(): PrefetchedCall['times'] {
    const leadMs = Date.now() - this.#startedAt!;
    return this.#endedAt === undefined ? { leadMs } : { leadMs, ranMs: this.#endedAt - this.#startedAt! };
  }

  get asWritten(): string {
    return asWritten(this.#call);
  }

  /** Whether it may stand in for a real call that has passed its own checks. */
  serves({ key }: Call, tool: ResolvedTool, args: unknown): boolean {
    // `beforeStep` may have put another tool under the name.
    const isSameTool = tool.execute === this.tool.execute && tool.schema === this.tool.schema;
    // A tool that takes text can tell two spellings of the same JSON apart.
    const isSameInput = key === this.key && (typeof args !== 'string' || args === this.#args);
    return isSameTool && isSameInput && this.#startedAt !== undefined && !this.#report;
  }

  /** Checks it, and runs it if its key `isNew`. Gives the result as text, if there is one, and never rejects. */
  async play(isNew: (key: string) => boolean): Promise<string | undefined> {
    const env = this.#environment();
    // Retries and `toModel` are left to the real call.
    const tool = { ...this.tool, retries: 0, toModel: undefined };
    let result: CallResult | undefined;
    try {
      const checked = await checkCall(this.#call, tool, env);
      if (checked.status === 'passed' && !this.#isClosed) {
        const { action, input, repaired = input } = this.#call;
        this.#args = checked.args;
        this.key = callKey(action, checked.args, repaired);
        if (isNew(this.key)) result = await (this.#result = execute(this.#call, tool, checked.args, env));
      }
    } catch {
      // A refusal or a failure is nobody's mistake, since nobody asked.
    }
    this.isBusy = false;
    this.endTick = tick();
    this.#endedAt = Date.now();
    if (result?.status !== 'done') this.drop('failed');
    return result?.status === 'done' && !this.#isClosed ? result.observation : undefined;
  }

  async join(signal: AbortSignal, report: (data: unknown) => void): Promise<unknown> {
    clearTimeout(this.#timer);
    this.#report = report;
    if (this.#progress) report(this.#progress.data);
    const release = onAbort(signal, () => this.drop());
    const result = await this.#result!.finally(release);
    if (result.status !== 'done' || this.#isClosed) throw new Error('The guess has no result');
    this.#run.state.prefetch!.used++;
    this.isUsed = true;
    this.#close('used');
    return result.result;
  }

  drop(outcome: 'unused' | 'failed' = 'unused'): void {
    if (this.#close(outcome)) this.#controller.abort();
  }

  #close(outcome: GuessEnd['outcome']): boolean {
    if (this.#isClosed) return false;
    this.#isClosed = true;
    clearTimeout(this.#timer);
    this.#onClose(this.#startedAt !== undefined && outcome !== 'used');
    if (this.#startedAt !== undefined) {
      const { id, action, input } = this.#call;
      const ms = (this.#endedAt ?? Date.now()) - this.#startedAt;
      this.#run.emit({ type: 'guessEnd', id, action, input, outcome, ms });
    }
    return true;
  }

  /** It has no `confirm`, and cannot pause. */
  #environment(): CallEnvironment {
    const { guards, record, context } = this.#run;
    const { signal } = this.#controller;
    const emit = (event: ToolEvent): void => this.#note(event);
    return { ...guards, confirm: undefined, signal, runId: record.traceId, context, emit };
  }

  #note(event: ToolEvent): void {
    if (this.#isClosed) return;
    if (event.type === 'toolStart') {
      this.startTick = tick();
      this.#startedAt = Date.now();
      this.#run.state.prefetch!.started++;
      this.#run.emit({ type: 'guessStart', id: event.id, action: event.action, input: event.input });
    } else if (event.type === 'toolProgress') {
      this.#progress = event;
      this.#report?.(event.data);
    }
  }
}
