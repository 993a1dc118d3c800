import { rejection, StepstreamError } from '../../common/errors.js';
import type { SideEffect } from '../../protocol/model.js';
import { callKey } from '../../tools/call-key.js';
import { type Call, hasStarted, mayHaveActed } from '../../tools/call.js';
import type { RepeatCheck, FailedResult } from '../../tools/run-call.js';
import type { ResolvedTool, ToolTable } from '../../tools/tool-table.js';
import { wordingOf } from '../loop/prompts.js';
import { DEFAULT_MAX_REPEATS } from '../options.js';
import type { Run } from '../run.js';
import { briefEffect } from './describe.js';
import type { SideEffectLog } from './side-effect-log.js';

/** Checks the calls of one reply against the run's log, and enters them in it and in the checkpoints. */
export class RunRepeatCheck implements RepeatCheck {
  readonly #run: Run;
  readonly #log: SideEffectLog;
  readonly #tools: ToolTable;
  readonly #hiddenKeys: () => string[];

  constructor(run: Run, tools: ToolTable, hiddenKeys: () => string[]) {
    this.#run = run;
    this.#log = run.sideEffects;
    this.#tools = tools;
    this.#hiddenKeys = hiddenKeys;
  }

  keyOf(call: Call, tool: ResolvedTool, args: unknown): string {
    const { action, input, repaired, sideEffects } = call;
    return sideEffects ? this.#log.keyOf(call, tool, args) : callKey(action, args, repaired ?? input);
  }

  async check(call: Call, tool: ResolvedTool): Promise<FailedResult | undefined> {
    await this.#log.recall(call, tool, this.#tools);
    return this.#refusal(call);
  }

  async begin(call: Call, { isAgent = false }: ResolvedTool): Promise<FailedResult | undefined> {
    // A sub-agent that runs beside this one may have begun the same since the check.
    const refusal = call.saved ? undefined : this.#refusal(call);
    if (refusal) return refusal;
    const entry = this.#log.begin(call, isAgent, wordingOf(this.#run.options).mayHaveHappened);
    await this.#save(entry, call);
    return undefined;
  }

  /** If no result ever comes, this is all that a parent's messages have of it. */
  handOver({ key, action, input }: Call): void {
    const result = wordingOf(this.#run.options).mayHaveHappened;
    void this.#log.report({ key, action, input, result, isUnknown: true });
  }

  /** Any call of the reply has ended, and has been given what the model is told. */
  end(call: Call, tool: ResolvedTool | undefined): void {
    this.#run.checkpoints.noteChange(call);
    if (mayHaveActed(call)) this.#log.noteUnknown();
    if (!call.sideEffects || !call.key) return;
    if (call.startedAt !== undefined) void this.#save(this.#log.end(call, tool?.isAgent === true));
    else if (call.told!.error === 'held') this.#log.noteHeld(call, this.#run.state.iteration);
  }

  logFor(call: Call): SideEffectLog {
    return this.#log.forSubagent(call, (effect) => {
      (call.childEffects ??= {})[effect.key!] = briefEffect(effect);
      this.#run.checkpoints.noteChange(call);
      return this.#save(effect);
    });
  }

  async #save(effect: SideEffect, starting?: Call): Promise<void> {
    await Promise.all([this.#run.checkpoint(starting), this.#log.report(effect)]);
  }

  #refusal(call: Call): FailedResult | undefined {
    const { options, state, record } = this.#run;
    const wording = wordingOf(options);
    // The log hears of a client's calls only when their results come back.
    const handedOver = record.loop.open?.calls.filter(
      (other) => other.key === call.key && other.status === 'paused' && hasStarted(other),
    );
    const repeats = this.#log.repeatsOf(call) + (handedOver?.length ?? 0);
    const mayRepeat = repeats < (options.maxRepeats ?? DEFAULT_MAX_REPEATS);
    const earlier = this.#log.findUnseen(call, state.iteration, this.#hiddenKeys);
    if (earlier) {
      const { result, isUnknown } = earlier;
      const text = wording.held(result, { isUnknown, isStale: this.#log.isStale(earlier), mayRepeat });
      const error = new StepstreamError('action_held', text);
      return { status: 'failed', error, ...(!isUnknown && { wasDone: true }) };
    }
    if (mayRepeat) return undefined;
    return { status: 'failed', error: rejection(wording.repeated(repeats)), isRepeat: true };
  }
}
