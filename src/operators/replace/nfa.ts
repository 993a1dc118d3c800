import { type AST, parseRegExpLiteral } from '@eslint-community/regexpp';
import { invalid } from '../../common/errors.js';

/** The most elements in one pattern, once its counted repeats are written out. */
const MAX_ELEMENTS = 20_000;

/** A node of a nondeterministic automaton. `next` and `targets` are indexes of other nodes. */
export type NfaNode =
  | { type: 'character'; accepts: (character: string) => boolean; isUnicode: boolean; next: number }
  /** The second half of a surrogate pair that a `character` has accepted. */
  | { type: 'lowSurrogate'; next: number }
  | { type: 'assertion'; holds: (previous: string, following: string) => boolean; next: number }
  /** The earlier target is preferred. */
  | { type: 'choice'; targets: number[] }
  /** JavaScript rejects an optional iteration that matches nothing, so its two ends are marked. */
  | { type: 'iterationStart' | 'iterationEnd'; next: number }
  | { type: 'match'; rule: number };

export interface Nfa {
  nodes: NfaNode[];
  start: number;
}

/** `name` is what errors call the list. */
export function buildNfa(patterns: readonly (string | RegExp)[], name: string): Nfa {
  const nodes: NfaNode[] = [];
  const targets = patterns.map((pattern, rule) => {
    const compiler = new PatternCompiler(nodes, `${name}[${rule}].match`);
    return compiler.compile(pattern, nodes.push({ type: 'match', rule }) - 1);
  });
  return { nodes, start: nodes.push({ type: 'choice', targets }) - 1 };
}

function canBeEmpty(element: AST.Element | AST.Pattern): boolean {
  if (element.type === 'Assertion') return true;
  if (element.type === 'Quantifier') return element.min === 0 || canBeEmpty(element.element);
  return 'alternatives' in element && element.alternatives.some(({ elements }) => elements.every(canBeEmpty));
}

/** Builds from the pattern's end to its start: each method is given the node that follows, and returns its own first. */
class PatternCompiler {
  readonly #nodes: NfaNode[];
  readonly #name: string;
  readonly #characterTests = new Map<string, (character: string) => boolean>();
  #flags = '';
  #elements = 0;

  constructor(nodes: NfaNode[], name: string) {
    this.#nodes = nodes;
    this.#name = name;
  }

  compile(source: string | RegExp, next: number): number {
    if (source === '') this.#refuse('is empty');
    if (typeof source === 'string') return this.#literal(source, next);
    const unsupported = /[^dgimsu]/.exec(source.flags)?.[0];
    if (unsupported) this.#refuse(`has the flag ${unsupported}, which is not supported`);
    this.#flags = source.flags.replace(/[dg]/g, '');
    const { pattern } = parseRegExpLiteral(source);
    const first = this.#alternatives(pattern, next);
    if (canBeEmpty(pattern)) this.#refuse('can match the empty string');
    return first;
  }

  #literal(text: string, last: number): number {
    const addUnit = (next: number, unit: string): number =>
      this.#add({ type: 'character', accepts: (character) => character === unit, isUnicode: false, next });
    return text.split('').reduceRight(addUnit, last);
  }

  #alternatives({ alternatives }: { alternatives: AST.Alternative[] }, last: number): number {
    const targets = alternatives.map(({ elements }) =>
      elements.reduceRight((next, element) => this.#element(element, next), last),
    );
    return targets.length === 1 ? targets[0]! : this.#add({ type: 'choice', targets });
  }

  #element(element: AST.Element, next: number): number {
    if (++this.#elements > MAX_ELEMENTS)
      this.#refuse(`is too large: with its repeats written out, it has over ${MAX_ELEMENTS} elements`);
    switch (element.type) {
      case 'Backreference':
        return this.#refuse('has a backreference, which cannot be followed in a stream');
      case 'Assertion':
        return this.#assertion(element, next);
      case 'Quantifier':
        return this.#repeat(element, next);
      case 'Group':
        if (element.modifiers) this.#refuse('has a group with flags of its own, which is not supported');
        return this.#alternatives(element, next);
      case 'CapturingGroup':
        return this.#alternatives(element, next);
      case 'Character':
        return this.#character(this.#escape(element.value), next);
      default:
        return this.#character(element.raw, next);
    }
  }

  /** JavaScript's own engine tests each character, so classes, properties and case folding are exactly its own. */
  #character(source: string, next: number): number {
    let accepts = this.#characterTests.get(source);
    if (!accepts) {
      const native = new RegExp(source, this.#flags);
      const ascii: boolean[] = [];
      accepts = (character) =>
        character < '\x80'
          ? (ascii[character.charCodeAt(0)] ??= native.test(character))
          : native.test(character);
      this.#characterTests.set(source, accepts);
    }
    const isUnicode = this.#flags.includes('u');
    // It stands just before its character, which is where the automaton looks for it.
    if (isUnicode) this.#add({ type: 'lowSurrogate', next });
    return this.#add({ type: 'character', accepts, isUnicode, next });
  }

  #assertion({ kind, raw }: AST.Assertion, next: number): number {
    if (kind === 'lookahead' || kind === 'lookbehind')
      this.#refuse(`has a ${kind}, which cannot be followed in a stream`);
    const native = new RegExp(raw, `${this.#flags}y`);
    const holds = (previous: string, following: string): boolean => {
      native.lastIndex = previous.length;
      return native.test(previous + following);
    };
    return this.#add({ type: 'assertion', holds, next });
  }

  #repeat({ element, min, max, greedy }: AST.Quantifier, last: number): number {
    const choicesBefore = (after: number): number[] => {
      const body = this.#element(element, this.#add({ type: 'iterationEnd', next: after }));
      const iteration = this.#add({ type: 'iterationStart', next: body });
      return greedy ? [iteration, last] : [last, iteration];
    };
    let first = last;
    if (max === Infinity) {
      const targets: number[] = [];
      first = this.#add({ type: 'choice', targets });
      targets.push(...choicesBefore(first));
    } else {
      for (let count = min; count < max; count++)
        first = this.#add({ type: 'choice', targets: choicesBefore(first) });
    }
    for (let count = 0; count < min; count++) first = this.#element(element, first);
    return first;
  }

  #escape(code: number): string {
    const hex = code.toString(16).padStart(4, '0');
    return this.#flags.includes('u') ? `\\u{${hex}}` : `\\u${hex}`;
  }

  #add(node: NfaNode): number {
    return this.#nodes.push(node) - 1;
  }

  #refuse(cause: string): never {
    throw invalid(`${this.#name} ${cause}`);
  }
}
