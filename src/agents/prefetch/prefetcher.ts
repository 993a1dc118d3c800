import { callSafely } from '../../common/callbacks.js';
import { invalid, toError } from '../../common/errors.js';
import { copyOf, toJson } from '../../core/json/values.js';
import { innermost } from '../../protocol/calls.js';
import type { RunEvent } from '../../protocol/run.js';
import type { Call } from '../../tools/call.js';
import type { ResolvedTool, ToolTable } from '../../tools/tool-table.js';
import type { RequestSettings } from '../apply-hooks.js';
import type { Run } from '../run.js';
import { type Forecast, type Forecaster, type Guess, type Guesser, isGuessable } from './forecast.js';
import { asWritten, GuessedCall, tick } from './guessed-call.js';

const MAX_AT_ONCE = 8;
const REPLY_PROGRESS = new Set<RunEvent['type']>([
  'thoughtDelta',
  'textDelta',
  'answerDelta',
  'actionStart',
  'actionReady',
]);
const soon = (work: () => void): unknown => (globalThis.setImmediate ?? setTimeout)(work);

/** A request that is out. */
interface Request {
  readonly tools: ToolTable;
  forecast?: Forecast;
  /** The guesses that wait for their turn. */
  readonly queue: Guess[];
  /** The calls that the model has begun. */
  readonly calls: readonly Call[];
  /** The forecast has yet to hear of the reply's latest events. It has heard of `written` calls, and not of `unheard`. */
  isBehind: boolean;
  written: number;
  unheard: string;
}

/** Runs one loop's guesses while a request is out, and holds them for the real calls. */
export class Prefetcher {
  readonly #run: Run;
  readonly #forecaster: Forecaster;
  readonly #guesses = new Set<GuessedCall>();
  /** The calls that were made or guessed since the last side effect: as they were written, and by key. */
  readonly #tried = new Set<string>();
  /** By a real call's id: the guess that it has joined. */
  readonly #joined = new Map<string, GuessedCall>();
  /** The tick at which the newest result so far was produced. */
  #newestResult = 0;
  #request: Request | undefined;
  #count = 0;
  #hasWarned = false;

  constructor(run: Run) {
    const { options, context, signal, state } = run;
    const prefetch = options.prefetch!;
    const guessing = (guess: Guesser): Forecaster => ({
      forecast: (messages) => ({
        atStart: () => guess({ messages: copyOf([...messages]), context, signal }),
      }),
    });
    this.#run = run;
    this.#forecaster = typeof prefetch === 'function' ? guessing(prefetch) : prefetch.forecaster();
    state.prefetch ??= { started: 0, used: 0 };
  }

  /** A request is about to go out. `calls` is where its reply's calls will be. */
  begin({ messages, tools: all, toolChoice }: RequestSettings, calls: readonly Call[]): void {
    if (this.#run.sideEffects.hasUnknown) return this.dropAll();
    this.#dropStale();
    if (toolChoice === 'none') return;
    const tools = this.#run.offered(all);
    const request: Request = (this.#request = {
      tools,
      queue: [],
      calls,
      isBehind: false,
      written: 0,
      unheard: '',
    });
    this.#safely(() => void (request.forecast = this.#forecaster.forecast(messages, tools)));
    this.#ask(request, (forecast) => forecast.atStart());
  }

