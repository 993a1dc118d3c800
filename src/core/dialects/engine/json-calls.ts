import { ARGUMENT_KEYS, NAME_KEYS } from '../../json/call-keys.js';
import { parseExact, stringifyExact } from '../../json/exact.js';
import { tryRepair } from '../../json/repair.js';
import { type Spelling, translateJson } from '../../json/translator.js';
import { isRecord, parseJson } from '../../json/values.js';
import type { Calls } from './calls.js';
import type { Opener, PastCall } from './family.js';
import { oneOf, regex } from './pattern.js';
import {
  attemptValue,
  Collector,
  MALFORMED,
  optional,
  type Reading,
  required,
  restOfObject,
  skip,
  value,
} from './wants.js';

/** Keys that say nothing of what to do. Any other beside the name and the arguments would be an argument lost. */
export const ENVELOPE_KEYS = ['id', 'type', 'index', 'tool_call_id', 'call_id', 'thought'];
/** These hold the name, or the call itself, as in a copy of a provider's own envelope. */
const WRAPPER_KEYS = ['function', 'function_call', 'tool_call'];
const MAX_KEYS = 16;
/** How much text may be held back to see whether an unmarked object has a name after its arguments. */
const MAX_HELD = 4096;
const STRICT = { isStrict: true };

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

/** An object with a name and arguments, in either order. */
function* readCallObject(calls: Calls): Reading {
  yield* required(/\{/);
  calls.begin(1);
  const early = new Collector();
  let isNamed = false;
  let hasArguments = false;
  let depth = 1;
  for (let keys = 0; keys < MAX_KEYS; keys++) {
    const [, key = ''] = yield* required(/["']?(\w+)["']?\s*:/);
    if (WRAPPER_KEYS.includes(key) && (yield* optional(/\{/))) {
      depth++;
      continue;
    }
    if (ARGUMENT_KEYS.includes(key) && !hasArguments) {
      hasArguments = !(yield* optional(/null/));
      if (hasArguments) yield* readArguments(isNamed ? calls : early);
    } else if ((NAME_KEYS.includes(key) || WRAPPER_KEYS.includes(key)) && !isNamed) {
      const name = yield* readValue();
      calls.open(typeof name === 'string' ? name.trim() : '');
      calls.write(early.take());
      isNamed = true;
    } else if (ENVELOPE_KEYS.includes(key)) yield* readValue();
    else break;
    while (depth && (yield* required(/(,\s*)?\}|,(?=\s*[^\s}])/))[0] !== ',') depth--;
    if (depth) continue;
    if (!isNamed) break;
    if (!hasArguments) calls.write('{}');
    return calls.ready();
  }
  throw MALFORMED;
}

const NEXT_CALL = regex`[,;]?\s*(?=\{\s*["']${oneOf([...NAME_KEYS, ...ARGUMENT_KEYS, ...WRAPPER_KEYS, ...ENVELOPE_KEYS])}["'])`;

/** One call object, or several, in an array or not. Outside an array, a further one must begin as `next` says. */
export function* readCallObjects(calls: Calls, next = NEXT_CALL): Reading {
  const isArray = yield* optional(/\[/);
  const separator = isArray ? /,?\s*(?=\{)/ : next;
  do {
    yield* readCallObject(calls);
    // Models often close one bracket too many.
    yield* skip('}');
  } while (yield* optional(separator));
  if (isArray) yield* optional(/,?\s*\]/);
}

/** The arguments came first, so only the whole object can show whether it is a call. */
function* readReversed(calls: Calls, name: RegExp, opening: string): Reading {
  const source = new Collector();
  const isWhole = yield* attemptValue(source, STRICT, { maxLength: MAX_HELD });
  const object = isWhole ? parseExact(source.text) : undefined;
  const { name: written, arguments: args, parameters = args, ...others } = isRecord(object) ? object : {};
  const isCall =
    typeof written === 'string' && new RegExp(`^(?:${name.source})$`).test(written) && isRecord(parameters);
  if (!isCall) return calls.prose(opening + source.text);
  if (Object.keys(others).some((key) => !ENVELOPE_KEYS.includes(key))) throw MALFORMED;
  calls.open(written);
  calls.write(stringifyExact(parameters));
  calls.ready();
  if (opening.includes('[') && (yield* optional(/,\s*(?=\{)/))) yield* readCallObjects(calls);
  if (opening.includes('[')) yield* optional(/\]/);
  if (opening.includes('`')) yield* optional(/```/);
}

/** Call objects that stand in prose with no marker, perhaps in an array, a fence, or tags of the model's own choosing. */
export function unmarkedJson(name: RegExp): Opener[] {
  const tag = /tools?|function|function[_-]?calls?|tool_use|tool-?call|response|json|xml/;
  const envelope = /(?:"(?:id|type|tool_call_id)"\s*:\s*"[\w-]*"\s*,\s*){0,2}/;
  const named = regex`"(?:tool_)?name"\s*:\s*"${name}"\s*,\s*${envelope}`;
  const call = regex`\{\s*${envelope}(?:"function"\s*:\s*\{\s*)?${named}"(?:arguments|parameters|args)"\s*:\s*"?\{\s*["'}\\]`;
  const next = regex`[,;]?\s*(?=${call})`;
  const closer = regex`<\/${tag}>`;
  return [true, false].flatMap((opensFence): Opener[] => {
    const fence = opensFence ? /```(?:json|xml)?\s*/ : /(?:)/;
    return [
      {
        marker: regex`${fence}(<${tag}>\s*)?(?=(?:\[\s*)?${call})`,
        isUnmarked: true,
        opensFence,
        *read(calls, [, isTagged]) {
          yield* readCallObjects(calls, next);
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
