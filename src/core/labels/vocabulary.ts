import { invalid } from '../../common/errors.js';
import type { Labels } from '../../protocol/step.js';

/** Bit flags, so that a set of kinds is a number. */
export const enum Kind {
  Thought = 1,
  Action = 2,
  Input = 4,
  Answer = 8,
  Observation = 16,
  /** `Input`, which is a label only on the line after an action. */
  ShortInput = 32,
  /** A line that is only the start of an observation label. */
  Remnant = 64,
  Standard = Thought | Action | Input | Answer | Observation,
  AnyInput = Input | ShortInput,
  Inline = Action | Input | Answer,
}

/** Why a scan would stop at a character. Bit flags. */
export const enum Stop {
  Line = 1,
  InlineLabel = 2,
  Closer = 4,
  Return = 8,
  /** May begin a label, when it begins a line. */
  LineLabel = 16,
  /** May end a string or begin an escape. */
  Quote = 32,
}

export interface Label {
  kind: Kind;
  /** The word's character codes: as given, and in each case. They are faster to read than a string. */
  exact: number[];
  lower: number[];
  upper: number[];
}

/** The labels in use, laid out for scanning. */
export interface Vocabulary {
  labels: Label[];
  /** `Stop` flags by a character's low byte. A collision costs only a closer look. */
  stops: Uint8Array;
  /** Finds the next character that can matter within a line, several times faster than a loop over long text. */
  nextStop: RegExp;
  /** The first label of each field, for messages. */
  names: Record<string, string>;
}

/** The first characters of `</think>`, a fence and bold. */
const CLOSERS = '<`*';

const FIELDS: [keyof Labels, Kind, string][] = [
  ['thought', Kind.Thought, 'Thought'],
  ['action', Kind.Action, 'Action'],
  ['input', Kind.Input, 'Action Input'],
  ['answer', Kind.Answer, 'Final Answer'],
  ['observation', Kind.Observation, 'Observation'],
];

function codesOf(text: string): number[] {
  return text.split('').map((character) => character.charCodeAt(0));
}

/** Matches a line feed, a closer, or an inline label's first character unless its second rules the label out. */
function stopPattern(labels: Label[]): RegExp {
  const words = labels
    .filter(({ kind }) => kind & Kind.Inline)
    .map(({ exact }) => String.fromCharCode(...exact));
  const [first, second] = [0, 1].map((index) =>
    words
      .map((word) => word[index] ?? ':：')
      .join('')
      .replace(/\W/g, '\\$&'),
  );
  return new RegExp(`[\n${CLOSERS}${first}](?:(?<=[\n${CLOSERS}])|(?![^${second}]))`, 'g');
}

function compile(custom: Labels): Vocabulary {
  const labels: Label[] = [];
  const names: Record<string, string> = {};
  const stops = new Uint8Array(256);
  const mark = (characters: string, stop: Stop): void => {
    for (let i = 0; i < characters.length; i++) stops[characters.charCodeAt(i) & 255]! |= stop;
  };
  const add = (kind: Kind, word: string): void => {
    const lower = word.toLowerCase();
    const upper = word.toUpperCase();
    labels.push({ kind, exact: codesOf(word), lower: codesOf(lower), upper: codesOf(upper) });
    mark(word[0]! + lower[0]! + upper[0]!, Stop.LineLabel);
    if (kind & Kind.Inline) mark(word[0]!, Stop.InlineLabel);
  };

  for (const [field, kind, standard] of FIELDS) {
    const words: unknown = custom[field] ?? [standard];
    if (!Array.isArray(words) || !words.every(isLabelWord)) {
      throw invalid(`labels.${field} must list non-empty words without the colon`);
    }
    for (const word of words) add(kind, word.trim());
    names[field.toUpperCase()] = words[0] ?? standard;
  }
  if (!custom.input) add(Kind.ShortInput, 'Input');
  mark('#*', Stop.LineLabel);
  mark(CLOSERS, Stop.Closer);
  mark('\n', Stop.Line);
  mark('\r', Stop.Return);
  mark(`"'\\`, Stop.Quote);
  return { labels, stops, nextStop: stopPattern(labels), names };
}

function isLabelWord(word: unknown): word is string {
  return typeof word === 'string' && /^[^:：\n]+$/.test(word.trim());
}

// A program nearly always has one set of labels, so its parsers share one vocabulary.
let lastKey: string | undefined;
let lastVocabulary: Vocabulary | undefined;
let standardVocabulary: Vocabulary | undefined;

export function vocabularyFor(labels: Labels | undefined): Vocabulary {
  if (!labels) return (standardVocabulary ??= compile({}));
  const key = JSON.stringify(labels);
  if (key !== lastKey) lastVocabulary = compile(labels);
  lastKey = key;
  return lastVocabulary!;
}
