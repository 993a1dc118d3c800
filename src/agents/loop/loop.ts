import { onAbort } from '../../common/callbacks.js';
import type { Model, ToolChoice } from '../../protocol/model.js';
import type { RunEvent } from '../../protocol/run.js';
import type { StepEvent } from '../../protocol/step.js';
import { hasEnded } from '../../tools/call.js';
import { toObservation } from '../../tools/results.js';
import { Scheduler } from '../../tools/scheduler.js';
import type { AgentResult } from '../agent.js';
import { applyHooks, type RequestSettings, sendWithHooks } from '../apply-hooks.js';
import { paragraphs } from '../options.js';
import type { OutputReader } from '../output.js';
import { Prefetcher } from '../prefetch/prefetcher.js';
import { append, copyOfState, type Round } from '../record.js';
import { subscribeUntil, allowedByAll, type Run } from '../run.js';
import { hiddenKeys } from '../side-effects/hidden-keys.js';
import { RunRepeatCheck } from '../side-effects/repeat-check.js';
import { describeFailure, describeResult } from './feedback.js';
import { defaultSettings } from './request.js';
import { abandonRound, closeRound, logCalls } from './round.js';
import { ModelStep } from './step.js';
import { countRound, mistakesOf } from './stop-conditions.js';

/** What a strategy adds to the loop. */
export interface LoopSettings {
  output?: OutputReader;
  /** A model that was named for these steps, and so wins over the agent's and a hook's. */
  model?: Model;
  /** Takes a step's events in the place of `run.emit`, where the loop's answer is not the run's. */
  relay?: (event: RunEvent) => void;
  /** Side effects wait for this. */
  permit?: Promise<void>;
}

/** A model can ignore the choice, so it is enforced here too. */
function namesAllowedBy(choice: ToolChoice | undefined): string[] | undefined {
  if (typeof choice === 'object') return [choice.name];
  return choice === 'none' ? [] : undefined;
}

/** Reply, calls, results, until there is an answer or a reason to stop. It plays the record's `loop`. */
export class Loop {
  readonly #run: Run;
  readonly #settings: LoopSettings;
  readonly #relay: (event: RunEvent) => void;
  readonly #controller = new AbortController();
  readonly #prefetcher: Prefetcher | undefined;
  #scheduler: Scheduler | undefined;
  /** The step whose round is not on record yet. */
  #step: ModelStep | undefined;

  constructor(run: Run, settings: LoopSettings) {
    this.#run = run;
    this.#settings = settings;
    this.#relay = settings.relay ?? run.emit;
    this.#prefetcher = run.options.prefetch && new Prefetcher(run);
  }

