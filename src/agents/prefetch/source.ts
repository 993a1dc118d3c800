/** Something in the conversation that a call's arguments may be copied from. */
export interface Source {
  /** Where it stood and what it looks like. This and the names of `fields` are learned, so neither holds a value. */
  kind: string;
  fields: Map<string, string>;
}

export const MAX_VALUE_LENGTH = 200;

export function sourceOfValue(kind: string, value: string): Source {
  return { kind, fields: new Map<string, string>().set('', value) };
}

/** A value as a field holds it, if it is short enough to be an argument. */
export function textOf(value: unknown): string | undefined {
  const text = typeof value === 'string' ? value : JSON.stringify(value);
  return text?.length <= MAX_VALUE_LENGTH ? text : undefined;
}

function shapeOfRun(run: string): string {
  if (/^\d+$/.test(run)) return '9';
  return /\p{Ll}/u.test(run) ? 'a' : 'A';
}

/** What values of one sort have in common: `ann_lee_12` is `a_a_9`, and `#A123` is `#A`. */
export function shapeOf(value: string): string {
  if (/\s/.test(value)) return 'text';
  if (/.@./.test(value)) return 'a@a';
  if (/^[\da-f-]{20,}$/i.test(value)) return 'hex';
  if (/^[\dA-Z]+$/.test(value)) return `${shapeOfRun(value)}*${Math.min(value.length, 12)}`;
  return value
    .replace(/[^\p{L}\p{N}_.#@$/:+-]+/gu, '')
    .replace(/[\p{L}\p{N}]+/gu, shapeOfRun)
    .slice(0, 8);
}

/** The words of a name, in the singular: `orderIds` and `order_id` give the same. */
export function stemsOf(name: string): string[] {
  const words = name.match(/\p{Lu}?\p{Ll}+|\p{Lu}+(?!\p{Ll})|[\p{L}\p{N}]+/gu) ?? [];
  return words.map((word) => word.toLowerCase().replace(/(?<=..)s$/, ''));
}
