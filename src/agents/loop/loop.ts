import { from, type Observable, Subscription } from 'rxjs';
import { runTools } from '../../operators/run-tools.js';
import { isCallEvent } from '../../protocol/calls.js';
import type { AgentEvent, Decisions, PendingAction, ToolEvent } from '../../protocol/run.js';
import type { StepEvent } from '../../protocol/step.js';
import type { ScheduleOptions } from '../../tools/scheduler.js';
import type { OutputReader } from '../output.js';
import type { Ending, Run } from '../run.js';
import { CallLog } from './call-log.js';
import { wordingOf } from './feedback.js';
import { buildRequest } from './request.js';
import type { LoopState, Round } from './state.js';
import { ModelStep } from './step.js';
import { mistakesOf, stopReason } from './stop-reason.js';
import { roundMessages } from './transcript.js';

/** What an agent adds to the loop. */
export interface LoopHooks {
  /** Takes the place of `run.emit` for a step's events. */
  relay?: (event: AgentEvent) => void;
  sideEffectsAfter?: Promise<void>;
  /** With these, a call that needs approval and has none pauses the loop. */
  decisions?: Decisions;
  /** Whether a tool's result may be images. */
  takesImages?: boolean;
  output?: OutputReader;
}

export interface LoopEnding extends Ending {
  output?: unknown;
  /** The loop has not ended but paused, since these calls await approval. `outcome` is then of no account. */
  pending?: PendingAction[];
}

/** Whoever stopped a loop has taken over, and must hear no more of it. */
function silence(): Promise<never> {
  return new Promise(() => {});
}

/** Reply, calls, results, until there is an answer or a reason to stop. Every agent is built on it. */
export class Loop {
  readonly state: LoopState;
  /** The last thing that the model was told. */
  feedback = '';
  readonly #run: Run;
  readonly #hooks: LoopHooks;
  readonly #relay: (event: AgentEvent) => void;
  readonly #scope = new Subscription();
  /** Some message has signed reasoning. Knowing that none has saves a look at each, in each step. */
  #holdsSigned: boolean;
  #current: { log: CallLog; round: () => Round } | undefined;

  constructor(run: Run, state: LoopState, hooks: LoopHooks = {}) {
    this.#run = run;
    this.state = state;
    this.#hooks = hooks;
    this.#holdsSigned = [...state.input, ...state.messages].some(
      ({ signedUnder }) => signedUnder !== undefined,
    );
    this.#relay = hooks.relay ?? ((event): void => run.emit(event));
    run.scope.add(this.#scope);
    run.onStop = (): void => this.#abandonStep();
  }

  async play(): Promise<LoopEnding> {
    const run = this.#run;
    for (;;) {
      const { round, answer, pending } = await (this.state.open
        ? this.#resumeStep(this.state.open)
        : this.#takeStep());
      if (this.#scope.closed) return silence();
      this.#current!.log.close();
      this.#current = this.state.open = undefined;
      if (pending.length) {
        this.state.open = round;
        return { outcome: 'answered', answer: null, pending };
      }
      if (answer !== null) {
        const { output } = this.#hooks;
        const reading = output && (await output.read(answer));
        if (!reading || 'output' in reading) {
          this.state.messages.push(round.reply);
          return { outcome: 'answered', answer, ...reading };
        }
        Object.assign(round, { note: wordingOf(run.options).invalidOutput(reading.fault), isMistake: true });
      }

      this.#append(round);
      for (const [kind, message] of mistakesOf(round)) run.countError(kind, message);
      const reason = stopReason(this.state, round, run.options);
      const outcome = (await run.options.stopWhen?.(run.state)) ? 'stopWhen' : reason;
      if (outcome) return { outcome, answer: null };
    }
  }

  /** Ends the loop while its run goes on. `play` never settles. */
  stop(): void {
    this.#abandonStep();
    this.#scope.unsubscribe();
  }

  async #takeStep(): Promise<TakenStep> {
    const run = this.#run;
    if (this.#scope.closed) return silence();
    const log = new CallLog(run);
    const { output } = this.#hooks;
    const step = new ModelStep(run, buildRequest(run, this.state, output?.schema, this.#holdsSigned), log);
    this.#current = { log, round: () => step.round() };
    this.#relay({ type: 'stepStart', iteration: ++run.state.iteration });
    await this.#follow(step.events(), log, {}, (event) => {
      step.note(event);
      if (event.type === 'settled') {
        run.state.step = event.step;
        this.#relay({ type: 'modelReply', text: step.written });
      }
      this.#relay(event);
    });
    return takenStep(step.round(), step.settled!.step.final_answer, log);
  }

  /** Runs the calls that a pause left open. Their step has been heard already, so only the tools' events go out. */
  async #resumeStep(round: Round): Promise<TakenStep> {
    const open = round.calls.filter(({ result }) => !result);
    const log = new CallLog(this.#run, open);
    this.#current = { log, round: () => round };
    const replayed: StepEvent[] = [
      ...open.map(
        ({ id, action, input, unclosed, isCall }) =>
          ({ type: 'actionReady', id: id!, action, input, unclosed, isCall }) as const,
      ),
      { type: 'settled', step: this.#run.state.step!, problems: [], actions: [] },
    ];
    await this.#follow(from(replayed), log, this.#hooks.decisions, (event) => {
      if (event.type !== 'actionReady' && event.type !== 'settled') this.#relay(event);
    });
    return takenStep(round, null, log);
  }

  #follow(
    events: Observable<StepEvent>,
    log: CallLog,
    decisions: Decisions | undefined,
    next: (event: StepEvent | ToolEvent) => void,
  ): Promise<void> {
    const run = this.#run;
    const { sideEffectsAfter, takesImages } = this.#hooks;
    const options: ScheduleOptions = {
      ...run.guards,
      context: run.context,
      concurrency: run.options.concurrency,
      sideEffectsAfter,
      decisions: this.#hooks.decisions && decisions,
      onPending: (id, runsOnClient) => log.pending.set(id, runsOnClient),
      onResult: takesImages ? (result): void => log.noteReturned(result) : undefined,
    };
    const note = (event: StepEvent | ToolEvent): void => {
      if (isCallEvent(event)) log.note(event);
      next(event);
    };
    return run.follow(events.pipe(runTools(run.options.tools ?? {}, options)), note, this.#scope);
  }

  #append(round: Round): void {
    this.#holdsSigned ||= round.reply.signedUnder !== undefined;
    const { messages, rounds } = this.state;
    rounds.push(messages.length);
    messages.push(...roundMessages(round, this.#run.options));
    this.feedback = round.calls.at(-1)?.result?.text ?? round.note ?? '';
  }

  /** Keeps what the step in progress had said and done, so that the record is true and can be continued from. */
  #abandonStep(): void {
    if (!this.#current) return;
    const { log, round: roundSoFar } = this.#current;
    this.#current = undefined;
    log.close();
    log.abandon();
    const round = roundSoFar();
    if (round.calls.length) this.#append(round);
    else if (round.reply.content) this.state.messages.push(round.reply);
  }
}

interface TakenStep {
  round: Round;
  answer: string | null;
  pending: PendingAction[];
}

function takenStep(round: Round, answer: string | null, log: CallLog): TakenStep {
  const pending = round.calls
    .filter(({ id }) => log.pending.has(id!))
    .map(({ id = '', action, input }) => ({
      id,
      action,
      input,
      ...(log.pending.get(id) && { runsOnClient: true as const }),
    }));
  return { round, answer, pending };
}
