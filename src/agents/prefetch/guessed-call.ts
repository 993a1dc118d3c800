import { onAbort } from '../../common/callbacks.js';
import { canonicalInput } from '../../core/json/canonical.js';
import type { GuessEnd, ToolEvent } from '../../protocol/run.js';
import type { Call } from '../../tools/call.js';
import { admit, type CallEnding, type CallHost, execute, type HeadStart } from '../../tools/run-call.js';
import type { ReadyTool } from '../../tools/tool-table.js';
import type { Run } from '../run.js';
import type { WrittenCall } from './forecast.js';

const LIFETIME_MS = 30_000;

/** The same for two admitted calls that give their tool the same. An object goes by its JSON: a schema may hide its fields. */
export function keyOf({ action, input, repaired = input ?? '' }: Call, args: unknown): string {
  if (typeof args === 'string') return JSON.stringify([action, 'text', args]);
  return JSON.stringify([action, 'json', canonicalInput(repaired || '{}')]);
}

/** A call that nobody has asked for yet, from its checks until it is used or dropped. */
export class GuessedCall implements HeadStart {
  readonly tool: ReadyTool;
  /** Set once it has passed its checks. */
  key: string | undefined;
  isBusy = true;
  readonly #call: Call;
  readonly #run: Run;
  readonly #onClose: (wasWasted: boolean) => void;
  readonly #controller = new AbortController();
  readonly #timer = setTimeout(() => this.drop(), LIFETIME_MS);
  #ending: Promise<CallEnding> | undefined;
  #startedAt: number | undefined;
  #endedAt: number | undefined;
  #isClosed = false;
  #progress: { data: unknown } | undefined;
  #report: ((data: unknown) => void) | undefined;

  constructor(
    call: WrittenCall & { id: string },
    tool: ReadyTool,
    run: Run,
    onClose: (wasWasted: boolean) => void,
  ) {
    this.tool = tool;
    this.#call = { ...call, written: call.action, status: 'running', sideEffects: false };
    this.#run = run;
    this.#onClose = onClose;
  }

  get leadMs(): number {
    return Date.now() - this.#startedAt!;
  }

  /** A real call may take it. */
  get isOffered(): boolean {
    return this.#startedAt !== undefined && !this.#report;
  }

  /** Checks it, and runs it if its key `isNew`. Gives the result as text, if there is one, and never rejects. */
  async play(isNew: (key: string) => boolean): Promise<string | undefined> {
    const host = this.#host();
    // Retries and `toModel` are left to the real call.
    const tool = { ...this.tool, retries: 0, toModel: undefined };
    let ending: CallEnding | undefined;
    try {
      const admitted = await admit(this.#call, tool, host);
      if (admitted.status === 'admitted' && !this.#isClosed) {
        this.key = keyOf(this.#call, admitted.args);
        if (isNew(this.key)) ending = await (this.#ending = execute(this.#call, tool, admitted.args, host));
      }
    } catch {
      // A refusal is nobody's mistake, since nobody asked.
    }
    this.isBusy = false;
    this.#endedAt = Date.now();
    if (ending?.status !== 'done') this.drop('failed');
    return ending?.status === 'done' && !this.#isClosed ? ending.observation : undefined;
  }

  async join(signal: AbortSignal, report: (data: unknown) => void): Promise<unknown> {
    clearTimeout(this.#timer);
    this.#report = report;
    if (this.#progress) report(this.#progress.data);
    const release = onAbort(signal, () => this.drop());
    const ending = await this.#ending!.finally(release);
    if (ending.status !== 'done' || this.#isClosed) throw new Error('The guess has no result');
    this.#run.state.prefetch!.used++;
    this.#close('used');
    return ending.result;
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
  #host(): CallHost {
    const { guards, record, context } = this.#run;
    const { signal } = this.#controller;
    const emit = (event: ToolEvent): void => this.#note(event);
    return { ...guards, confirm: undefined, signal, runId: record.traceId, context, emit };
  }

  #note(event: ToolEvent): void {
    if (this.#isClosed) return;
    if (event.type === 'toolStart') {
      this.#startedAt = Date.now();
      this.#run.state.prefetch!.started++;
      this.#run.emit({ type: 'guessStart', id: event.id, action: event.action, input: event.input });
    } else if (event.type === 'toolProgress') {
      this.#progress = event;
      this.#report?.(event.data);
    }
  }
}
