import type { StandardSchemaV1 } from '@standard-schema/spec';
import { invalidInput } from '../../common/errors.js';
import {
  acceptFirst,
  firstPlausible,
  innerReadings,
  type Reading,
  readingOf,
  respelt,
  type Rules,
} from '../../core/formats/json/readings.js';
import { runAsync } from '../../core/formats/validation.js';
import { WrittenNumber } from '../../core/json/exact.js';
import type { JsonSchema } from '../../core/json/schema.js';
import { shapeOf, Type } from '../../core/json/shape.js';
import type { Arguments } from './arguments.js';
import { looksStructured, readJson, readKeywords, readSoleKeyword, soleValue, unquote } from './read.js';
import { parseIfValid } from './valid-json.js';

const NAMES_THE_CALL = /^(name|type|id|action|function|tool(_name)?)$/;

/** `repaired` is the JSON that a sloppy input was read as. */
type InputReading = Reading & { repaired?: string | undefined };

/** Reads an input as a typed answer's JSON is read, and also in the forms that only a call has: keywords and bare text. */
export class SchemaArguments {
  readonly #rules: Rules;

  /** With `isStrict`, a reading that would pass over any argument is refused. */
  constructor(schema: StandardSchemaV1, parameters: JsonSchema, isStrict: boolean) {
    const mayStandBeside = (key: string): boolean => !isStrict || NAMES_THE_CALL.test(key);
    this.#rules = { schema, shape: shapeOf(parameters), isStrict, mayStandBeside };
  }

  async read(input: string, isCall: boolean): Promise<Arguments> {
    const verdict = await runAsync(acceptFirst(this.#readings(input || '{}', isCall), this.#rules));
    if (verdict.fault !== undefined)
      throw invalidInput(
        `Invalid input. ${verdict.fault}.${!input || readJson(input) ? '' : ' The input is not valid JSON.'}`,
      );
    const { value, isRespelt, repaired } = verdict.reading;
    return { value: verdict.output, repaired: isRespelt ? JSON.stringify(value) : repaired };
  }

  /** What the schema will be given, as far as is known without asking it. Undefined if nothing fits. */
  preview(input: string): unknown {
    try {
      return firstPlausible(this.#readings(input || '{}', true), this.#rules.shape)?.value;
    } catch {
      return undefined;
    }
  }

  /** Plainest first. */
  *#readings(input: string, isCall: boolean): Generator<InputReading> {
    const { shape } = this.#rules;
    const read = ({ value, repaired }: Arguments): InputReading =>
      Object.assign(readingOf(value, shape), { repaired });
    const takesObject = shape.asksFor(Type.Object);
    const valid = parseIfValid(input, shape);
    if (valid !== undefined) yield { value: valid, fits: true, isRespelt: false };

    const keyword = isCall && !takesObject ? readSoleKeyword(input) : undefined;
    if (keyword) yield read(keyword);
    const json = readJson(input);
    const isStructured = typeof json?.value === 'object' && !(json.value instanceof WrittenNumber);
    const plain = json && read(json);
    // `42` is plain text to a tool that takes text.
    if (plain && valid === undefined && (isStructured || !plain.isRespelt)) yield plain;
    const wrapped = soleValue(json?.value, 'input');
    if (wrapped !== undefined && (!takesObject || shape.keys.size === 0))
      yield read({ ...json, value: wrapped });
    else if (wrapped !== undefined) yield respelt(wrapped, shape);
    if (!isStructured) yield read({ value: unquote(input) });
    if (plain?.isRespelt && !isStructured) yield plain;

    const keywords = json || !takesObject ? undefined : readKeywords(input);
    const outer = keywords ? respelt(keywords.value, shape) : plain;
    if (keywords) yield outer!;
    if (outer) yield* innerReadings(outer, () => (json ?? keywords)!.value, this.#rules);

    const [key, ...others] = shape.keys;
    if (key === undefined || others.length || !shape.field(key).asksFor(Type.String)) return;
    const text = typeof json?.value === 'string' ? json.value : isStructured ? wrapped : unquote(input);
    const isBare =
      typeof text === 'string' && text !== '' && !looksStructured(text) && !text.startsWith(`${key}=`);
    if (isBare) yield respelt({ [key]: text }, shape);
  }
}