  /** Rejects if the loop is stopped, or its run is. */
  async execute(): Promise<AgentResult> {
    const release = onAbort(this.#run.signal, () => this.stop());
    try {
      let result: AgentResult | undefined;
      while (!result) result = await this.#runRound();
      return result;
    } finally {
      this.#prefetcher?.dropAll();
      // After a failure the run's end is still to come, and puts the step on record.
      if (!this.#step) release();
    }
  }

  /** Stops the model and the tools, and keeps what they had said and done. */
  stop(): void {
    if (this.#controller.signal.aborted) return;
    const run = this.#run;
    const step = this.#step;
    this.#scheduler?.abort();
    this.#controller.abort();
    this.#prefetcher?.dropAll();
    logCalls(run, step?.calls ?? []);
    const round = step && !step.isSettled ? step.round() : run.record.loop.open;
    if (round?.calls.length) abandonRound(run, round);
    else if (round?.reply.content && !this.#settings.relay) append(run.record, [round.reply]);
  }

  async #runRound(): Promise<AgentResult | undefined> {
    const run = this.#run;
    const { loop } = run.record;
    const { signal } = this.#controller;
    await (loop.open ? this.#resumeCalls(loop.open) : this.#takeStep());
    signal.throwIfAborted();
    const round = loop.open!;
    const step = this.#step;
    this.#step = undefined;
    logCalls(run, (step ?? round).calls.filter(hasEnded));
    if (round.calls.some(({ status }) => status === 'paused')) {
      if (step) round.hiddenKeys = hiddenKeys(run, step.settings.messages);
      return { outcome: 'paused', answer: null };
    }

    const answer = step?.answer ?? this.#answerOfTools(round);
    const reading = answer === null ? undefined : await this.#settings.output?.read(answer);
    signal.throwIfAborted();
    const isAnswered = answer !== null && !(reading && 'feedback' in reading);
    if (isAnswered && !round.calls.length) {
      loop.open = undefined;
      return { outcome: 'answered', answer, ...reading, reply: round.reply };
    }
    if (reading && 'feedback' in reading) Object.assign(round, { note: reading.feedback, isMistake: true });
    closeRound(run, round);
    const reason = countRound(run, round);
    if (isAnswered) return { outcome: 'answered', answer, ...reading };

    if (answer !== null || (step && run.state.step!.is_final)) this.#relay({ type: 'answerCancelled' });
    for (const [kind, message] of mistakesOf(round)) run.countError(kind, message);
    await run.checkpoint();
    signal.throwIfAborted();
    const outcome = (await run.options.stopWhen?.(copyOfState(run.state))) ? 'stopWhen' : reason;
    return outcome && { outcome, answer: null };
  }

  /** The results, if every call of the round was to a tool that `isAnswer`, and succeeded. */
  #answerOfTools({ calls, note }: Round): string | null {
    if (note || !calls.length || calls.some(({ answer }) => answer === undefined)) return null;
    const text = paragraphs(...calls.map(({ answer }) => answer));
    if (text) this.#relay({ type: 'answerDelta', text });
    this.#relay({ type: 'finalAnswer', text });
    return text;
  }

  async #takeStep(): Promise<void> {
    const run = this.#run;
    const { signal } = this.#controller;
    signal.throwIfAborted();
    this.#relay({ type: 'stepStart', iteration: ++run.state.iteration });
    const draft = defaultSettings(run, this.#settings.model);
    const send = async (chosen: RequestSettings): Promise<void> => {
      signal.throwIfAborted();
      const choices = { ...chosen, model: this.#settings.model ?? chosen.model };
      const step = (this.#step = new ModelStep(run, choices, this.#settings.output));
      const scheduler = this.#schedule(choices, step);
      const next = (event: StepEvent): void => {
        step.note(event);
        if (event.type === 'settled') {
          run.state.step = { ...event.step };
          const round = (run.record.loop.open = step.round());
          if (choices.tools !== draft.tools || choices.toolChoice) round.hadOwnTools = true;
          this.#relay({ type: 'modelReply', text: step.written });
        }
        this.#relay(event);
        this.#prefetcher?.note(event);
      };
      this.#prefetcher?.begin(choices, step.calls);
      // Nothing says that a tool which the provider runs only reads.
      const events = step.events(() => this.#prefetcher?.dropAll());
      await subscribeUntil(
        events,
        signal,
        (event) => scheduler.pass(event, next),
        () => step.isTooLong,
      );
      if (step.isTooLong) scheduler.pass(step.cutShort(), next);
    };
    await sendWithHooks(run, draft, send, () => this.#step!.hasOutput);
    await this.#finishCalls(this.#step!.settings);
  }

  async #resumeCalls({ calls, hadOwnTools }: Round): Promise<void> {
    const draft = defaultSettings(this.#run, this.#settings.model);
    const choices = hadOwnTools ? await applyHooks(this.#run, draft) : draft;
    this.#controller.signal.throwIfAborted();
    this.#schedule(choices).resume(calls);
    await this.#finishCalls(choices);
  }

  async #finishCalls({ model }: RequestSettings): Promise<void> {
    const hasWait = model.keepWarm && !this.#run.record.loop.open?.calls.every(hasEnded);
    const toolsRunning = hasWait ? new AbortController() : undefined;
    if (toolsRunning) model.keepWarm!(toolsRunning.signal);
    await new Promise<void>((resolve) => this.#scheduler!.finish(resolve));
    toolsRunning?.abort();
  }

  #schedule({ tools, toolChoice, messages }: RequestSettings, step?: ModelStep): Scheduler {
    const run = this.#run;
    const { options, record } = run;
    // Spreading these into the options would cost a tenth of a step.
    const { allow, maxInputLength, filter, validate, confirm } = run.guards;
    const repeatCheck = new RunRepeatCheck(
      run,
      tools,
      () => record.loop.open?.hiddenKeys ?? hiddenKeys(run, messages),
    );
    const { output } = this.#settings;
    const emit = (event: RunEvent): void => {
      this.#prefetcher?.note(event);
      run.emit(event);
    };
    return (this.#scheduler = new Scheduler({
      allow: allowedByAll(allow, namesAllowedBy(toolChoice)),
      maxInputLength,
      filter,
      validate,
      confirm,
      tools: () => tools,
      runId: record.traceId,
      scope: record.scope,
      conversationId: run.conversationId,
      redactor: run.redactor,
      context: run.context,
      concurrency: options.concurrency,
      unmarkedDelay: run.unmarkedDelay,
      permit: this.#settings.permit,
      canPause: true,
      emit,
      findPrefetched: (call, tool, args) => this.#prefetcher?.find(call, tool, args),
      repeatCheck,
      onCall: step && ((call) => step.calls.push(call)),
      onTooLong: step && (() => (step.isTooLong = true)),
      onEnd(call, result, tool) {
        if (result.status === 'done') {
          call.told = describeResult(result.forModel, result.observation, options);
          if (tool!.isAnswer) {
            // A sub-agent has applied these rules already, but not to what this run's format decodes.
            const redactor = tool!.isAgent && !output ? undefined : run.redactor;
            const answer = toObservation(result.result);
            const isJson = !output && typeof result.result !== 'string';
            call.answer = (isJson ? redactor?.json(answer) : redactor?.text(answer, output)) ?? answer;
          }
        } else call.told = describeFailure(call, result.error, run.offered(tools), options);
        repeatCheck.end(call, tool);
      },
    }));
  }
}
