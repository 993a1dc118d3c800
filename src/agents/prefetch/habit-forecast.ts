import type { Message } from '../../protocol/model.js';
import type { Allowance } from './allowance.js';
import type { Forecast, Guess, WrittenCall } from './forecast.js';
import type { Learner, Outlook } from './learner.js';
import { Scene, type SourceReader } from './scene.js';
import type { KnownCall } from './toolset.js';

const MAX_GUESSES = 8;
const MAX_MOMENTS = 16;
const MAX_TEXT_LENGTH = 2000;
/** A guess in the middle of a reply gains less, so it must be this much likelier. */
const LATE = 2;
/** A guess from a guess's result could as well wait for the next request, so it must be likely. */
const LEAST_CHAINED = 0.4;
const SENTENCE_END = /[.!:。！：]\s*$/;
const ANNOUNCEMENT =
  /\b(let me|let['’]s|I['’]ll|I will|I should|I need to|a moment|one moment)\b[^?]*$|让我|我来|我将|稍等/i;

/** What was expected once the model had written so many calls of its reply. */
interface Moment {
  written: number;
  scene: Scene;
  outlooks: Outlook[];
}

function replyOf(content: string, calls: WrittenCall[]): Message {
  const toolCalls = calls.map(({ action, input }) => ({ id: '', name: action, arguments: input ?? '' }));
  return { role: 'assistant', content, toolCalls };
}

/** The learner's guesses for one reply, and the lessons that the reply gives it. */
export class HabitForecast implements Forecast {
  readonly #learner: Learner;
  readonly #allowance: Allowance;
  readonly #reader: SourceReader;
  readonly #messages: readonly Message[];
  readonly #moments: Moment[] = [];
  /** The guesses that are likely enough to guess on from, with their chances. */
  readonly #likely = new Map<Guess, number>();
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
    const named = this.#moments.at(-1)!.outlooks.filter((outlook) => outlook.action === action);
    return this.#late(named.map((outlook) => ({ ...outlook, chance: 1 })));
  }

  afterCalls(calls: WrittenCall[]): Guess[] {
    if (this.#moments.length === MAX_MOMENTS) return [];
    return this.#late(this.#look([replyOf(this.#text, calls)], calls.length));
  }

  afterResult(guess: Guess, content: string): Guess[] {
    const chance = this.#likely.get(guess);
    if (chance === undefined) return [];
    const reply = replyOf('', [guess as WrittenCall]);
    const scene = this.#sceneWith([reply, { role: 'tool', content, toolCall: reply.toolCalls![0] }]);
    const least = Math.max(LEAST_CHAINED, this.#allowance.threshold) / chance;
    return [...this.#likeliest(this.#learner.outlooks(scene), least).keys()];
  }

  learn(written: WrittenCall[]): void {
    const { tools } = this.#reader;
    const calls = written.map((call) =>
      tools.guessable.includes(call.action) ? tools.read(call) : undefined,
    );
    let hasNewRule = false;
    for (const [index, call] of calls.slice(0, MAX_MOMENTS).entries()) {
      if (!call) continue;
      const before = new Set([
        this.#moments[0]!,
        this.#moments.findLast((moment) => moment.written <= index)!,
      ]);
      const finding = this.#learner.patterns.learn(
        call,
        Array.from(before, ({ scene }) => scene),
      );
      if (finding !== 'unexplained') this.#allowance.earn();
      hasNewRule ||= finding === 'new';
    }
    for (const { written: count, scene, outlooks } of this.#moments) {
      const later = calls.slice(count).filter((call): call is KnownCall => call !== undefined);
      // A new rule gets its first lesson at once.
      for (const outlook of hasNewRule ? this.#learner.outlooks(scene) : outlooks)
        this.#learner.teach(outlook, later);
    }
  }

  #sceneWith(added: Message[]): Scene {
    return new Scene([...this.#messages, ...added], this.#reader);
  }

  #look(added: Message[], written: number): Outlook[] {
    const scene = this.#sceneWith(added);
    const outlooks = this.#learner.outlooks(scene);
    this.#moments.push({ written, scene, outlooks });
    return outlooks;
  }

  #late(outlooks: Outlook[]): Guess[] {
    return [...this.#likeliest(outlooks, Math.min(0.9, LATE * this.#allowance.threshold)).keys()];
  }

  /** With their chances. */
  #likeliest(outlooks: Outlook[], least: number): Map<Guess, number> {
    const ranked = outlooks
      .flatMap(({ chance, calls }) => calls.map((call) => ({ call, chance: chance * call.chance })))
      .filter(({ chance }) => chance >= least)
      .toSorted((a, b) => b.chance - a.chance)
      .slice(0, MAX_GUESSES);
    return new Map(ranked.map(({ call, chance }) => [this.#reader.tools.write(call), chance]));
  }
}
