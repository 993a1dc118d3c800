import { CALL_KEYS, canName, roleOf, splitCall } from '../../json/call-keys.js';
import { parseExact, stringifyExact } from '../../json/exact.js';
import { tryRepair } from '../../json/repair.js';
import { type Spelling, STRICT } from '../../json/handler.js';
import { translateJson } from '../../json/translator.js';
import { isRecord, parseJson } from '../../json/values.js';
import type { Calls } from './calls.js';
import type { Opener, PastCall } from './family.js';
import { oneOf, regex } from './pattern.js';
import {
  attempt,
  attemptValue,
  Collector,
  directly,
  MALFORMED,
  optional,
  type Reading,
  required,
  restOfObject,
  skip,
  skipBrackets,
  value,
} from './read-requests.js';

const MAX_KEYS = 16;
/** How much text may be held back to see whether an unmarked object has a name after its arguments. */
const MAX_HELD = 4096;

/** A sloppy object as JSON, by the rule that repairs a native call's. */
function repaired(source: string): string {
  const json = source.startsWith('{') ? tryRepair(source) : undefined;
  if (json === undefined) throw MALFORMED;
  return json;
}

/** An object. It streams while it is sound, and from its first fault is held back to be repaired as a whole. */
export function* readObject(writer: Calls | Collector, spelling: Spelling = STRICT): Reading {
  const source = spelling.isStrict ? undefined : new Collector();
  if (yield* attemptValue(writer, spelling, { source })) return;
  const written = yield* restOfObject((source ?? writer).text);
  if (spelling.delimiters?.some((delimiter) => written.includes(delimiter))) throw MALFORMED;
  writer.rewrite(repaired(written));
}

