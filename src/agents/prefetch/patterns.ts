import { findRules, type Rule } from './rules.js';
import type { ConversationWindow } from './conversation-window.js';
import type { KnownCall } from './toolset.js';

const MAX_PATTERNS = 64;
const MAX_TOOLS = 8;
const MAX_ARGUMENTS = 6;
const MAX_RULES = 16;

/** A way to call some tools: the arguments that are given, each with the rules that have explained it. */
export interface Pattern {
  name: string;
  tools: string[];
  /** The rule that has held most recently comes first. */
  args: { name: string; rules: Rule[] }[];
}

/** Where the arguments of calls have come from. */
export class Patterns implements Iterable<Pattern> {
  /** The one that was seen most recently comes last. */
  readonly #byName: Map<string, Pattern>;

  constructor(patterns: Pattern[]) {
    this.#byName = new Map(patterns.map((pattern) => [pattern.name, pattern]));
  }

  [Symbol.iterator](): Iterator<Pattern> {
    return this.#byName.values();
  }

  /** Finds the rules that would have given a call in any of the conversations, and says whether there are any. */
  learn({ action, args }: KnownCall, windows: ConversationWindow[]): boolean {
    const names = Object.keys(args).toSorted();
    if (names.length > MAX_ARGUMENTS) return false;
    const found = names.map((name) => windows.flatMap((recent) => findRules(args[name], action, recent)));
    if (names.length && !found.flat().length) return false;

    const pattern = this.#take(action, names);
    if (!pattern.tools.includes(action)) pattern.tools = [action, ...pattern.tools].slice(0, MAX_TOOLS);
    for (const [i, argument] of pattern.args.entries()) {
      const rules = new Map([...found[i]!, ...argument.rules].map((rule) => [rule.join(' '), rule]));
      argument.rules = [...rules.values()].slice(0, MAX_RULES);
    }
    return true;
  }

  #take(action: string, names: string[]): Pattern {
    // Tools with several arguments in common learn together. One in common, such as `id`, says too little.
    const name = `${names.length > 1 ? '' : action}(${names.join()})`;
    const pattern = this.#byName.get(name) ?? {
      name,
      tools: [],
      args: names.map((each) => ({ name: each, rules: [] })),
    };
    this.#byName.delete(name);
    this.#byName.set(name, pattern);
    if (this.#byName.size > MAX_PATTERNS) this.#byName.delete(this.#byName.keys().next().value!);
    return pattern;
  }
}
