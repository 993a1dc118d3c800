import { checkKeys } from '../../common/checks.js';
import { invalid } from '../../common/errors.js';
import { isRecord } from '../json/values.js';
import type { Labels, ParseOptions, ReasoningTags } from '../../protocol/step.js';
import type { StateTable } from '../text/state-table.js';
import { REASONING_TAGS } from '../text/tokens.js';

/** Bit flags, so that a set of kinds is a number. */
export const enum Kind {
  Thought = 1,
  Action = 2,
  Input = 4,
  Answer = 8,
  Observation = 16,
  /** `Input`, which is a label only on the line after an action. */
  ShortInput = 32,
  /** What a stop sequence or a server leaves at the end: the start of an observation label, `PAUSE`, an end token. */
  Remnant = 64,
  /** The marks that are no labels. */
  Fence = 128,
  Closer = 256,
  Reasoning = 512,
  /** A character after which the reader must be asked where it is. */
  Pause = 1024,
  /** `<s>`, after which `</s>` is HTML and no end token. */
  Strike = 2048,
  Standard = Thought | Action | Input | Answer | Observation,
  AnyInput = Input | ShortInput,
}

type LabelKind = Kind.Thought | Kind.Action | Kind.Input | Kind.Answer | Kind.Observation | Kind.ShortInput;

export interface Label<Flags extends number = LabelKind> {
  kind: Flags;
  /** The word's character codes: as given, and in each case. They are faster to read than a string. */
  exact: number[];
  lower: number[];
  upper: number[];
}

/** The label to write for each field. */
export type LabelNames = Record<'THOUGHT' | 'ACTION' | 'INPUT' | 'ANSWER' | 'OBSERVATION', string>;

/** The labels and reasoning tags in use, laid out for scanning. */
export interface Vocabulary {
  labels: Label[];
  names: LabelNames;
  /** How far before its colon a label can begin. */
  reach: number;
  reasoningTags: ReasoningTags;
  /** The first character of each of their closers. */
  reasoningTriggers: string;
  table: StateTable<unknown> | undefined;
}

/** The most that the marks, numbers and blanks of a label can add to its words. */
const MAX_DECORATION = 256;
const MAX_VOCABULARIES = 16;

const FIELDS: [keyof Labels, Label['kind'], string][] = [
  ['thought', Kind.Thought, 'Thought'],
  ['action', Kind.Action, 'Action'],
  ['input', Kind.Input, 'Action Input'],
  ['answer', Kind.Answer, 'Final Answer'],
  ['observation', Kind.Observation, 'Observation'],
];

function codesOf(text: string): number[] {
  return text.split('').map((character) => character.charCodeAt(0));
}

export function labelOf<Flags extends number>(kind: Flags, word: string): Label<Flags> {
  return {
    kind,
    exact: codesOf(word),
    lower: codesOf(word.toLowerCase()),
    upper: codesOf(word.toUpperCase()),
  };
}

function compile(custom: Labels, tags: ReasoningTags): Vocabulary {
  if (!isRecord(custom)) throw invalid('labels must be false, or an object of lists of words');
  checkKeys(
    custom,
    FIELDS.map(([field]) => field),
    'labels',
  );
  const labels: Label[] = [];
  const names: Record<string, string> = {};

  for (const [field, kind, standard] of FIELDS) {
    const words: unknown = custom[field] ?? [standard];
    if (!Array.isArray(words) || !words.every(isLabelWord)) {
      throw invalid(`labels.${field} must list non-empty words without the colon`);
    }
    for (const word of words) labels.push(labelOf(kind, word.trim()));
    names[field.toUpperCase()] = words[0] ?? standard;
  }
  if (!custom.input) labels.push(labelOf(Kind.ShortInput, 'Input'));
  const reach = MAX_DECORATION + Math.max(0, ...labels.map(({ lower }) => lower.length));
  // The vocabulary is shared, so it must not change with the caller's list.
  const reasoningTags = tags.map(([opener, closer]) => [opener, closer] as const);
  const reasoningTriggers = [...new Set(tags.map(([, closer]) => closer[0]))].join('');
  return { labels, names: names as LabelNames, reach, reasoningTags, reasoningTriggers, table: undefined };
}

function isLabelWord(word: unknown): word is string {
  return typeof word === 'string' && /^[^:：\n]+$/.test(word.trim());
}

// A program has few sets of labels, so its parsers share their vocabularies, and what the tables have learned.
const vocabularies = new Map<string, Vocabulary>();

export function vocabularyFor(labels: ParseOptions['labels'], tags?: ReasoningTags): Vocabulary {
  const custom = labels === false ? undefined : (labels ?? undefined);
  const key = custom === undefined && !tags ? '' : JSON.stringify([custom, tags]);
  let vocabulary = vocabularies.get(key);
  if (!vocabulary) {
    if (vocabularies.size === MAX_VOCABULARIES) vocabularies.clear();
    vocabularies.set(key, (vocabulary = compile(custom ?? {}, tags ?? REASONING_TAGS)));
  }
  return vocabulary;
}