/** An object, or a string that holds one. */
function* readArguments(writer: Calls | Collector): Reading {
  if ((yield* required(/(?=([{"']))/))[1] === '{') return yield* readObject(writer);
  const json = String(yield* readValue()).trim() || '{}';
  writer.write(json.startsWith('{') && translateJson(json, STRICT) !== undefined ? json : repaired(json));
}

function* readValue(): Reading<unknown> {
  const json = new Collector();
  yield* value(json, {});
  return json.text.startsWith('"') ? parseJson(json.text) : undefined;
}

/** A call whose name has been read, and whose arguments come next. */
export function* readNamedCall(calls: Calls, name: string): Reading {
  calls.open(name);
  yield* readArguments(calls);
  calls.ready();
}

/** Reads an object with a name and arguments, in either order. `open` counts its braces that have yet to close. */
function* readCallObject(calls: Calls, open: { braces: number }): Reading {
  const early = new Collector();
  let isNamed = false;
  let hasArguments = false;
  for (let keys = 0; keys < MAX_KEYS; keys++) {
    const [, quoted, key = quoted!] = yield* required(/(?:["'](\w+)["']|(\w+)["']?)\s*:/);
    const role = roleOf(key);
    if (role === 'wrapper' && !isNamed && (yield* optional(/\{/))) {
      open.braces++;
      continue;
    }
    if (role === 'arguments' && !hasArguments) {
      hasArguments = !(yield* optional(/null/));
      if (hasArguments) yield* readArguments(isNamed ? calls : early);
    } else if (canName(key) && !isNamed) {
      yield* required(/(?=[^\s,}])/);
      const name = yield* readValue();
      calls.open(typeof name === 'string' ? name.trim() : '');
      calls.write(early.take());
      isNamed = true;
    } else if (role === 'metadata') yield* readValue();
    else break;
    while (open.braces && (yield* required(/(,\s*)?\}|,(?=\s*[^\s}])/))[0] !== ',') open.braces--;
    if (open.braces) continue;
    if (!isNamed) break;
    if (!hasArguments) calls.write('{}');
    return calls.ready();
  }
  throw MALFORMED;
}

const BEFORE_OBJECT = /\s*[,;]?\s*(?=\{)/;
const CALL_KEY = oneOf(Object.values(CALL_KEYS).flat());
/** An object begins as a call if its first key is a call's, or if it comes to a call's arguments. */
const BEFORE_CALL = regex`\s*[,;]?\s*(?=\{(?:[\s"']*${CALL_KEY}[\s"':]|[^{}]*["']${oneOf(CALL_KEYS.arguments)}["']\s*:\s*\{))`;
const BEFORE_DATA = /(?=[\s,;]*\{\s*(?:["'][^"'\n]+["']|[\w\u0080-\uffff-]+)\s*:)/;

/** Unlike a further object of arguments, it has both a name and arguments. */
export const BEFORE_NAMED_OBJECT = regex`\s*[,;]?\s*(?=\{[\s"']*name[^{}]*["']${oneOf(CALL_KEYS.arguments)}["'])`;

/** Whether a further call comes next, whole or broken. A sound object with other keys is none, but more of the last. */
function* findNextCall(calls: Calls, isArray: boolean): Reading<boolean> {
  for (;;) {
    // Models often close one bracket too many.
    yield* skip(isArray ? '} \t\r\n' : '}');
    if (yield* directly(BEFORE_CALL)) return true;
    if (!(yield* directly(BEFORE_DATA))) return Boolean(yield* directly(BEFORE_OBJECT));
    if (!isArray) return false;
    calls.whole.withdrawLast();
    calls.giveUp();
    yield* required(/[\s,;]*\{/);
    if (!(yield* skipBrackets('{}', 1))) throw MALFORMED;
  }
}

/** Reads call objects for as long as they follow one another. A broken one is given up alone, if its end can be found. */
function* readCallList(calls: Calls, isArray: boolean): Reading {
  for (let hasNext = true; hasNext;) {
    const open = { braces: 1 };
    yield* required(/\{/);
    calls.begin(1);
    const isWhole = yield* attempt(readCallObject(calls, open));
    if (!isWhole) calls.giveUp();
    if (!isWhole && !(yield* skipBrackets('{}', open.braces))) throw MALFORMED;
    hasNext = yield* findNextCall(calls, isArray);
    // What is left of a marked call is dropped up to its closer.
    if (!isWhole && !hasNext && !calls.context.isUnmarked) throw MALFORMED;
  }
}

/** One call object, or several, in an array or not. */
export function* readCallObjects(calls: Calls): Reading {
  const isArray = Boolean(yield* optional(/\[/));
  yield* readCallList(calls, isArray);
  if (isArray) yield* optional(/,?\s*\]/);
}

/** The arguments came first, so only the whole object can show whether it is a call. */
function* readReversed(calls: Calls, name: RegExp, opening: string): Reading {
  const source = new Collector();
  const isWhole = yield* attemptValue(source, STRICT, { maxLength: MAX_HELD });
  const call = splitCall(isWhole ? parseExact(source.text) : undefined, (written) =>
    new RegExp(`^(?:${name.source})$`).test(written),
  );
  if (!call || !isRecord(call.args)) return calls.prose(opening + source.text);
  const isArray = opening.includes('[');
  if (call.otherKeys.length) calls.giveUp();
  else {
    calls.open(call.name);
    calls.write(stringifyExact(call.args));
    calls.ready();
  }
  if (yield* findNextCall(calls, isArray)) yield* readCallList(calls, isArray);
  if (isArray) yield* optional(/\]/);
  if (opening.includes('`')) yield* optional(/```/);
}

/** Call objects that stand in prose with no marker, perhaps in an array, a fence, or tags of the model's own choosing. */
export function unmarkedJson(name: RegExp): Opener[] {
  const tag = /tools?|function|function[_-]?calls?|tool_use|tool-?call|response|json|xml/;
  const envelope = /(?:"(?:id|type|tool_call_id)"\s*:\s*"[\w-]*"\s*,\s*){0,2}/;
  const named = regex`"(?:tool_)?name"\s*:\s*"${name}"\s*,\s*${envelope}`;
  const call = regex`\{\s*${envelope}(?:"function"\s*:\s*\{\s*)?${named}"(?:arguments|parameters|args)"\s*:\s*"?\{\s*["'“‘}\\]`;
  const closer = regex`<\/${tag}>`;
  return [true, false].flatMap((opensFence): Opener[] => {
    const fence = opensFence ? /```(?:json|xml)?\s*/ : /(?:)/;
    return [
      {
        marker: regex`${fence}(<${tag}>\s*)?(?=(?:\[\s*)?${call})`,
        isUnmarked: true,
        opensFence,
        *read(calls, [, isTagged]) {
          yield* readCallObjects(calls);
          if (isTagged) yield* optional(closer);
          if (opensFence) yield* optional(/```/);
        },
      },
      {
        marker: regex`${fence}(?:\[\s*)?(?=\{\s*"(?:arguments|parameters)"\s*:\s*\{)`,
        isUnmarked: true,
        opensFence,
        read: (calls, [opening]) => readReversed(calls, name, opening),
      },
    ];
  });
}

export function writeCallObject({ name, json }: PastCall, key = 'arguments'): string {
  return `{"name": ${JSON.stringify(name)}, "${key}": ${json}}`;
}
