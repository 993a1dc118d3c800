import { readFileSync } from 'node:fs';
import type { StandardSchemaV1 } from '@standard-schema/spec';
import { fromJSONSchema } from '../../adapters/json-schema.js';
import { jsonFormat } from '../../core/formats/json/json-format.js';
import { labelFormat } from '../../core/formats/labels/label-format.js';
import type { TagOptions } from '../../core/formats/tags/node-types.js';
import { tagFormat } from '../../core/formats/tags/tag-format.js';
import type { Format, FormatOptions } from '../../core/formats/types.js';
import { isRecord, mapValues } from '../../core/json/values.js';

const KINDS = ['json', 'tags', 'labels'];

/** As a zod object does, it drops the keys that it does not list, unless it speaks of others. */
function schemaOf(jsonSchema: unknown): StandardSchemaV1 | undefined {
  if (jsonSchema === null || jsonSchema === undefined) return undefined;
  const schema = fromJSONSchema(jsonSchema);
  const { properties, ...rest } = jsonSchema as Record<string, unknown>;
  const speaksOfOthers = Object.keys(rest).some((key) => /^(\w+Properties|\w+Of|\$ref)$/.test(key));
  if (!isRecord(properties) || speaksOfOthers) return schema;
  const standard = schema['~standard'];
  const listed = (value: object): object =>
    Object.fromEntries(Object.entries(value).filter(([key]) => Object.hasOwn(properties, key)));
  const validate = (value: unknown): ReturnType<typeof standard.validate> =>
    standard.validate(isRecord(value) ? listed(value) : value);
  return { '~standard': { ...standard, validate } };
}

function tagOf(tag: unknown): unknown {
  if (isRecord(tag) && 'body' in tag) throw new Error('Give the schema of a JSON body as "json", not "body"');
  if (!isRecord(tag) || !('json' in tag)) return tag;
  const { json, ...rest } = tag;
  return { ...rest, body: jsonFormat(schemaOf(json)) };
}

function formatOf(declared: unknown, overrides: FormatOptions): Format {
  if (!isRecord(declared) || KINDS.filter((kind) => kind in declared).length !== 1)
    throw new Error('It must be an object with exactly one of "json", "tags" and "labels"');
  const { json, tags, labels, schema } = declared;
  const options = { ...(declared['options'] as FormatOptions), ...overrides };
  if ('json' in declared) return jsonFormat(schemaOf(json), options);
  if ('labels' in declared) return labelFormat(labels as Record<string, string>, schemaOf(schema), options);
  return tagFormat((isRecord(tags) ? mapValues(tags, tagOf) : {}) as Record<string, TagOptions>, options);
}

/** The format that a JSON file declares. */
export function readFormatFile(path: string, overrides: FormatOptions): Format {
  try {
    const text = new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path));
    return formatOf(JSON.parse(text), overrides);
  } catch (error) {
    throw new Error(`Cannot use the format in ${path}: ${(error as Error).message}`, { cause: error });
  }
}
