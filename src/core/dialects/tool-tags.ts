import type { Dialect } from '../../protocol/step.js';
import type { Calls } from './engine/calls.js';
import { declaredBy } from './engine/declared.js';
import { dialectOf, type DialectOptions } from './engine/define.js';
import { ElementCall, type Elements, type TextWriter } from './engine/element-calls.js';
import type { Family, PastCall } from './engine/family.js';
import { readNamedCall } from './engine/json-calls.js';
import { regex } from './engine/pattern.js';
import { rawValue } from './engine/prompt.js';
import {
  attempt,
  directly,
  hasMoreArguments,
  MALFORMED,
  optional,
  peekLine,
  type Reading,
  textUntil,
} from './engine/read-requests.js';
import { HERMES } from './hermes.js';

// <f><a>x</a></f>, or <f>{"a": "x"}</f>

const TAG = /<(\/?)([^\s<>/=]+)>/;
const BEFORE_TAG = regex`(?=\s*${TAG})`;
const BEFORE_BODY = regex`(?=\s*(?:${TAG}|\{))`;
/** What is neither a key nor an object: a word, a placeholder in braces, or a tag with attributes. */
const BEFORE_TEXT = /(?=\s*(?:[^\s<{]|<\/?[^\s<>/=]*[\s<=]|<[^\s<>/=]+\/|\{\s*\w*[^\s\w"'“‘:}]|\{\s*\w+\}))/;
const LINE_BREAK = /\r?\n/;
/** How far along its line a call is followed, to see whether a sentence goes on after it. */
const MAX_LINE_LENGTH = 256;
const DISCARD = { write(): void {} };

/** A value may hold any tags, its own too. It ends at its own closer, if the next key or its parent's closer follows. */
function* readText(writer: TextWriter, key: string, parent: string): Reading {
  let [openKeys, openParents, hasStrayCloser] = [0, 0, false];
  yield* directly(LINE_BREAK);
  for (let match; (match = yield* textUntil(TAG, writer));) {
    const [tag, slash, name] = match;
    const lineBreak = writer.takeLineBreak();
    if (name === key && slash) {
      const [, nextSlash, next] = (yield* directly(BEFORE_TAG)) ?? [];
      if (nextSlash ? next === parent && !openParents : next && !openKeys) return;
      // A doubled closer could as well be the value's last line.
      if (nextSlash && next === key && !openKeys) break;
      hasStrayCloser ||= !openKeys;
      openKeys -= Number(openKeys > 0);
    } else if (name === key) {
      // The key is being given again, after text that belongs to no key.
      if (hasStrayCloser) break;
      openKeys++;
    } else if (name === parent && slash) openParents -= Number(openParents > 0);
    else if (name === parent && (yield* directly(BEFORE_BODY))) openParents++;
    writer.write(lineBreak + tag);
  }
  throw MALFORMED;
}

const ELEMENTS: Elements = { tag: TAG, tagStart: /</, readText };

/** Whether the opener stands where a call would, and not in a sentence, a list, a quotation or indented code. */
function* standsAlone(calls: Calls, name: string): Reading<boolean> {
  const { last, indent } = calls.proseEnd;
  const beginsLine = indent !== undefined;
  if (beginsLine ? /^ {4}|\t/.test(indent) : !'.!?:。！？：'.includes(last)) return false;
  const line = yield* peekLine(MAX_LINE_LENGTH);
  if (!line.trim()) return true;
  const end = line.indexOf(`</${name}>`);
  const isInSentence = end >= 0 && /^\s*[^\s<]/.test(line.slice(end + name.length + 3));
  return !isInSentence && (beginsLine || !':：'.includes(last));
}

function* readBody(calls: Calls, name: string): Reading {
  if (!(yield* optional(/(?=\{)/))) return yield* new ElementCall(calls, ELEMENTS, name).read(name);
  yield* readNamedCall(calls, name);
  if (yield* hasMoreArguments()) return;
  const [, slash, closed] = (yield* directly(BEFORE_TAG)) ?? [];
  if (slash && closed === name) yield* optional(TAG);
  else if (declaredBy(calls.toolNamed(name)).has(closed ?? '')) {
    calls.whole.withdrawLast();
    throw MALFORMED;
  }
}

function* readCall(calls: Calls, [opener, name = '']: RegExpExecArray): Reading {
  if (!(yield* standsAlone(calls, name)) || (yield* directly(BEFORE_TEXT))) return calls.prose(opener);
  const body = yield* directly(BEFORE_BODY);
  // With no body, the reply has ended. Only at a line's start is that a call that was cut off.
  if (!body && calls.proseEnd.indent === undefined) return calls.prose(opener);
  const [, slash, key] = body ?? [];
  const keys = declaredBy(calls.toolNamed(name));
  if (slash && key !== name) return calls.prose(opener);
  // It may be a page's own markup, or a call with a wrong key. The model can say which.
  if (!slash && key !== undefined && keys.size > 0 && !keys.has(key)) calls.giveUp('stray_markup');
  else if (yield* attempt(readBody(calls, name))) return;
  else calls.giveUp();
  for (let tag; (tag = yield* textUntil(TAG, DISCARD)) && tag[0] !== `</${name}>`;);
}

function writeCall({ name, args, json }: PastCall): string {
  const entries = Object.entries(args).map(([key, field]) => [key, rawValue(field)] as const);
  const fitsTags = entries.every(([key, text]) => /^[^\s<>/=]+$/.test(key) && !text.includes(`</${key}>`));
  const elements = entries.map(
    ([key, text]) => `<${key}>${text.includes('\n') ? `\n${text}\n` : text}</${key}>\n`,
  );
  return `<${name}>\n${fitsTags ? elements.join('') : `${json}\n`}</${name}>`;
}

export const TOOL_TAGS: Family = {
  name: 'tool-tags',
  openers: [],
  unmarked: (name) => [{ marker: regex`<(${name})>`, isUnmarked: true, isOutsideCode: true, read: readCall }],
  advice:
    'Name the outer tag after the tool, and each inner tag after a parameter. Write a list or an object as JSON. Begin a call on a new line, and not in a code block.',
  writeCalls: (calls) => calls.map(writeCall).join('\n'),
};

/** A tag named after the tool, as Cline and Roo Code prompt for. It reads only the names in `tools`. */
export function toolTags(options?: DialectOptions): Dialect {
  return dialectOf([TOOL_TAGS, HERMES], options);
}
