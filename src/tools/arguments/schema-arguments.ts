import type { StandardSchemaV1 } from '@standard-schema/spec';
import { invalidInput, toError } from '../../common/errors.js';
import { WrittenNumber } from '../../core/json/exact.js';
import { type JsonSchema, propertiesOf, toDraft2020, typesOf, variantsOf } from '../../core/json/schema.js';
import { isRecord, parseJson, toJson } from '../../core/json/values.js';
import { looksStructured, readJson, readKeywords, readSoleKeyword, soleValue, unquote } from './read.js';
import { findDropped, isBlank } from './dropped.js';
import { Fitter } from './fit.js';
import { describeIssues } from '../schemas.js';
import type { Arguments } from './arguments.js';

const MAX_WRAPPERS = 3;
const NAMES_THE_CALL = /^(name|type|id|action|function|tool(_name)?)$/;

/** One way to understand an input. All but the plain ones are reported as repairs. */
interface Candidate extends Arguments {
  isPlain: boolean;
}

/** Finds the reading of an input that a tool's schema accepts without losing what the model wrote. */
export class SchemaArguments {
  readonly #schema: StandardSchemaV1;
  readonly #parameters: JsonSchema;
  readonly #declared: Map<string, JsonSchema[]>;
  readonly #takesObject: boolean;
  readonly #takesNothing: boolean;

  constructor(schema: StandardSchemaV1, parameters: JsonSchema) {
    this.#schema = schema;
    this.#parameters = toDraft2020(parameters);
    const variants = variantsOf(this.#parameters, this.#parameters);
    this.#declared = propertiesOf(variants, this.#parameters);
    this.#takesObject = typesOf(variants).includes('object');
    this.#takesNothing = 'properties' in parameters && this.#declared.size === 0;
  }

  /** With `isStrict`, a reading that would pass over any argument is refused. */
  async read(input: string, isCall: boolean, isStrict: boolean): Promise<Arguments> {
    const json = input ? readJson(input) : { value: {} };
    let complaint: string | undefined;
    for (const coerces of [false, true]) {
      for (const { value: written, repaired, isPlain } of this.#candidates(input, json, isCall, isStrict)) {
        const fitter = new Fitter(this.#parameters, coerces);
        let value: unknown;
        try {
          value = fitter.fit(written);
        } catch (error) {
          complaint ??= toError(error).message;
          continue;
        }
        if (coerces && !fitter.hasChanged) continue;
        const result = await this.#schema['~standard'].validate(value);
        const fault = result.issues
          ? describeIssues(result.issues)
          : await this.#findLoss(value, result.value, isStrict);
        if (!result.issues && !fault) {
          const isAsWritten = isPlain && !fitter.hasChanged;
          return { value: result.value, repaired: isAsWritten ? repaired : JSON.stringify(value) };
        }
        complaint ??= fault;
      }
    }
    throw invalidInput(`Invalid input. ${complaint}.${json ? '' : ' The input is not valid JSON.'}`);
  }

  /** Plainest first. */
  *#candidates(
    input: string,
    json: Arguments | undefined,
    isCall: boolean,
    isStrict: boolean,
  ): Generator<Candidate> {
    const keyword = isCall && !this.#takesObject ? readSoleKeyword(input) : undefined;
    if (keyword) yield { ...keyword, isPlain: true };
    const isStructured =
      input !== '' && typeof json?.value === 'object' && !(json.value instanceof WrittenNumber);
    if (json) yield { ...json, isPlain: true };
    const wrapped = soleValue(json?.value, 'input');
    if (wrapped !== undefined)
      yield { ...json, value: wrapped, isPlain: !this.#takesObject || this.#declared.size === 0 };
    if (!isStructured) yield { value: unquote(input), isPlain: true };

    const keywords = json || !this.#takesObject ? undefined : readKeywords(input);
    let value = (json ?? keywords)?.value;
    if (keywords) yield { value, isPlain: false };
    for (
      let depth = 0;
      depth < MAX_WRAPPERS && (value = this.#unwrap(value, isStrict)) !== undefined;
      depth++
    )
      yield { value, isPlain: false };

    const [key, ...others] = this.#declared.keys();
    if (key === undefined || others.length || !typesOf(this.#declared.get(key)!).includes('string')) return;
    const text = typeof json?.value === 'string' ? json.value : isStructured ? wrapped : unquote(input);
    const isBare =
      typeof text === 'string' && text !== '' && !looksStructured(text) && !text.startsWith(`${key}=`);
    if (isBare) yield { value: { [key]: text }, isPlain: false };
  }

  /** What a string, a one-item array or a wrapper holds. A wrapper has none of the tool's own fields beside it. */
  #unwrap(value: unknown, isStrict: boolean): unknown {
    if (typeof value === 'string') return looksStructured(value) ? readJson(value)?.value : undefined;
    if (Array.isArray(value)) return value.length === 1 ? value[0] : undefined;
    if (!isRecord(value) || Object.keys(value).some((key) => this.#declared.has(key))) return undefined;
    const holders = Object.values(value).filter((field) => this.#holdsFields(field));
    if (holders.length !== 1) return soleValue(value);
    const isArgument = ([key, field]: [string, unknown]): boolean =>
      field !== holders[0] && !isBlank(field) && !NAMES_THE_CALL.test(key);
    return isStrict && Object.entries(value).some(isArgument) ? undefined : holders[0];
  }

  #holdsFields(value: unknown): boolean {
    const inner = typeof value === 'string' && value.startsWith('{') ? parseJson(value) : value;
    return isRecord(inner) && Object.keys(inner).some((key) => this.#declared.has(key));
  }

  /** A schema passes over keys that it does not know. That is a loss if they hold its fields, or are all there is. */
  async #loses(value: unknown, accepted: unknown): Promise<boolean> {
    if (!isRecord(value) || this.#takesNothing) return false;
    const strays = Object.keys(value).filter((key) => !this.#declared.has(key));
    const isOpen =
      Boolean(this.#parameters['additionalProperties']) && strays.length < Object.keys(value).length;
    if (!isOpen && strays.some((key) => this.#holdsFields(value[key]))) return true;
    if (strays.length === 0 || strays.length < Object.keys(value).length) return false;
    if (strays.every((key) => isBlank(value[key]))) return false;
    const empty = await this.#schema['~standard'].validate({});
    return !empty.issues && toJson(empty.value) === toJson(accepted);
  }

  async #findLoss(value: unknown, accepted: unknown, isStrict: boolean): Promise<string | undefined> {
    const fields = (): string => (this.#declared.size ? ` (${[...this.#declared.keys()].join(', ')})` : '');
    const dropped = isStrict ? findDropped(value, accepted, this.#parameters) : undefined;
    if (dropped)
      return `There is no argument '${dropped.slice(0, 200)}'. Give only the tool's own fields${fields()}`;
    if (!(await this.#loses(value, accepted))) return undefined;
    return `Give the tool's own fields${fields()}, with nothing wrapped around them`;
  }
}
