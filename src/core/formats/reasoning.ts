import type { ReasoningTags } from '../../protocol/step.js';
import { Look } from '../text/look-ahead.js';

export interface ReasoningTag {
  text: string;
  /** The index of its pair. */
  pair: number;
  opens: boolean;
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
    for (const [pair, [opener, closer]] of pairs.entries()) {
      this.#known.set(closer, { text: closer, pair, opens: false });
      this.#known.set(opener, { text: opener, pair, opens: true });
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

/** A declared tag wins over the reasoning tag of that name. */
export function withoutTags(pairs: ReasoningTags, names: readonly string[]): ReasoningTags {
  const kept = pairs.filter(([opener]) => !names.some((name) => opener === `<${name}>`));
  return kept.length < pairs.length ? kept : pairs;
}
