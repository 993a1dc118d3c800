import type { StandardSchemaV1 } from '@standard-schema/spec';
import { invalid } from '../../../common/errors.js';
import { Type } from '../../json/shape.js';
import {
  checkFormatOptions,
  type Definition,
  describeSchema,
  type JsonDeclaration,
  shapeAt,
} from '../definition.js';
import { reasoningMatcherFor } from '../reasoning.js';
import type { ValidSelector } from '../selectors.js';
import type { Format, FormatOptions, SchemaTypes } from '../types.js';
import type { JsonSettings } from './settings.js';
import { SingleValue } from './single-value.js';
import { ValueLines } from './value-lines.js';

export interface JsonFormatOptions<Whole = readonly string[]> extends FormatOptions {
  /** The selectors of fields that appear only when they are whole, such as a URL. */
  whole?: Whole;
  /** Values that follow one another are the items of one list. */
  lines?: boolean;
}

type ValidSelectors<Input, Selectors extends readonly string[]> = {
  [Index in keyof Selectors]: ValidSelector<Input, Selectors[Index]>;
};

/** A JSON format's definition, which another format can also read one of its fields with. */
export interface JsonDefinition extends Definition {
  declaration: JsonDeclaration;
  settings: JsonSettings;
}

export function defineJson(
  settings: JsonSettings,
  maxLength: number,
  declaration: JsonDeclaration = { kind: 'json' },
): JsonDefinition {
  const Parser = declaration.lines ? ValueLines : SingleValue;
  return {
    settings,
    maxLength,
    declaration,
    open: (slot, source) => new Parser(settings, slot, source),
    isSound: (path, value) => shapeAt(settings.shape, path).fits(value),
  };
}

/** One JSON value, wherever it stands in a reply, with models' slips repaired. */
export function jsonFormat<Input = unknown, Output = unknown, const Whole extends readonly string[] = []>(
  schema?: StandardSchemaV1<Input, Output>,
  options: JsonFormatOptions<Whole & ValidSelectors<NoInfer<Input>, Whole>> = {},
): Format<SchemaTypes<Input, Output>> {
  const { maxLength, reasoningTags } = checkFormatOptions(options, 'jsonFormat', ['whole', 'lines']);
  const { jsonSchema, shape } = describeSchema(schema, 'The schema of jsonFormat');
  const { whole = [], lines = false } = options as JsonFormatOptions;
  if (!Array.isArray(whole) || !whole.every((selector) => typeof selector === 'string'))
    throw invalid("whole must be a list of selectors, such as ['items.*.url']");
  if (typeof lines !== 'boolean') throw invalid('lines must be true or false');
  if (lines && !shape.takes(Type.List))
    throw invalid('With lines, the schema must be that of the whole list');
  const settings = { shape, schema, whole, reasoning: reasoningMatcherFor(reasoningTags) };
  return { '~definition': defineJson(settings, maxLength, { kind: 'json', jsonSchema, lines }) };
}
