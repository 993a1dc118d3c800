import { WrittenNumber } from '../json/exact.js';
import { isRecord } from '../json/values.js';
import type { Dialect } from '../../protocol/step.js';
import type { Calls } from './engine/calls.js';
import { dialectOf, type DialectOptions } from './engine/define.js';
import { ElementCall, type Elements, type TextWriter } from './engine/element-calls.js';
import type { Family, PastCall } from './engine/family.js';
import { oneOf, regex } from './engine/pattern.js';
import { rawValue } from './engine/prompt.js';
import { MALFORMED, type Reading, textUntil, type Writer } from './engine/read-requests.js';
import { HERMES } from './hermes.js';
import { INVOKE } from './invoke.js';

// <tool_call><invoke name="f"><a>x</a><list><item>1</item></list></invoke></tool_call>, with this token before each tag:
const TOKEN = ']<]minimax[>[';

const TAG_START = regex`${oneOf([TOKEN])}\s*<`;
const TAG = regex`${TAG_START}(\/?)([^<>\n]+)>`;
const CALL = regex`${TAG_START}invoke name=["']?([^"'<>\n]+)["']?\s*>`;
/** The model sometimes leaves the token out before a closer. The tag after it then shows that it was one. */
const TEXT_END = regex`${TAG}|<\/([^<>\n]+)>(?=\s*${TAG})`;

/** The token's first character must not be streamed as a value's text. */
function watchingForToken(writer: Writer): Writer {
  const flow = { skim: (token: string) => (token.includes(']') ? undefined : writer.flow?.skim(token)) };
  return { write: (text) => writer.write(text), flow };
}

function* readText(writer: TextWriter, key: string): Reading {
  for (;;) {
    const match = yield* textUntil(TEXT_END, watchingForToken(writer), /[<\]]/g);
    const [tag, slash, name, bareName, nextSlash, nextName] = match ?? [];
    if (slash && name === key) return;
    if (bareName === undefined) throw MALFORMED;
    if (bareName === key && !(nextSlash && nextName === key)) return;
    writer.write(tag!);
  }
}

const ELEMENTS: Elements = { tag: TAG, tagStart: TAG_START, hasOwnTags: true, readText };

function readCall(calls: Calls, [, name = '']: RegExpExecArray): Reading {
  return new ElementCall(calls, ELEMENTS, name.trim()).read('invoke');
}

function writeElements(value: unknown): string {
  if (Array.isArray(value)) return value.map((item: unknown) => writeElements({ item })).join('');
  if (!isRecord(value) || value instanceof WrittenNumber) return rawValue(value);
  return Object.entries(value)
    .map(([key, inner]) => `${TOKEN}<${key}>${writeElements(inner)}${TOKEN}</${key}>`)
    .join('');
}

function writeCall({ name, args }: PastCall): string {
  return `${TOKEN}<invoke name="${name}">${writeElements(args)}${TOKEN}</invoke>\n`;
}

export const MINIMAX: Family = {
  name: 'minimax',
  openers: [{ marker: regex`(?:${TAG_START}tool_call>\s*)?${CALL}`, read: readCall }],
  markers: regex`${TAG_START}(?:tool_call>|invoke[ >])`,
  parts: TAG_START,
  closers: regex`${TAG_START}\/(?:tool_call|invoke)>|<\/tool_call>`,
  // Before a call in JSON, Hermes's opener takes over.
  noise: regex`${oneOf([TOKEN])}(?=\s*[^\s<]|<tool_call>\s*\{)`,
  writeCalls: (calls) => `${TOKEN}<tool_call>\n${calls.map(writeCall).join('')}${TOKEN}</tool_call>`,
};

/** MiniMax M3. */
export function minimax(options?: DialectOptions): Dialect {
  return dialectOf([MINIMAX, INVOKE, HERMES], options);
}
