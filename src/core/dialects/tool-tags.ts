import type { Dialect } from '../../protocol/step.js';
import type { Calls } from './engine/calls.js';
import { declaredBy } from './engine/declared.js';
import { dialectOf, type DialectOptions } from './engine/define.js';
import { ElementCall, type Elements, type TextWriter } from './engine/element-calls.js';
import type { Family, Opener, PastCall } from './engine/family.js';
import { readNamedCall } from './engine/json-calls.js';
import { oneOf, regex } from './engine/pattern.js';
import { rawValue } from './engine/prompt.js';
import { RawArguments } from './engine/raw-values.js';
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

// <f><a>x</a></f>, or <f>{"a": "x"}</f>, or <f a="x"/>

const TAG = /<(\/?)([^\s<>/=]+)>/;
const BEFORE_TAG = regex`(?=\s*${TAG})`;
const BEFORE_BODY = regex`(?=\s*(?:${TAG}|\{))`;
/** What is neither a key nor an object: a placeholder in braces, or a tag with attributes. */
const BEFORE_MARKUP = /(?=\s*(?:<\/?[^\s<>/=]*[\s<=]|<[^\s<>/=]+\/|\{\s*\w*[^\s\w"'“‘:}]|\{\s*\w+\}))/;
const BEFORE_TEXT = /(?=\s*[^\s<{])/;
const OBJECT_FENCE = /\s*```(?:json)?\s*(?=\{)/;
const BEFORE_OBJECT_FENCE = regex`(?=${OBJECT_FENCE})`;
/** Its value holds nothing that could be an entity or an escape. */
const ATTRIBUTE = /\s+([\w-]+)=(?:"([^"<>&\\]*)"|'([^'<>&\\]*)')/g;
const ATTRIBUTES = regex`^${ATTRIBUTE}*\s*\/?>`;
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

/** Whether a sentence goes on from the tag: after its end, or after its opener if it does not end on this line. */
function isInSentence(line: string, name: string): boolean {
  const closer = `</${name}>`;
  const openerEnd = line.indexOf('>') + 1;
  if (openerEnd === 0) return false;
  if (line[openerEnd - 2] === '/') return /^\s*[^\s<]/.test(line.slice(openerEnd));
  const end = line.indexOf(closer);
  return end < 0
    ? /^\s+[^\s<{`]/.test(line.slice(openerEnd))
    : /^\s*[^\s<]/.test(line.slice(end + closer.length));
}

/** The line after the tag's name, if the tag stands where a call would: not in a sentence, a list, a quotation or indented code. */
function* lineOfCall(calls: Calls, name: string): Reading<string | undefined> {
  const { last, indent } = calls.proseEnd;
  const beginsLine = indent !== undefined;
  if (beginsLine ? /^ {4}|\t/.test(indent) : !'.!?:。！？：'.includes(last)) return undefined;
  const line = yield* peekLine(MAX_LINE_LENGTH);
  if (line.trim() === '>') return line;
  return !isInSentence(line, name) && (beginsLine || !':：'.includes(last)) ? line : undefined;
}

/** Drops the rest of a call that has been given up. */
function* skipCall(name: string): Reading {
  for (let tag; (tag = yield* textUntil(TAG, DISCARD)) && tag[0] !== `</${name}>`;);
}

function* readArguments(calls: Calls, name: string): Reading {
  const isFenced = yield* directly(OBJECT_FENCE);
  if (!(yield* optional(/(?=\{)/))) return yield* new ElementCall(calls, ELEMENTS, name).read(name);
  yield* readNamedCall(calls, name);
  if (yield* hasMoreArguments()) return;
  if (isFenced) yield* directly(/\s*```/);
  const [, slash, closed] = (yield* directly(BEFORE_TAG)) ?? [];
  if (slash && closed === name) yield* optional(TAG);
  else if (declaredBy(calls.toolNamed(name)).has(closed ?? '')) {
    calls.whole.withdrawLast();
    throw MALFORMED;
  }
}

/** Reads from after `<name>`. */
function* readBody(calls: Calls, name: string): Reading {
  const opener = `<${name}>`;
  if (yield* directly(BEFORE_MARKUP)) return calls.prose(opener);
  const isText = !(yield* directly(BEFORE_OBJECT_FENCE)) && (yield* directly(BEFORE_TEXT));
  const body = yield* directly(BEFORE_BODY);
  // With no body, the reply has ended. Only at a line's start is that a call that was cut off.
  if (!(yield* directly(/(?=\s*\S)/)) && calls.proseEnd.indent === undefined) return calls.prose(opener);
  const [, slash, key] = body ?? [];
  const keys = declaredBy(calls.toolNamed(name));
  if (slash && key !== name) return calls.prose(opener);
  // It may be a page's own markup, or a call with a wrong key or none. The model can say which.
  if (isText || (!slash && key !== undefined && keys.size > 0 && !keys.has(key)))
    calls.giveUp('stray_markup');
  else if (yield* attempt(readArguments(calls, name))) return;
  else calls.giveUp();
  yield* skipCall(name);
}

/** Reads from after `<name`. The call is sure only if each attribute is plainly a parameter, and there is no body. */
function* readAttributes(calls: Calls, name: string, line: string): Reading {
  const source = ATTRIBUTES.exec(line)?.[0];
  const attributes = [...(source ?? '').matchAll(ATTRIBUTE)];
  const isEmpty =
    (yield* textUntil(/\/?>/, DISCARD, /[/>]/g))?.[0] === '/>' || (yield* optional(oneOf([`</${name}>`])));
  const declared = declaredBy(calls.toolNamed(name));
  const keys = new Set(attributes.map(([, key]) => key!).filter((key) => declared.has(key)));
  if (!source || !isEmpty || keys.size < attributes.length) {
    calls.giveUp('stray_markup');
    if (!isEmpty) yield* skipCall(name);
    return;
  }
  const args = new RawArguments(calls, name);
  for (const [, key, doubleQuoted, text = doubleQuoted!] of attributes) {
    args.open(key!);
    args.write(text);
    args.close();
  }
  args.end();
  calls.ready();
}

function* readCall(calls: Calls, [opener, name = '']: RegExpExecArray): Reading {
  const line = yield* lineOfCall(calls, name);
  if (line === undefined) calls.prose(opener);
  else if (yield* directly(/>/)) yield* readBody(calls, name);
  else yield* readAttributes(calls, name, line);
}

/** Documents are full of tags in fences, so there a tag is a call only if the reply has said nothing before the fence. */
function* readFencedCall(calls: Calls, marker: RegExpExecArray): Reading {
  if (['```', '```xml'].includes(calls.proseText)) yield* readCall(calls, marker);
  else calls.prose(marker[0]);
}

function openersOf(name: RegExp): Opener[] {
  const marker = regex`<(${name})(?=>| *\/>| +[\w-]+=)`;
  return [
    { marker, isUnmarked: true, isOutsideCode: true, read: readCall },
    { marker, isUnmarked: true, isInFence: true, read: readFencedCall },
  ];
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
  unmarked: openersOf,
  advice:
    'Name the outer tag after the tool, and each inner tag after a parameter. Write a list or an object as JSON. Begin a call on a new line, and not in a code block.',
  writeCalls: (calls) => calls.map(writeCall).join('\n'),
};

/** A tag named after the tool, as Cline and Roo Code prompt for. It reads only the names in `tools`. */
export function toolTags(options?: DialectOptions): Dialect {
  return dialectOf([TOOL_TAGS, HERMES], options);
}
