import type { StandardSchemaV1 } from '@standard-schema/spec';
import { checkKeys } from '../../common/checks.js';
import { invalid } from '../../common/errors.js';
import type { ReasoningTags } from '../../protocol/step.js';
import type { JsonSchema } from '../json/schema.js';
import { ANY_SHAPE, type Shape, shapeOf } from '../json/shape.js';
import { checkReasoningTags } from '../text/tokens.js';
import type { FieldTree } from './field-tree.js';
import type { SourceText } from './source-text.js';
import type { Format, FormatOptions, FormatProblem, Key, Path } from './types.js';
import { checkSchema, jsonSchemaOf, type Validating } from './validation.js';

/** Where a format's value goes: the whole of a tree, or one field of another format's value. */
export interface Slot {
  tree: FieldTree;
  key: Key;
  /** Takes back what was written to the slot. */
  cancel(): void;
  onMarkup?: MarkupListener;
}

/** Told where each opener, closer or label stands in the text, and how the JSON that follows it is read, if any does. */
export type MarkupListener = (start: number, end: number, json?: Definition) => void;

export function wholeOf(tree: FieldTree): Slot {
  return { tree, key: 0, cancel: () => tree.cancel() };
}

export type Outcome = { output: unknown; problems?: undefined } | { problems: FormatProblem[] };

export const NO_VALUE: FormatProblem = { code: 'no_value', message: 'There is no JSON value.', offset: 0 };

export function unclosedReasoning(offset: number): FormatProblem {
  return { code: 'no_value', message: 'The reasoning is never closed.', offset };
}

export function mismatch(fault: string, offset: number): FormatProblem {
  return { code: 'schema_mismatch', message: fault.endsWith('.') ? fault : `${fault}.`, offset };
}

/** Reads one text in one format. */
export interface FormatParser {
  /** The chunk is the end of the source. */
  push(chunk: string): void;
  end(): Validating<Outcome>;
  /** In a format with markup: all of it before this offset has been told to `onMarkup`. */
  readonly decided?: number;
}

/** What a reader needs of a format. */
export interface Definition {
  maxLength: number;
  /** With `holdsBodies`, JSON within the format appears only when whole, so that it is never taken back. */
  open(slot: Slot, source: SourceText, holdsBodies: boolean): FormatParser;
  /** Whether a field that has ended is as the format wants it. */
  isSound(path: Path, value: unknown, whole: unknown): boolean;
  /** The only selectors, where those are not paths. */
  selectors?: readonly string[];
  /** What the format was made from, for a prompt that asks for it. */
  declaration: Declaration;
}

export interface JsonDeclaration {
  kind: 'json';
  jsonSchema?: JsonSchema | undefined;
  lines?: boolean;
}

export type TagDeclarations = Record<
  string,
  { children?: readonly string[] | undefined; body?: JsonDeclaration | undefined }
>;

export type Declaration =
  | JsonDeclaration
  | { kind: 'tags'; tags: TagDeclarations }
  | { kind: 'labels'; labels: Record<string, string[]>; jsonSchema: JsonSchema | undefined };

/** Thrown through a format when JSON within it must be taken back. The reader then starts again, with `holdsBodies`. */
export const START_AGAIN = /* @__PURE__ */ new Error('The text must be read again');

export function isFormat(value: unknown): value is Format {
  return typeof (value as Partial<Format> | undefined)?.['~definition']?.open === 'function';
}

export function definitionOf(format: Format): Definition {
  if (isFormat(format)) return format['~definition'];
  throw invalid('A format must come from jsonFormat, tagFormat or labelFormat, as in jsonFormat(schema)');
}

export function checkFormatOptions(
  options: FormatOptions,
  owner: string,
  further: string[] = [],
): { maxLength: number; reasoningTags: ReasoningTags } {
  checkKeys(options, [...further, 'maxLength', 'reasoningTags'], owner);
  const { maxLength = 2 ** 24 } = options;
  if (!(maxLength > 0)) throw invalid('maxLength must be a positive number');
  return { maxLength, reasoningTags: checkReasoningTags(options.reasoningTags) };
}

export function describeSchema(
  schema: StandardSchemaV1 | undefined,
  subject: string,
): { jsonSchema: JsonSchema | undefined; shape: Shape } {
  if (schema === undefined) return { jsonSchema: undefined, shape: ANY_SHAPE };
  checkSchema(schema, subject);
  const jsonSchema = jsonSchemaOf(
    schema,
    `${subject} cannot describe itself. Use zod 4 with only JSON's types, or fromJSONSchema`,
  );
  return { jsonSchema, shape: shapeOf(jsonSchema) };
}

/** The shape of the field at a path. */
export function shapeAt(shape: Shape, path: Path): Shape {
  return path.reduce((outer, key) => (typeof key === 'number' ? outer.item(key) : outer.field(key)), shape);
}
