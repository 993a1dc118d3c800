import { Char } from '../common/chars.js';
import { parseJson } from '../common/json.js';

/** The string values that differ from one token's event to the next. */
const SLOT =
  /(?<="(?:content|text|delta|thinking|reasoning|reasoning_content|arguments|partial_json|obfuscation)": ?)"(?:[^"\\]|\\.)*"/;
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

/** False if the JSON differs from the template anywhere but in its slots. */
function fill({ fixed, slots }: Template, json: string): boolean {
  let start = 0;
  for (let index = 0; ; index++) {
    const open = start + fixed[index]!.length;
    if (json.slice(start, open) !== fixed[index]) return false;
    const slot = slots[index];
    if (!slot) return open === json.length;
    if (json.charCodeAt(open) !== Char.Quote) return false;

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
    const payload = parseJson(json);
    // At the 2nd, 4th, 8th… miss in a row, so that a stream that never repeats pays next to nothing.
    if (++misses > 1 && (misses & (misses - 1)) === 0 && payload !== undefined)
      template = templateOf(json) ?? template;
    return payload;
  };
}
