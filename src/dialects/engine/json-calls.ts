import { parseExact, stringifyExact } from '../../json/exact.js';
import { translateJson } from '../../json/translator.js';
import { isRecord, parseJson } from '../../json/values.js';
import type { Calls } from './calls.js';
import type { Opener, PastCall } from './family.js';
import { regex } from './pattern.js';
import {
  attemptValue,
  Collector,
  directly,
  MALFORMED,
  optional,
  type Reading,
  required,
  value,
  type Writer,
} from './wants.js';

const ARGUMENT_KEYS = ['arguments', 'parameters', 'args'];
/** Keys that say nothing of what to do. Any other, with no arguments beside it, would be an argument lost. */
const ENVELOPE_KEYS = ['id', 'type', 'index'];
const MAX_KEYS = 16;
/** How much text may be held back to see whether an unmarked object has a name after its arguments. */
const MAX_HELD = 4096;
const STRICT = { isStrict: true };

/** An object as the open call's input. It must be JSON, unless it is single-quoted, as some small models write it. */
function* readArguments(writer: Writer): Reading {
  const [, first] = yield* required(/(?=\{\s*([^\s])|\{\s{64}|")/);
  if (first !== undefined || !(yield* directly(/(?=")/)))
    return yield* value(writer, first === "'" ? {} : STRICT);
  const json = String(yield* readValue()).trim() || '{}';
  if (!json.startsWith('{') || translateJson(json, STRICT) === undefined) throw MALFORMED;
  writer.write(json);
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

/** An object with a name and arguments, in either order. */
function* readCallObject(calls: Calls): Reading {
  yield* required(/\{/);
  const early = new Collector();
  let isNamed = false;
  let hasArguments = false;
  let hasOthers = false;
  for (let keys = 0; keys < MAX_KEYS; keys++) {
    const [, key = ''] = yield* required(/["']([^"']*)["']\s*:/);
    if (ARGUMENT_KEYS.includes(key) && !hasArguments) {
      hasArguments = !(yield* optional(/null/));
      if (hasArguments) yield* readArguments(isNamed ? calls : early);
    } else if (key === 'name' && !isNamed) {
      const name = yield* readValue();
      calls.open(typeof name === 'string' ? name.trim() : '');
      calls.write(early.take());
      isNamed = true;
    } else {
      hasOthers ||= !ENVELOPE_KEYS.includes(key);
      yield* readValue();
    }
    if ((yield* required(/[,}]/))[0] === ',') continue;
    if (!isNamed || (hasOthers && !hasArguments)) break;
    if (!hasArguments) calls.write('{}');
    return calls.ready();
  }
  throw MALFORMED;
}

const NEXT_CALL = /(?=\{\s*["'](name|arguments|parameters)["'])/;

/** One call object, or several, in an array or not. Outside an array, a further one must begin as `next` says. */
export function* readCallObjects(calls: Calls, next = NEXT_CALL): Reading {
  const isArray = yield* optional(/\[/);
  const separator = isArray ? /,?\s*(?=\{)/ : regex`[,;]?\s*${next}`;
  do {
    yield* readCallObject(calls);
    // Models often close one bracket too many.
    while (yield* directly(/\}/));
  } while (yield* optional(separator));
  if (isArray) yield* optional(/\]/);
  yield* directly(/[\];]/);
}

/** The arguments came first, so only the whole object can show whether it is a call. */
function* readReversed(calls: Calls, name: RegExp, opening: string): Reading {
  const source = new Collector();
  const isWhole = yield* attemptValue(source, STRICT, MAX_HELD);
  const object = isWhole ? parseExact(source.text) : undefined;
  const { name: written, arguments: args, parameters = args } = isRecord(object) ? object : {};
  const isCall =
    typeof written === 'string' && new RegExp(`^(?:${name.source})$`).test(written) && isRecord(parameters);
  if (!isCall) return calls.prose(opening + source.text);
  calls.open(written);
  calls.write(stringifyExact(parameters));
  calls.ready();
  if (opening.includes('[') && (yield* optional(/,\s*(?=\{)/))) yield* readCallObjects(calls);
  if (opening.includes('[')) yield* optional(/\]/);
  if (opening.includes('`')) yield* optional(/```/);
}

/** Call objects that stand in prose with no marker, perhaps in an array or a fence. */
export function unmarkedJson(name: RegExp): Opener[] {
  const fence = /(```(?:json)?\s*)?/;
  const envelope = /(?:"(?:id|type)"\s*:\s*"[\w-]*"\s*,\s*){0,2}/;
  const call = regex`\{\s*${envelope}"name"\s*:\s*"${name}"\s*,\s*${envelope}"(?:arguments|parameters)"\s*:\s*"?\{\s*["}\\]`;
  const next = regex`(?=${call})`;
  return [
    {
      marker: regex`${fence}(?=(?:\[\s*)?${call})`,
      isUnmarked: true,
      *read(calls, [, isFenced]) {
        yield* readCallObjects(calls, next);
        if (isFenced) yield* optional(/```/);
      },
    },
    {
      marker: regex`${fence}(?:\[\s*)?(?=\{\s*"(?:arguments|parameters)"\s*:\s*\{)`,
      isUnmarked: true,
      read: (calls, [opening]) => readReversed(calls, name, opening),
    },
  ];
}

export function writeCallObject({ name, json }: PastCall, key = 'arguments'): string {
  return `{"name": ${JSON.stringify(name)}, "${key}": ${json}}`;
}
