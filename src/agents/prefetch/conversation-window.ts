import type { Message } from '../../protocol/model.js';
import { sourcesInProse } from './prose.js';
import { keyNamer, sourcesInResult, structureOf } from './results.js';
import { type Source, textOf } from './source.js';
import { keyOf, type KnownCall, type Toolset } from './toolset.js';

const MAX_MESSAGES = 100;
const MAX_LENGTH = 100_000;
const MAX_RESULT_LENGTH = 32_000;
const MAX_PROSE_LENGTH = 4000;
/** Of each origin, only so many of the latest texts are read. */
const MAX_TEXTS = 12;
const SCHEMA = 'schema ';

/** The work left for a request, in steps of about a microsecond. It is counted, not timed, so load changes no guess. */
export interface Budget {
  steps: number;
}

export interface PlacedSource extends Source {
  /** How many replies the model has written since. */
  age: number;
}

/** Finds the sources in a loop's texts, and in each text only once. */
export class SourceReader {
  readonly tools: Toolset;
  readonly #nameOf: (key: string) => string;
  readonly #read = new Map<string, Source[]>();

  constructor(tools: Toolset) {
    this.tools = tools;
    this.#nameOf = keyNamer(tools.vocabulary);
  }

  sourcesIn(text: string, year: () => string, budget: Budget): Source[] {
    let sources = this.#read.get(text);
    if (!sources && budget.steps > 0) {
      const structure = structureOf(text);
      sources = structure
        ? sourcesInResult(structure, this.#nameOf)
        : sourcesInProse(text.slice(0, MAX_PROSE_LENGTH), year);
      budget.steps -= text.length / 30 + 2 * sources.length;
      if (this.#read.size > MAX_MESSAGES) this.#read.clear();
      this.#read.set(text, sources);
    }
    return sources ?? [];
  }
}

/**
 * The end of a conversation, as a guess is made from it. Each list has the newest first. A source's origin is `user`,
 * `assistant`, `result TOOL`, `call TOOL` or `schema TOOL`, and an origin is read only when it is asked for.
 */
export class ConversationWindow {
  readonly tools: Toolset;
  readonly budget: Budget;
  /** In lower case. */
  readonly said = { user: [] as string[], assistant: [] as string[] };
  readonly called: string[] = [];
  /** The calls so far, by key. One is stale if a side effect has followed it. */
  readonly made = new Map<string, 'fresh' | 'stale'>();
  /** How far the model is with its reply. */
  readonly stage: 'starting' | 'saying' | 'calling';
  /** What it has just heard from: `user`, or a tool. */
  readonly last: string;
  /** The user's messages since the latest call. */
  turnsSinceCall = 0;
  readonly #reader: SourceReader;
  readonly #texts: string[] = [];
  readonly #unread = new Map<string, { age: number; read: () => Source[] }[]>();
  readonly #sources = new Map<string, Map<string, PlacedSource[]>>();
  #isChanged = false;
  #year: string | undefined;

  constructor(all: readonly Message[], reader: SourceReader, budget: Budget) {
    this.tools = reader.tools;
    this.budget = budget;
    this.#reader = reader;
    const messages = all.slice(-MAX_MESSAGES).toReversed();
    const [latest] = messages;
    this.stage = latest?.role !== 'assistant' ? 'starting' : latest.toolCalls?.length ? 'calling' : 'saying';
    this.last = this.#describe(latest);
    let age = this.stage === 'starting' ? 0 : -1;
    let length = 0;
    for (const message of messages) {
      const text = message.content.slice(0, message.role === 'tool' ? MAX_RESULT_LENGTH : MAX_PROSE_LENGTH);
      if (message.role === 'assistant') age++;
      // Past the limit a message still counts for its calls.
      this.#note(message, (length += text.length) > MAX_LENGTH ? '' : text, age);
    }
  }

  /** Those that a call to this tool may copy from. */
  origins(action: string): string[] {
    return [...[...this.#unread.keys()].filter((origin) => !origin.startsWith(SCHEMA)), SCHEMA + action];
  }

  /** By kind. */
  sourcesOf(origin: string): Map<string, PlacedSource[]> {
    let kinds = this.#sources.get(origin);
    if (kinds) return kinds;
    this.#sources.set(origin, (kinds = new Map<string, PlacedSource[]>()));
    if (origin.startsWith(SCHEMA))
      this.#add(origin, 0, () => this.tools.choicesOf(origin.slice(SCHEMA.length)));
    for (const { age, read } of this.#unread.get(origin) ?? []) {
      for (const { kind, fields } of read()) {
        this.budget.steps -= 0.2;
        if (!kinds.has(kind)) kinds.set(kind, []);
        kinds.get(kind)!.push({ kind, fields, age });
      }
    }
    return kinds;
  }

  #describe(message: Message | undefined): string {
    if (message?.role !== 'tool') return 'user';
    const { toolCall, isError, content } = message;
    if (isError || content.length < 3 || /^error/i.test(content)) return `${this.#nameOf(toolCall)} in vain`;
    return this.#nameOf(toolCall);
  }

  #nameOf(call: { name: string } | undefined): string {
    return call && this.tools.has(call.name) ? call.name : '?';
  }

  #note({ role, toolCall, toolCalls = [] }: Message, text: string, age: number): void {
    const read = (): Source[] =>
      this.#reader.sourcesIn(text, () => (this.#year ??= yearIn(this.#texts)), this.budget);
    this.#texts.push(text);
    this.budget.steps -= 1 + text.length / 2000 + 6 * toolCalls.length;
    if (role === 'user' && !this.called.length) this.turnsSinceCall++;
    // The assistant says much and little that is new, so only its latest text is read.
    const isHeard = role === 'user' || (role === 'assistant' && !this.said.assistant.length);
    if (text && role === 'tool') this.#add(`result ${this.#nameOf(toolCall)}`, age, read);
    else if (text && isHeard) {
      this.said[role].push(text.toLowerCase());
      this.#add(role, age, read);
    }
    for (const written of toolCalls.toReversed()) {
      const { name } = written;
      this.#isChanged ||= this.tools.hasSideEffects(name);
      this.called.push(this.#nameOf(written));
      const call = this.tools.read({ action: name, input: written.arguments });
      if (!call) continue;
      this.#add(`call ${name}`, age, () => [sourceOf(call)]);
      if (this.tools.guessable.includes(name) && !this.made.has(keyOf(call)))
        this.made.set(keyOf(call), this.#isChanged ? 'stale' : 'fresh');
    }
  }

  #add(origin: string, age: number, read: () => Source[]): void {
    if (!this.#unread.has(origin)) this.#unread.set(origin, []);
    const texts = this.#unread.get(origin)!;
    if (texts.length < MAX_TEXTS) texts.push({ age, read });
  }
}

function sourceOf({ args }: KnownCall): Source {
  const texts = Object.entries(args).map(([name, value]) => [name, textOf(value) ?? ''] as const);
  return { kind: '', fields: new Map(texts.filter(([, text]) => text)) };
}

/** The year that "May 24" most likely means. */
function yearIn(texts: string[]): string {
  return /\b(20\d\d)-\d\d-\d\d/.exec(texts.join('\n'))?.[1] ?? `${new Date().getFullYear()}`;
}
