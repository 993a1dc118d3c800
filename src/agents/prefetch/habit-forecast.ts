import type { Message } from '../../protocol/model.js';
import type { Allowance } from './allowance.js';
import type { Forecast, Guess, WrittenCall } from './forecast.js';
import type { Learner, Prediction } from './learner.js';
import { type Budget, ConversationWindow, type SourceReader } from './conversation-window.js';
import type { KnownCall } from './toolset.js';

/** For each request. Together they take about 5 ms. */
const STEPS = { toGuess: 2400, toFindRules: 500, toTrain: 1300 };
const MAX_GUESSES = 8;
const MAX_TEXT_LENGTH = 2000;
/** A guess in the middle of a reply gains less, so it must be this much likelier. */
const LATE = 2;
/** A guess from a guess's result could as well wait for the next request, so it must be likely. */
const LEAST_CHAINED = 0.4;
const SENTENCE_END = /[.!:。！：]\s*$/;
const ANNOUNCEMENT =
  /\b(let me|let['’]s|I['’]ll|I will|I should|I need to|a moment|one moment)\b[^?]*$|让我|我来|我将|稍等/i;

/** What was expected once the model had written so many calls of its reply. */
interface Stage {
  written: number;
  recent: ConversationWindow;
  predictions: Prediction[];
}

function replyOf(content: string, calls: WrittenCall[]): Message {
  const toolCalls = calls.map(({ action, input }) => ({ id: '', name: action, arguments: input ?? '' }));
  return { role: 'assistant', content, toolCalls };
}

/** The learner's guesses for one reply, and its training on that reply. */
export class HabitForecast implements Forecast {
  readonly #learner: Learner;
  readonly #allowance: Allowance;
  readonly #reader: SourceReader;
  readonly #messages: readonly Message[];
  readonly #stages: Stage[] = [];
  /** The guesses that are likely enough to guess on from, with their chances. */
  readonly #likely = new Map<Guess, number>();
  readonly #budget: Budget = { steps: STEPS.toGuess };
  #text = '';
  /** The end of the text, since the last sentence that was looked at. */
  #unread = '';

  constructor(learner: Learner, allowance: Allowance, reader: SourceReader, messages: readonly Message[]) {
    this.#learner = learner;
    this.#allowance = allowance;
    this.#reader = reader;
    this.#messages = messages;
  }

  atStart(): Guess[] {
    const guesses = this.#likeliest(this.#look([], 0), this.#allowance.threshold);
    for (const [guess, chance] of guesses) if (chance >= LEAST_CHAINED) this.#likely.set(guess, chance);
    return [...guesses.keys()];
  }

  /** Looking takes a while, so it is done only after a sentence that says what the model is about to do. */
  afterText(text: string): Guess[] {
    if (this.#text.length > MAX_TEXT_LENGTH) return [];
    this.#text += text;
    this.#unread = (this.#unread + text).slice(-200);
    if (!SENTENCE_END.test(text.slice(-8))) return [];
    const isAnnounced = ANNOUNCEMENT.test(this.#unread);
    this.#unread = '';
    return isAnnounced ? this.afterCalls([]) : [];
  }

  afterName(action: string): Guess[] {
    const named = this.#learner.predict(this.#stages.at(-1)!.recent, [action]);
    return this.#late(named.map((prediction) => ({ ...prediction, chance: 1 })));
  }

  afterCalls(calls: WrittenCall[]): Guess[] {
    if (this.#budget.steps <= 0) return [];
    return this.#late(this.#look([replyOf(this.#text, calls)], calls.length));
  }

  afterResult(guess: Guess, content: string): Guess[] {
    const chance = this.#likely.get(guess);
    if (chance === undefined || this.#budget.steps <= 0) return [];
    const reply = replyOf('', [guess as WrittenCall]);
    const recent = this.#windowWith([reply, { role: 'tool', content, toolCall: reply.toolCalls![0] }]);
    const least = Math.max(LEAST_CHAINED, this.#allowance.threshold) / chance;
    return [...this.#likeliest(this.#learner.predict(recent), least).keys()];
  }

  learn(written: WrittenCall[]): void {
    const { tools } = this.#reader;
    const calls = written.map((call) =>
      tools.guessable.includes(call.action) ? tools.read(call) : undefined,
    );
    this.#budget.steps = STEPS.toFindRules;
    for (const [index, call] of calls.entries()) {
      if (!call || this.#budget.steps <= 0) continue;
      const before = new Set([this.#stages[0]!, this.#stages.findLast((each) => each.written <= index)!]);
      const windows = Array.from(before, ({ recent }) => recent);
      if (this.#learner.patterns.learn(call, windows)) this.#allowance.earn();
    }
    this.#budget.steps = STEPS.toTrain;
    for (const { written: count, recent, predictions } of this.#stages) {
      const later = calls.slice(count).filter((call): call is KnownCall => call !== undefined);
      const called = later.map(({ action }) => action);
      // The tools that were called are predicted again, since they may have new rules or have been left out.
      const others = predictions.filter(({ action }) => !called.includes(action));
      for (const prediction of [...this.#learner.predict(recent, called), ...others])
        if (this.#budget.steps > 0) this.#learner.train(prediction, later, this.#budget);
    }
  }

  #windowWith(added: Message[]): ConversationWindow {
    return new ConversationWindow([...this.#messages, ...added], this.#reader, this.#budget);
  }

  #look(added: Message[], written: number): Prediction[] {
    const recent = this.#windowWith(added);
    const predictions = this.#learner.predict(recent);
    this.#stages.push({ written, recent, predictions });
    return predictions;
  }

  #late(predictions: Prediction[]): Guess[] {
    return [...this.#likeliest(predictions, Math.min(0.9, LATE * this.#allowance.threshold)).keys()];
  }

  /** With their chances. */
  #likeliest(predictions: Prediction[], least: number): Map<Guess, number> {
    const ranked = predictions
      .flatMap(({ chance, calls }) => calls.map((call) => ({ call, chance: chance * call.chance })))
      .filter(({ chance }) => chance >= least)
      .toSorted((a, b) => b.chance - a.chance)
      .slice(0, MAX_GUESSES);
    return new Map(ranked.map(({ call, chance }) => [this.#reader.tools.write(call), chance]));
  }
}
