import { isSpace } from '../../common/chars.js';
import { Look } from '../../core/text/look-ahead.js';
import { type Lexicon, StateTable } from '../../core/text/state-table.js';
import { END_TOKENS, REASONING_TAGS } from '../../core/text/tokens.js';
import { type Family, NAME, type Opener } from './family.js';
import { oneOf, type Pattern, patternOf } from './pattern.js';

/** What came just before a position in prose, as far as it decides which openers count there. */
export const enum Spot {
  Start,
  Plain,
  Brace,
  Quote,
  Ticks,
  /** From here on, an unmarked call does not count. */
  Word,
  /** Where a value begins in JSON or in code. */
  Nested,
  InSpan,
  /** Just inside a code span, where even a marker is only being quoted. */
  SpanStart,
}

export const enum Phase {
  Prose,
  /** The rest of a malformed call. */
  Junk,
  /** From here on come two for each closer of reasoning: before a call's opener is seen in it, and after. */
  Reasoning,
}

export type Rule = { pattern: Pattern; family?: Family } & (
  | { kind: 'call'; opener: Opener }
  | { kind: 'reasoning'; closer: RegExp; atStartOnly: boolean }
  | { kind: 'noise' | 'turnEnd' | 'closer' }
);

export interface Hit {
  rule: Rule;
  match: RegExpExecArray;
}

function spotAfter(spot: Spot, code: number): Spot {
  const character = String.fromCharCode(code);
  if (character === '`') {
    if (spot === Spot.InSpan) return Spot.Plain;
    return spot === Spot.SpanStart || spot === Spot.Ticks ? Spot.Ticks : Spot.SpanStart;
  }
  if (spot >= Spot.InSpan) return character === '\n' ? Spot.Plain : Spot.InSpan;
  if (isSpace(code)) return spot === Spot.Word || spot === Spot.Ticks ? Spot.Plain : spot;
  const opensValue =
    character === '=' ||
    character === { [Spot.Quote]: ':', [Spot.Brace]: ',', [Spot.Nested]: '[' }[spot as Spot.Quote];
  if (opensValue) return Spot.Nested;
  if (character === '"' || character === '}') return character === '"' ? Spot.Quote : Spot.Brace;
  return /\w/.test(character) ? Spot.Word : Spot.Plain;
}

function counts(rule: Rule, spot: Spot, phase: number): boolean {
  if (rule.kind === 'reasoning') return rule.atStartOnly ? spot === Spot.Start : spot !== Spot.SpanStart;
  if (rule.kind !== 'call') return spot !== Spot.SpanStart || phase !== Phase.Prose;
  const { isUnmarked, atStartOnly } = rule.opener;
  if (atStartOnly) return spot === Spot.Start;
  return isUnmarked ? spot < Spot.Word : spot !== Spot.SpanStart;
}

/** Which markers count in each phase of a reply, for a set of families. */
export class DialectLexicon implements Lexicon<Hit> {
  readonly letters: string;
  readonly placeAfter = spotAfter;
  /** Ends reasoning that the prompt opened. */
  readonly anyCloser: RegExp;
  readonly #phases: Rule[][];
  readonly #inReasoning: Rule[];
  readonly #phaseOf = new Map<string, number>();
  #table: StateTable<Hit> | undefined;

  /** `names` is a pattern for the tools that an unmarked call may name, if any. */
  constructor(families: Family[], names: RegExp | undefined) {
    const of = <Made extends Rule>(make: (family: Family) => Made[]): Rule[] =>
      families.flatMap((family) => make(family).map((rule) => ({ ...rule, family })));
    const calls = (openers: Opener[]): Rule[] =>
      openers.map((opener) => ({ kind: 'call', pattern: patternOf(opener.marker), opener }));
    const simple = (kind: 'noise' | 'turnEnd' | 'closer', marker: RegExp | undefined): Rule[] =>
      marker ? [{ kind, pattern: patternOf(marker) }] : [];
    const reasoning = ([open, closer]: RegExp[], atStartOnly: boolean): Rule => ({
      kind: 'reasoning',
      pattern: patternOf(open!),
      closer: closer!,
      atStartOnly,
    });

    const marked = of(({ openers }) => calls(openers));
    const unmarked = of((family) => (names && family.unmarked ? calls(family.unmarked(names)) : []));
    const tags = [
      ...of((family) => (family.reasoning ? [reasoning(family.reasoning, false)] : [])),
      ...REASONING_TAGS.map((pair) =>
        reasoning(
          pair.map((tag) => oneOf([tag])),
          true,
        ),
      ),
    ];
    const noise = of((family) => simple('noise', family.noise));
    const turnEnds = simple('turnEnd', oneOf([...END_TOKENS, '[e~[']));
    this.#phases = [
      [...marked, ...unmarked, ...tags, ...noise, ...turnEnds],
      [...marked, ...of((family) => simple('closer', family.closers))],
    ];
    this.#inReasoning = [
      ...marked,
      ...unmarked,
      ...tags.map((rule) => ({ ...rule, atStartOnly: true })),
      ...turnEnds,
    ];
    const closers = tags.map((rule) => (rule.kind === 'reasoning' ? rule.closer.source : ''));
    this.anyCloser = new RegExp(closers.join('|'));
    const sources = this.#phases.flat().map(({ pattern }) => pattern.source);
    this.letters =
      [...sources, ...closers].join('').replace(/[ -~]/g, '') + (names === NAME ? '' : (names?.source ?? ''));
  }

  get table(): StateTable<Hit> {
    return this.#table && !this.#table.isFull ? this.#table : (this.#table = new StateTable(this));
  }

  /** The phase of reasoning that `closer` ends. The next is the same, once a call has been drafted in it. */
  reasoningPhase(closer: RegExp): number {
    if (!this.#phaseOf.has(closer.source)) {
      const rule: Rule = { kind: 'closer', pattern: patternOf(closer) };
      this.#phaseOf.set(closer.source, this.#phases.push([rule, ...this.#inReasoning], [rule]) - 2);
    }
    return this.#phaseOf.get(closer.source)!;
  }

  match(text: string, from: number, phase: number, spot: number): Hit | Look {
    for (const rule of this.#phases[phase]!) {
      const match = counts(rule, spot, phase) ? rule.pattern.match(text, from) : Look.No;
      if (match !== Look.No) return typeof match === 'number' ? match : { rule, match };
    }
    return Look.No;
  }
}
