import type { StandardSchemaV1 } from '@standard-schema/spec';
import { parseExact } from '../../json/exact.js';
import { tryRepair } from '../../json/repair.js';
import { MAX_DEPTH } from '../../json/handler.js';
import { type Shape, Type, typeOf } from '../../json/shape.js';
import { isPlainObject, mapValues } from '../../json/values.js';
import { describeIssues, type Validating } from '../validation.js';
import { findLostKey, hasOnlyStrays, holdsFields, isBlank, wrapsFields } from './losses.js';
import { ValueBuilder } from './value-builder.js';

/** One way to understand what a model wrote, as a tool's arguments or as an answer. */
export interface Reading {
  /** What the schema is given. */
  value: unknown;
  fits: boolean;
  isRespelt: boolean;
  hasStrayList?: boolean;
  /** Why it must be refused, whatever a validator says. */
  fault?: string | undefined;
}

/** What decides which reading counts. */
export interface Rules {
  shape: Shape;
  schema?: StandardSchemaV1 | undefined;
  /** The schema may drop no key at all. */
  isStrict?: boolean;
  /** Whether a wrapper may be opened though this key stands beside its content. By default none may. */
  mayStandBeside?: (key: string) => boolean;
}

const MAX_WRAPPERS = 3;

export function readingOf(parsed: unknown, shape: Shape): Reading {
  return new ValueBuilder(shape).add(parsed);
}

/** The reading of a value that is not quite the one that was written. */
export function respelt(parsed: unknown, shape: Shape): Reading {
  return Object.assign(readingOf(parsed, shape), { isRespelt: true });
}

/** Whether a reading will do, as far as the shape can tell without the validator. */
export function isPlausible({ value, fits, fault }: Reading, shape: Shape): boolean {
  return fits && !fault && !wrapsFields(value, shape) && !hasOnlyStrays(value, shape);
}

/** What a string, a list of one item or a wrapper holds. A wrapper has none of the shape's own keys. */
function unwrap(value: unknown, { shape, mayStandBeside }: Rules): unknown {
  if (typeof value === 'string') return /^[{[]/.test(value) ? parseExact(tryRepair(value) ?? '') : undefined;
  if (Array.isArray(value)) return value.length === 1 ? value[0] : undefined;
  if (!isPlainObject(value)) return undefined;
  const keys = Object.keys(value);
  if (keys.some((key) => shape.keys.has(key))) return undefined;
  if (keys.length === 1) return value[keys[0]!];
  const holder = keys.find((key) => holdsFields(value[key], shape));
  const isInTheWay = (key: string): boolean =>
    key !== holder && !isBlank(value[key]) && (holdsFields(value[key], shape) || !mayStandBeside?.(key));
  return holder === undefined || keys.some(isInTheWay) ? undefined : value[holder];
}

/** The value with each list of one item, where the shape takes no list, replaced by that item. */
function openLists(value: unknown, shape: Shape, depth = 0): unknown {
  if (depth > MAX_DEPTH) return value;
  if (isPlainObject(value))
    return mapValues(value, (field, key) => openLists(field, shape.field(key), depth + 1));
  if (!Array.isArray(value)) return value;
  if (shape.takes(Type.List))
    return value.map((item, index) => openLists(item, shape.item(index), depth + 1));
  return value.length === 1 ? openLists(value[0], shape, depth + 1) : value;
}

/** The readings of what the plain one may wrap. `parse` gives the value as it was written, and may be costly. */
export function* innerReadings(plain: Reading, parse: () => unknown, rules: Rules): Generator<Reading> {
  const { shape } = rules;
  if (!plain.hasStrayList && unwrap(plain.value, rules) === undefined) return;
  let parsed = parse();
  let reading = plain;
  for (let wrappers = 0; ; wrappers++) {
    const inner = wrappers < MAX_WRAPPERS ? unwrap(parsed, rules) : undefined;
    const isOpenedNext = inner !== undefined && !shape.takes(typeOf(parsed));
    if (reading.hasStrayList && !isOpenedNext) yield respelt(openLists(parsed, shape), shape);
    if (inner === undefined) return;
    yield (reading = respelt((parsed = inner), shape));
  }
}

export function firstPlausible<Each extends Reading>(
  readings: Iterable<Each>,
  shape: Shape,
): Each | undefined {
  for (const reading of readings) if (isPlausible(reading, shape)) return reading;
  return undefined;
}

export type Verdict<Each> = { reading: Each } & ({ output: unknown; fault?: undefined } | { fault: string });

function* judge(
  reading: Reading,
  { shape, schema, isStrict = false }: Rules,
): Validating<{ output: unknown } | string> {
  const { value, fault } = reading;
  if (fault || !schema) return fault ?? { output: value };
  const result = yield [schema, value];
  if (result.issues) return describeIssues(result.issues);
  const fields = shape.keys.size ? ` (${[...shape.keys].join(', ')})` : '';
  const lost = findLostKey(value, result.value, shape, isStrict);
  if (lost !== undefined)
    return `There is no field '${lost.slice(0, 200)}'. Give only the schema's own fields${fields}`;
  if (wrapsFields(value, shape))
    return `Give the schema's own fields${fields}, with nothing wrapped around them`;
  return { output: result.value };
}

/** The first reading that the schema accepts without losing what the model wrote, or else the likeliest one's fault. */
export function* acceptFirst<Each extends Reading>(
  readings: Iterable<Each>,
  rules: Rules,
): Validating<Verdict<Each>> {
  let refusal: { reading: Each; fault: string } | undefined;
  for (const reading of readings) {
    const verdict = yield* judge(reading, rules);
    if (typeof verdict !== 'string') return { reading, ...verdict };
    const isLikelier =
      !refusal || (!isPlausible(refusal.reading, rules.shape) && isPlausible(reading, rules.shape));
    if (isLikelier) refusal = { reading, fault: verdict };
  }
  return refusal!;
}
