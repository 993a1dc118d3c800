import { Kind } from './vocabulary.js';

/** The parts of a step, told apart wherever different marks count. */
export const enum Zone {
  Reasoning,
  /** A thought or unlabelled text, kept or not. */
  Prose,
  Observation,
  Answer,
  /** An answer in a step that a fence wraps. */
  WrappedAnswer,
  BeforeName,
  Name,
  /** Only white space has come since the name's line. */
  NextToName,
  AfterName,
  BeforeInput,
  /** An input's first characters, which have yet to show whether it has an end of its own. */
  InputStart,
  PlainInput,
  /** Between an input's brackets. */
  Inside,
  /** Between the braces of a JSON action. */
  JsonAction,
  /** Inside, and in a double-quoted string, where only a quote or a backslash concerns the reader. */
  InString,
}

/** The rest of a mode, whose low bits are a `Zone`. */
export const enum Mode {
  ZoneMask = 31,
  /** Nothing visible has come yet. */
  AtStart = 32,
  FenceIsOpen = 64,
  /** An input's own label was indented, so others may be. */
  AllowsIndent = 128,
  /** The `Style`s that a label may have. */
  StyleShift = 8,
  StyleMask = 15,
  /** A `Closer`, or in reasoning 1 more than the index of its tag. */
  CloserShift = 12,
}

/** A mark that ends something in mid-line. From 3 up, it is a fence of that many backticks. */
export const enum Closer {
  None,
  Bold,
}

export interface Rules {
  /** The labels that count at the start of a line, and within one. */
  line: number;
  inline: number;
  fences: 'none' | 'blocks' | 'opensValue';
  /** After these characters the reader may be in another zone. `true` is any visible one. */
  pauses: string | true;
  /** Every mark holds one of these, so text far from them can be leapt over. With none, it cannot. */
  clues: string;
}

function rules(
  line: number,
  inline: number,
  fences: Rules['fences'],
  pauses: Rules['pauses'],
  clues = '',
): Rules {
  return { line, inline, fences, pauses, clues };
}

const IN_ACTION = Kind.Standard | Kind.Remnant;
const BY_NAME = IN_ACTION | Kind.ShortInput;

export const ZONES: Record<Zone, Rules> = {
  [Zone.Reasoning]: rules(0, 0, 'none', '', '<[◁'),
  [Zone.Prose]: rules(Kind.Standard, Kind.Action | Kind.Answer, 'blocks', '', ':：`'),
  [Zone.Observation]: rules(Kind.Standard, 0, 'blocks', '', ':：`'),
  [Zone.Answer]: rules(0, 0, 'none', '', '<'),
  [Zone.WrappedAnswer]: rules(0, 0, 'blocks', '', '<`'),
  [Zone.BeforeName]: rules(BY_NAME, Kind.Input | Kind.Answer, 'opensValue', true),
  [Zone.Name]: rules(BY_NAME, Kind.Input | Kind.Answer, 'blocks', '([{\n'),
  [Zone.NextToName]: rules(BY_NAME, Kind.Answer, 'blocks', true),
  [Zone.AfterName]: rules(IN_ACTION, Kind.Answer, 'blocks', '{'),
  [Zone.BeforeInput]: rules(IN_ACTION, 0, 'opensValue', true),
  [Zone.InputStart]: rules(IN_ACTION, 0, 'blocks', true),
  [Zone.PlainInput]: rules(IN_ACTION, 0, 'blocks', '', '\n`'),
  [Zone.Inside]: rules(IN_ACTION, 0, 'blocks', '})]', '\n})]'),
  [Zone.JsonAction]: rules(IN_ACTION, 0, 'blocks', `}]"',`),
  [Zone.InString]: rules(IN_ACTION, 0, 'blocks', '"\\', '\n"\\'),
};