  note(event: RunEvent): void {
    const request = this.#request;
    const inner = innermost(event);
    if (inner.type === 'toolStart' && inner.sideEffects) this.dropAll();
    else if (event.type === 'toolResult' || event.type === 'toolError') {
      const guess = this.#joined.get(event.id);
      const producedAt = event.type === 'toolResult' && guess?.isUsed ? guess.endTick : tick();
      this.#newestResult = Math.max(this.#newestResult, producedAt);
      this.#joined.delete(event.id);
    } else if (request && event.type === 'settled') {
      this.#request = undefined;
      this.#safely(() => request.forecast?.learn?.(wholeCalls(request)));
    } else if (request && REPLY_PROGRESS.has(event.type)) {
      if ('text' in event) request.unheard += event.text;
      // What has already arrived is read first. It may hold the rest of the call, or the reply's end.
      if (!request.isBehind) soon(() => this.#catchUp(request));
      request.isBehind = true;
    }
  }

  /** The guess at exactly this call, which has passed its own checks. */
  find(call: Call, tool: ResolvedTool, args: unknown): GuessedCall | undefined {
    if (!isGuessable(tool)) return undefined;
    this.#tried.add(call.key!).add(asWritten(call));
    const found = [...this.#guesses].find((guess) => guess.serves(call, tool, args));
    if (found) this.#joined.set(call.id, found);
    return found;
  }

  /** Nothing more is guessed until the next request. */
  dropAll(): void {
    this.#request = undefined;
    this.#tried.clear();
    for (const guess of this.#guesses) guess.drop();
  }

  /** The model is about to see every result so far. A guess that began before one of them may show an older world. */
  #dropStale(): void {
    for (const guess of this.#guesses) {
      if (guess.startTick > this.#newestResult) continue;
      guess.drop();
      // Only a forecaster that keeps count of its waste may guess the same call again.
      if (this.#forecaster.noteWaste)
        for (const name of [guess.key!, guess.asWritten]) this.#tried.delete(name);
    }
  }

  #catchUp(request: Request): void {
    const { unheard, calls, written } = request;
    const whole = wholeCalls(request);
    const latest = calls.at(-1);
    Object.assign(request, { isBehind: false, unheard: '', written: whole.length });
    if (!latest) this.#ask(request, (forecast) => forecast.afterText?.(unheard));
    if (whole.length > written) this.#ask(request, (forecast) => forecast.afterCalls?.(whole));
    if (latest?.status === 'writing') this.#ask(request, (forecast) => forecast.afterName?.(latest.action));
  }

  #ask(request: Request, question: (forecast: Forecast) => ReturnType<Guesser>): void {
    const { forecast } = request;
    if (!forecast || request !== this.#request) return;
    const add = (guesses: readonly Guess[] | undefined): void => {
      if (!guesses) return;
      if (!Array.isArray(guesses) || guesses.some((guess: Guess) => typeof guess?.action !== 'string'))
        throw invalid('prefetch must give a list of { action, input }');
      request.queue.unshift(...(guesses as Guess[]));
      this.#advance();
    };
    this.#safely(() => {
      const guesses = question(forecast);
      return guesses && 'then' in guesses ? guesses.then(add) : add(guesses);
    });
  }

  #advance(): void {
    const hasRoom = (): boolean => [...this.#guesses].filter(({ isBusy }) => isBusy).length < MAX_AT_ONCE;
    // Whatever starts now would be dropped before it could be used.
    if (this.#request?.calls.some(({ sideEffects }) => sideEffects)) return;
    // A side effect with no result may still be at work.
    if (this.#run.sideEffects.hasUnknown) return;
    while (this.#request?.queue.length && hasRoom()) this.#start(this.#request.queue.shift()!, this.#request);
  }

  #start(guess: Guess, request: Request): void {
    const { action, input: given = null } = guess;
    const input = given === null || typeof given === 'string' ? given : toJson(given)!;
    const tool = request.tools.get(action);
    const isNew = (key: string): boolean => this.#tried.size < this.#tried.add(key).size;
    if (!tool || !isGuessable(tool) || !isNew(asWritten({ action, input }))) return;

    const id = `guess_${this.#run.state.iteration}_${++this.#count}`;
    const call = new GuessedCall({ id, action, input }, tool, this.#run, (wasWasted) => {
      this.#guesses.delete(call);
      if (wasWasted) this.#forecaster.noteWaste?.();
    });
    this.#guesses.add(call);
    this.#safely(async () => {
      const observation = await call.play(isNew);
      if (observation !== undefined)
        this.#ask(request, (forecast) => forecast.afterResult?.(guess, observation));
      this.#advance();
    });
  }

  /** A fault in guessing costs only the head start. */
  #safely(work: () => unknown): void {
    callSafely(work, (error) => {
      if (this.#hasWarned || this.#run.signal.aborted) return;
      this.#hasWarned = true;
      this.#run.emit({ type: 'warning', message: `prefetch failed: ${toError(error).message}` });
    });
  }
}

function wholeCalls({ calls }: Request): Call[] {
  return calls.filter(({ status }) => status !== 'writing' && status !== 'cancelled');
}
