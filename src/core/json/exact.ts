import { parseJson } from './values.js';

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?/g;

/** A JSON number that a double would not spell as it was written, such as `1.10` or a 19-digit id. */
export class WrittenNumber {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }

  /** Undefined if a double would be another integer, or no finite number at all. */
  get value(): number | undefined {
    const value = Number(this.text);
    if (!Number.isFinite(value)) return undefined;
    const digits = /^(-?\d+)(\.0*)?$/.exec(this.text)?.[1];
    return digits && BigInt(digits) !== BigInt(value) ? undefined : value;
  }
}

/** Like `parseJson`, with a `WrittenNumber` wherever parsing would lose a number's spelling. */
export function parseExact(json: string): unknown {
  const plain = parseJson(json);
  if (plain === undefined) return undefined;
  let mark = '';
  const marked = json.replace(STRING_OR_NUMBER, (token) => {
    if (token.startsWith('"') || (token.length < 16 && String(Number(token)) === token)) return token;
    return `"${(mark ||= crypto.randomUUID())}${token}"`;
  });
  if (!mark) return plain;
  return JSON.parse(marked, (_key, value: unknown) =>
    typeof value === 'string' && value.startsWith(mark) ? new WrittenNumber(value.slice(mark.length)) : value,
  );
}

export function stringifyExact(value: unknown): string {
  let mark = '';
  const json = JSON.stringify(value, (_key, field: unknown) =>
    field instanceof WrittenNumber ? (mark ||= crypto.randomUUID()) + field.text : field,
  );
  return mark ? json.replace(new RegExp(`"${mark}([^"]*)"`, 'g'), '$1') : json;
}
