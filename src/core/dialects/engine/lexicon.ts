import type { ReasoningTags } from '../../../protocol/step.js';
import { Look } from '../../text/look-ahead.js';
import { type Lexicon, StateTable } from '../../text/state-table.js';
import type { Family } from './family.js';
import { NOTHING, type Pattern, patternOf } from './pattern.js';
import { CURLY_QUOTES, placeAfter } from './places.js';
import { anywhere, type Rule, rulesOf } from './rules.js';

export const enum Phase {
  Prose,
  /** The rest of a malformed call. */
  Junk,
  /** From here on come two for each closer of reasoning: before a call's opener is seen in it, and after. */
  Reasoning,
}

export interface RuleMatch {
  rule: Rule;
  match: RegExpExecArray;
}

interface Candidate {
  rule: Rule;
  pattern: Pattern;
}

const START_LENGTH = 4;
const MAX_STARTS = 1024;

/** Finds the markers of a set of families, in each phase of a reply. */
export class DialectLexicon implements Lexicon<RuleMatch> {
  readonly letters: string;
  readonly placeAfter = placeAfter;
  /** Ends reasoning that the prompt opened. */
  readonly anyCloser: RegExp;
  readonly #phases: Candidate[][] = [];
  /** Most markers begin with `<`, so the rules of a phase are narrowed by a text's first few characters. */
  readonly #byStart = new Map<string, Candidate[]>();
  readonly #inReasoning: Rule[];
  readonly #phaseOf = new Map<string, number>();
  #table: StateTable<RuleMatch> | undefined;

  /** `names` is a pattern for the tools that an unmarked call may name, if any. */
  constructor(families: Family[], names: RegExp | undefined, tags: ReasoningTags) {
    const { prose, junk, reasoning } = rulesOf(families, names, tags);
    this.#addPhase(prose);
    this.#addPhase(junk);
    this.#inReasoning = reasoning;
    const closers = reasoning.flatMap((rule) => (rule.kind === 'reasoning' ? rule.closer.source : []));
    this.anyCloser = new RegExp(closers.join('|') || NOTHING.source);
    const sources = prose.map(({ marker }) => marker.source).join('');
    // Digits are told apart only if a tool's name or a reasoning tag has one.
    this.letters =
      sources.replace(/[ -~]/g, '') +
      CURLY_QUOTES +
      tags.join() +
      (names?.source.replace(/\\u\w{4}/g, '') ?? '');
  }

  get table(): StateTable<RuleMatch> {
    return (this.#table = this.#table?.withRoom() ?? new StateTable(this));
  }

  /** The phase of reasoning that `closer` ends. The next is the same, once a call has been drafted in it. */
  reasoningPhase(closer: RegExp): number {
    if (!this.#phaseOf.has(closer.source)) {
      const rule: Rule = { kind: 'closer', marker: closer, counts: anywhere };
      this.#phaseOf.set(closer.source, this.#phases.length);
      this.#addPhase([rule, ...this.#inReasoning]);
      this.#addPhase([rule]);
    }
    return this.#phaseOf.get(closer.source)!;
  }

  /** With `isEnd`, a marker that would need more text is passed over. */
  match(text: string, from: number, phase: number, place: number, isEnd = false): RuleMatch | Look {
    for (const { rule, pattern } of this.#candidates(text.slice(from, from + START_LENGTH), phase)) {
      const match = rule.counts(place) ? pattern.match(text, from) : Look.No;
      if (typeof match !== 'number') return { rule, match };
      if (match === Look.More && !isEnd) return match;
    }
    return Look.No;
  }

  #candidates(start: string, phase: number): Candidate[] {
    const key = `${phase} ${start}`;
    let candidates = this.#byStart.get(key);
    if (!candidates) {
      if (this.#byStart.size === MAX_STARTS) this.#byStart.clear();
      candidates = this.#phases[phase]!.filter(({ pattern }) => pattern.match(start, 0) !== Look.No);
      this.#byStart.set(key, candidates);
    }
    return candidates;
  }

  #addPhase(rules: Rule[]): void {
    this.#phases.push(rules.map((rule) => ({ rule, pattern: patternOf(rule.marker) })));
  }
}
