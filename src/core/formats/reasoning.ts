import type { ReasoningTags } from '../../protocol/step.js';
import { Look } from '../text/look-ahead.js';
import type { SourceText } from './source-text.js';

export interface ReasoningTag {
  text: string;
  opens: boolean;
  /** The pair that it is one of. */
  opener: string;
  closer: string;
}

/** Finds the tags that open and close a model's reasoning. */
export class ReasoningMatcher {
  readonly pairs: ReasoningTags;
  /** The characters that a tag can begin with. */
  readonly initials: string;
  /** Each tag, and `Look.More` under each of its beginnings. */
  readonly #known = new Map<string, ReasoningTag | Look.More>();

  constructor(pairs: ReasoningTags) {
    this.pairs = pairs;
    this.initials = [...new Set(pairs.flat().map((tag) => tag[0]))].join('');
    for (const tag of pairs.flat())
      for (let end = 1; end < tag.length; end++) this.#known.set(tag.slice(0, end), Look.More);
    for (const [opener, closer] of pairs) {
      this.#known.set(closer, { text: closer, opens: false, opener, closer });
      this.#known.set(opener, { text: opener, opens: true, opener, closer });
    }
  }

  match(text: string, from: number): ReasoningTag | Look {
    if (!this.initials.includes(text[from]!)) return Look.No;
    for (let end = from + 1; end <= text.length; end++) {
      const found = this.#known.get(text.slice(from, end)) ?? Look.No;
      if (found !== Look.More) return found;
    }
    return Look.More;
  }
}

const MATCHERS = /* @__PURE__ */ new WeakMap<ReasoningTags, ReasoningMatcher>();

export function reasoningMatcherFor(pairs: ReasoningTags): ReasoningMatcher {
  if (!MATCHERS.has(pairs)) MATCHERS.set(pairs, new ReasoningMatcher(pairs));
  return MATCHERS.get(pairs)!;
}

/** Tells a lone closer, which shows that all before it was reasoning, from one that the text only mentions. */
export class LoneClosers {
  readonly #source: SourceText;
  #hasOpener = false;

  constructor(source: SourceText) {
    this.#source = source;
  }

  /** The text has mentioned an opener, so the next closer is its own. */
  passOpener(): void {
    this.#hasOpener = true;
  }

  /** True if the closer at this position is a lone one. `after` is the next two characters, as far as they have come. */
  passCloser(position: number, after: string): boolean | Look.More {
    const before = this.#source.slice(Math.max(0, position - 2), position);
    const followsWord = /\w $/.test(before);
    if (followsWord && (after === '' || after === ' ')) return Look.More;
    const isMention = /[`"']$/.test(before) || (followsWord && /^( [a-z]|[.,;:)])/.test(after));
    const isLone = !this.#hasOpener && !isMention;
    this.#hasOpener = false;
    return isLone;
  }
}

/** A declared tag wins over the reasoning tag of that name. */
export function withoutTags(pairs: ReasoningTags, names: readonly string[]): ReasoningTags {
  const kept = pairs.filter(([opener]) => !names.some((name) => opener === `<${name}>`));
  return kept.length < pairs.length ? kept : pairs;
}
