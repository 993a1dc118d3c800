import { invalid, StepstreamError } from '../../common/errors.js';
import { TextBuffer } from '../../common/text-buffer.js';
import { Automaton } from './automaton.js';
import { MatchFinder } from './match-finder.js';
import { buildNfa } from './nfa.js';
import { checkRules, replacementOf, type ReplaceRule } from './rules.js';

export interface Replacer {
  /** Reads more text, and gives the text that can go out. That may be `''`. */
  push(chunk: string): string;
  /** Marks the text as complete, and gives what was held. */
  end(): string;
}

export interface CompiledRules {
  readonly rules: readonly ReplaceRule[];
  readonly automaton: Automaton;
}

/** An app makes a replacer for each reply from one list, so the list's automaton is kept with it. */
const compiledLists = new WeakMap<readonly ReplaceRule[], CompiledRules>();

/** `name` is what errors call the list. */
export function compileRules(given: readonly ReplaceRule[], name = 'rules'): CompiledRules {
  checkRules(given, name);
  const rules = given.map((rule) => ({ match: rule.match, with: rule.with }));
  const patterns = rules.map(({ match }) => match);
  const known = compiledLists.get(given);
  const isUnchanged =
    known?.rules.length === rules.length && known.rules.every(({ match }, i) => match === patterns[i]);
  const compiled = {
    rules,
    automaton: isUnchanged ? known.automaton : new Automaton(buildNfa(patterns, name)),
  };
  compiledLists.set(given, compiled);
  return compiled;
}

export class TextReplacer implements Replacer {
  readonly #rules: readonly ReplaceRule[];
  readonly #finder: MatchFinder;
  readonly #held = new TextBuffer();
  /** The offset at which the held text begins. */
  #released = 0;
  #isEnded = false;

  constructor({ rules, automaton }: CompiledRules) {
    this.#rules = rules;
    this.#finder = new MatchFinder(automaton);
  }

  push(chunk: string): string {
    if (typeof chunk !== 'string') throw invalid(`A chunk must be a string, not ${typeof chunk}`);
    if (this.#isEnded) throw new StepstreamError('parser_ended', 'push() was called after end() or an error');
    this.#finder.push(chunk);
    return this.#release(chunk);
  }

  /** Like `push`, for text in which no match may begin. One that began before may run on through it. */
  pass(chunk: string): string {
    this.#finder.push(chunk, false);
    return this.#release(chunk);
  }

  end(): string {
    if (this.#isEnded) return '';
    this.#isEnded = true;
    this.#finder.end();
    return this.#release('');
  }

  /** Gives what was held, as `end` does. If more is pushed, the rest of a match that was cut here is still replaced. */
  interrupt(): string {
    if (this.#isEnded) return '';
    this.#finder.interrupt();
    return this.#release('');
  }

  /** What goes out for the next stretch of the text, which has no match. */
  protected writeKept(text: string): string {
    return text;
  }

  /** What goes out for the next stretch of the text, which is a match. */
  protected writeReplaced(_text: string, replacement: string): string {
    return replacement;
  }

  #release(chunk: string): string {
    const base = this.#released;
    const { decided } = this.#finder;
    if (decided === base) {
      this.#held.append(chunk);
      return '';
    }
    const text = this.#held.take() + chunk;
    let output = '';
    let from = 0;
    for (const { start, end, rule } of this.#finder.takeMatches()) {
      output += this.writeKept(text.slice(from, start - base));
      from = end - base;
      output += this.#replace(this.#rules[rule]!, text.slice(start - base, from));
    }
    this.#released = decided;
    this.#held.append(text.slice(decided - base));
    return output + this.writeKept(text.slice(from, decided - base));
  }

  #replace(rule: ReplaceRule, text: string): string {
    try {
      return this.writeReplaced(text, replacementOf(rule, text));
    } catch (error) {
      this.#isEnded = true;
      throw error;
    }
  }
}

/**
 * Replaces matches in a text that comes in chunks. However it is cut, the result is that of one pass over the whole:
 * the leftmost match wins, and then the earlier rule.
 */
export function createReplacer(rules: readonly ReplaceRule[]): Replacer {
  return new TextReplacer(compileRules(rules));
}
