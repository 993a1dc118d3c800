import type { StandardSchemaV1 } from '@standard-schema/spec';
import { invalid } from '../../../common/errors.js';
import { type Shape, Type } from '../../json/shape.js';
import { isRecord } from '../../json/values.js';
import { StateTable } from '../../text/state-table.js';
import { checkFormatOptions, type Definition, describeSchema, shapeAt } from '../definition.js';
import { defineNestedJson } from '../nested-json.js';
import { reasoningMatcherFor } from '../reasoning.js';
import type { Format, FormatOptions, SchemaTypes } from '../types.js';
import type { LabelledField } from './field-values.js';
import { LabelParser } from './label-parser.js';
import { LabelLexicon } from './marks.js';

type Labels = Record<string, string | readonly string[]>;
type Strings<Declared> = { -readonly [Name in keyof Declared]?: string };

/** The limit keeps every look-ahead short. */
const LABEL = /^[^\r\n]{1,64}$/;

function labelsOf(key: string, declared: unknown): string[] {
  const labels: unknown[] = Array.isArray(declared) ? declared : [declared];
  if (labels.length > 0 && labels.every((label) => typeof label === 'string' && LABEL.test(label.trim())))
    return (labels as string[]).map((label) => label.trim().replace(/\s+/g, ' '));
  throw invalid(
    `The label of '${key}' must be one line of 1 to 64 characters, such as 'Plan:', or a list of those`,
  );
}

function checkLabels(labels: [string, string[]][], shape: Shape): void {
  if (labels.length === 0)
    throw invalid("labelFormat needs at least one label, as in labelFormat({ plan: 'Plan:' })");
  if (!shape.takes(Type.Object)) throw invalid('The schema of labelFormat must be that of an object');
  const owners = new Map<string, string>();
  for (const [key, own] of labels) {
    for (const label of own) {
      const spelling = label.toLowerCase().replace(/^[#*]+(?= ?\p{L})|[\s_]|[:：*]+$/gu, '');
      const owner = owners.get(spelling) ?? key;
      if (owner !== key) throw invalid(`'${owner}' and '${key}' have the same label, '${label}'`);
      owners.set(spelling, key);
    }
  }
  const missing = [...shape.keys].find(
    (name) => shape.requires(name) && !labels.some(([key]) => key === name),
  );
  if (missing !== undefined) throw invalid(`The schema requires '${missing}', which has no label`);
}

function fieldOf(key: string, label: string, shape: Shape): LabelledField {
  const isText = shape.types === 0 || (shape.freeTypes & Type.String) !== 0;
  return { key, label, shape, json: isText ? undefined : defineNestedJson(shape) };
}

/** Fields that each begin with a label, such as `Score:`, at the start of a line. */
export function labelFormat<const Declared extends Labels, Input = Strings<Declared>, Output = Input>(
  declared: Declared,
  schema?: StandardSchemaV1<Input, Output>,
  options: FormatOptions = {},
): Format<SchemaTypes<Input, Output>> {
  const { maxLength, reasoningTags } = checkFormatOptions(options, 'labelFormat');
  const { jsonSchema, shape } = describeSchema(schema, 'The schema of labelFormat');
  const labels = Object.entries(isRecord(declared) ? declared : {}).map(([key, own]): [string, string[]] => [
    key,
    labelsOf(key, own),
  ]);
  checkLabels(labels, shape);
  const settings = {
    shape,
    schema,
    fields: labels.map(([key, [label]]) => fieldOf(key, label!, shape.field(key))),
  };
  let table = new StateTable(
    new LabelLexicon(
      labels.map(([, own]) => own),
      reasoningMatcherFor(reasoningTags),
    ),
  );
  const definition: Definition = {
    maxLength,
    declaration: { kind: 'labels', labels: Object.fromEntries(labels), jsonSchema },
    open: (slot, source, holdsJson) =>
      new LabelParser(settings, (table = table.withRoom()), slot, source, holdsJson),
    isSound: (path, value) => shapeAt(shape, path).fits(value),
  };
  return { '~definition': definition };
}
