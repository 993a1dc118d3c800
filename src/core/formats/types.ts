import type { ReasoningTags } from '../../protocol/step.js';
import type { Definition } from './definition.js';

export type Key = string | number;
/** The keys and indexes that lead to a field. The whole value's is `[]`. */
export type Path = readonly Key[];

export type FieldEvent =
  | { type: 'fieldStart'; path: Path }
  | { type: 'fieldDelta'; path: Path; text: string }
  | { type: 'fieldReady'; path: Path; value: unknown }
  | { type: 'fieldsCancelled' };

export type FormatProblemCode =
  | 'no_value'
  | 'unclosed_value'
  | 'invalid_json'
  | 'ambiguous_value'
  | 'too_deep'
  | 'schema_mismatch'
  | 'unclosed_tag'
  | 'stray_closer'
  | 'long_opener';

export interface FormatProblem {
  code: FormatProblemCode;
  message: string;
  offset: number;
}

export type ReadResult<Output = unknown, Partial = unknown> =
  | { ok: true; value: Output; partial?: undefined; problems?: undefined }
  | { ok: false; value?: undefined; partial: Partial | undefined; problems: FormatProblem[] };

export interface FormatOptions {
  /** Characters of text. Default 16 Mi. */
  maxLength?: number;
  /** Replaces the list of the tags that hold a model's reasoning. */
  reasoningTags?: ReasoningTags;
}

/** The types of a format: its result, its value so far, and what selectors select from. */
export interface FormatTypes {
  output: unknown;
  partial: unknown;
  /** The whole value, for selectors that are paths. */
  fields: unknown;
  /** For selectors that are tags' names: each one's node, open and closed. */
  tags?: Record<string, { open: unknown; closed: unknown }>;
}

/** What `jsonFormat`, `tagFormat` and `labelFormat` give. It serves any number of readers. */
export interface Format<Types extends FormatTypes = FormatTypes> {
  /** No part of the API. */
  readonly '~definition': Definition;
  /** It holds nothing at run time. */
  readonly '~types'?: Types;
}

export type DeepPartial<Value> = Value extends readonly (infer Item)[]
  ? DeepPartial<Item>[]
  : Value extends object
    ? { [Name in keyof Value]?: DeepPartial<Value[Name]> }
    : Value;

/** The types of a format whose schema takes `Input` and gives `Output`. */
export interface SchemaTypes<Input, Output> {
  output: Output;
  partial: DeepPartial<Input>;
  fields: Input;
}
