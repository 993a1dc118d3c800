import { Char } from '../../../common/chars.js';
import { parseExact } from '../../../core/json/exact.js';
import { parseJson } from '../../../core/json/values.js';
import { holdsArguments } from './framing.js';

/** The values that differ from one token's event to the next: strings, and counters. */
const SLOT =
  /(?<="(?:content|text|delta|thinking|reasoning|reasoning_content|arguments|partial_json|obfuscation|created_at)": ?)"(?:[^"\\]|\\.)*"|(?<=[{,] ?"(?:sequence_number|candidatesTokenCount|totalTokenCount)": ?)\d+(?=[,}])/;
const MAX_DIGITS = 15;
const MARK = '\0';
const MAX_TEMPLATE_LENGTH = 2000;

interface Template {
  payload: unknown;
  /** The JSON around the slots. */
  fixed: string[];
  slots: { holder: Record<string, unknown>; key: string }[];
}

function templateOf(json: string): Template | undefined {
  if (json.length > MAX_TEMPLATE_LENGTH || json.includes('\\u0000')) return undefined;
  const fixed = json.split(SLOT);
  const marked = fixed.reduce((text, part, index) => `${text}${JSON.stringify(MARK + (index - 1))}${part}`);
  const slots: Template['slots'] = [];
  let found = 0;
  const payload: unknown = JSON.parse(marked, function (this: Record<string, unknown>, key, value: unknown) {
    if (typeof value === 'string' && value.startsWith(MARK)) {
      slots[Number(value.slice(1))] = { holder: this, key };
      found++;
    }
    return value;
  });
  // A key that comes twice loses a slot.
  return found > 0 && found === fixed.length - 1 ? { payload, fixed, slots } : undefined;
}

/** Gives the position after the counter, or `from` if there is none. */
function fillCounter({ holder, key }: Template['slots'][number], json: string, from: number): number {
  let end = from;
  let value = 0;
  for (let code; (code = json.charCodeAt(end)) >= Char.Zero && code <= Char.Nine; end++)
    value = value * 10 + code - Char.Zero;
  holder[key] = value;
  return end - from > MAX_DIGITS || (end - from > 1 && json.charCodeAt(from) === Char.Zero) ? from : end;
}

/** False if the JSON differs from the template anywhere but in its slots. */
function fill({ fixed, slots }: Template, json: string): boolean {
  let start = 0;
  for (let index = 0; ; index++) {
    const open = start + fixed[index]!.length;
    if (json.slice(start, open) !== fixed[index]) return false;
    const slot = slots[index];
    if (!slot) return open === json.length;
    if (json.charCodeAt(open) !== Char.Quote) {
      start = fillCounter(slot, json, open);
      if (start === open) return false;
      continue;
    }

    let close = open + 1;
    let isPlain = true;
    for (let code; close < json.length && (code = json.charCodeAt(close)) !== Char.Quote; close++) {
      if (code === Char.Backslash) close++;
      if (code === Char.Backslash || code < Char.Space) isPlain = false;
    }
    const value = isPlain ? json.slice(open + 1, close) : parseJson(json.slice(open, close + 1));
    if (value === undefined) return false;
    slot.holder[slot.key] = value;
    start = close + 1;
  }
}

/**
 * `parseJson` for a stream's events. Most repeat the one before except for a token, and parsing that envelope
 * again is most of a stream's cost. A payload is valid only until the next call, which may reuse it.
 */
export function repeatedJsonParser(): (json: string) => unknown {
  let template: Template | undefined;
  let misses = 0;
  return (json) => {
    if (template && fill(template, json)) {
      misses = 0;
      return template.payload;
    }
    if (holdsArguments(json)) return parseExact(json);
    const payload = parseJson(json);
    // At the 2nd, 4th, 8th… miss in a row, so that a stream that never repeats pays next to nothing.
    if (++misses > 1 && (misses & (misses - 1)) === 0 && payload !== undefined)
      template = templateOf(json) ?? template;
    return payload;
  };
}
