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
  /** The rest of the line on which a value has closed. */
  AfterValue,
  /** Prose after that, while it could still show that the value closed too soon. */
  TrailingText,
  BeforeName,
  Name,
  /** Only white space has come since the name's line. */
  NextToName,
  AfterName,
  BeforeInput,
  /** An input's first characters, which have yet to show whether it has an end of its own. */
  InputStart,
  /** A plain input's first line, outside quotes and within them. */
  InputLine,
  QuotedLine,
  PlainInput,
  /** After an array that is the whole input only if its line ends here. */
  AfterArray,
  /** The text after `Action: name:`, which is the input unless a labelled one follows. */
  AfterColon,
  /** Between an input's brackets. */
  Inside,
  /** Between the braces of a JSON action. */
  JsonAction,
  /** After a quote that may close a JSON action's input. */
  AfterQuote,
  /** Inside, and in a double-quoted string, where only a quote that is not escaped concerns the reader. */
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
  /** A `Closer`, or in reasoning 1 more than the index of its tag. */
  CloserShift = 13,
}

/** A mark that ends something in mid-line. From 3 up, it is a fence of that many backticks. */
export const enum Closer {
  None,
  Bold,
}

/** Where a zone pauses, if not at a list of characters. */
export const enum Pauses {
  Visible,
  VisibleOrLineFeed,
}

export interface Rules {
  /** The labels that count at the start of a line, and within one. `Remnant` within a line is an end token. */
  line: number;
  inline: number;
  fences: 'none' | 'blocks' | 'opensValue';
  /** After these characters the reader may be in another zone. */
  pauses: string | Pauses;
  /** Every mark holds one of these, so text far from them can be skipped. With none, it cannot. */
  triggers: string;
}

function rules(
  line: number,
  inline: number,
  fences: Rules['fences'],
  pauses: Rules['pauses'],
  triggers = '',
): Rules {
  return { line, inline, fences, pauses, triggers };
}

const IN_PROSE = Kind.Action | Kind.Answer | Kind.Remnant;
const IN_ACTION = Kind.Standard | Kind.Remnant;
const BY_NAME = IN_ACTION | Kind.ShortInput;
const ON_NAME_LINE = Kind.Input | Kind.Answer | Kind.Remnant;
const ON_INPUT_LINE = Kind.Observation | Kind.Remnant;

export const ZONES: Record<Zone, Rules> = {
  [Zone.Reasoning]: rules(0, 0, 'none', ''),
  [Zone.Prose]: rules(Kind.Standard, IN_PROSE, 'blocks', '', ':：`<#'),
  [Zone.Observation]: rules(Kind.Standard, 0, 'blocks', '', ':：`#'),
  [Zone.Answer]: rules(0, Kind.Remnant, 'none', '', '<'),
  [Zone.WrappedAnswer]: rules(0, Kind.Remnant, 'blocks', '', '<`'),
  [Zone.AfterValue]: rules(Kind.Standard, IN_PROSE | Kind.Observation, 'blocks', Pauses.VisibleOrLineFeed),
  [Zone.TrailingText]: rules(Kind.Standard, IN_PROSE | Kind.Observation, 'blocks', '})]\n'),
  [Zone.BeforeName]: rules(BY_NAME, ON_NAME_LINE, 'opensValue', Pauses.Visible),
  [Zone.Name]: rules(BY_NAME, ON_NAME_LINE, 'blocks', '([{:：\n'),
  [Zone.NextToName]: rules(BY_NAME, Kind.Answer | Kind.Remnant, 'blocks', Pauses.Visible),
  [Zone.AfterName]: rules(IN_ACTION, Kind.Answer, 'blocks', '{'),
  [Zone.BeforeInput]: rules(IN_ACTION, Kind.Remnant, 'opensValue', Pauses.Visible),
  [Zone.InputStart]: rules(IN_ACTION, Kind.Remnant, 'blocks', Pauses.Visible),
  [Zone.InputLine]: rules(IN_ACTION, ON_INPUT_LINE, 'blocks', `"'\n`),
  [Zone.QuotedLine]: rules(IN_ACTION, Kind.Remnant, 'blocks', `"'\n`),
  [Zone.PlainInput]: rules(IN_ACTION, Kind.Remnant, 'blocks', '', '\n`<'),
  [Zone.AfterArray]: rules(IN_ACTION, ON_INPUT_LINE, 'blocks', Pauses.VisibleOrLineFeed),
  [Zone.AfterColon]: rules(IN_ACTION, Kind.Remnant, 'blocks', '', '\n`<'),
  [Zone.Inside]: rules(IN_ACTION, 0, 'blocks', '})]', '\n})]\\'),
  [Zone.JsonAction]: rules(IN_ACTION, 0, 'blocks', `}]"',`),
  [Zone.AfterQuote]: rules(IN_ACTION, 0, 'blocks', Pauses.Visible),
  [Zone.InString]: rules(IN_ACTION, 0, 'blocks', '"', '"\n\\'),
};
